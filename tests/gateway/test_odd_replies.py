"""Replies that are not what they first seem: too long to hold, compressed, or JSON within text."""

import gzip
import json
import random
import zlib

import pytest

from wordgate.gateway.http.headers import Headers
from wordgate.gateway.http.reply import ReplyScreen

from .support import EMBEDDINGS, GUARDS, cut, masking, policy_of
from .test_middleware import EVENTS, JSON, TEXT, Exchange
from .test_own_routes import IMAGE
from .test_unknown_streams import FRAMINGS

POLICY = policy_of("secret", "пароль", "café")
LINES = "application/x-ndjson"
PAUSE = None


def relay(policy, chunks, label=TEXT, streams_only=False):
    """What had been sent after each chunk or pause, and whether the reply was stopped."""
    checkpoint = policy.checkpoints("/own").response
    screen, sent = ReplyScreen(checkpoint, is_api=False, streams_only=streams_only), [b""]
    screen.begin(200, Headers([(b"content-type", label.encode())]))
    for number, chunk in enumerate(chunks, 1):
        if not screen.stopped:
            safe = screen.wake() if chunk is PAUSE else screen.feed(chunk, number == len(chunks))
            sent.append(sent[-1] + safe)
    return sent, screen.stopped


def stream_of(framing, *tokens):
    return FRAMINGS[framing]([{"v": token} for token in tokens]).encode().lstrip(b"\xef\xbb\xbf")


@pytest.mark.parametrize("name", GUARDS)
@pytest.mark.parametrize("framing", ["events", "named", "lines", "tagged", "pretty"])
def test_a_banner_hides_nothing(name, framing):
    policy, rng = policy_of("secret", name=name), random.Random(0)
    for longest in (1, 5, 20, 1000):
        clean = b"Starting {now}\n" + stream_of(framing, "a ", "sec", "ond")
        assert relay(policy, cut(rng, clean, longest))[0][-1] == clean
        sent, stopped = relay(policy, cut(rng, clean.replace(b"ond", b"ret"), longest))
        assert stopped
        assert b'ret"' not in sent[-1]
        assert b"sec" not in sent[-1]


@pytest.mark.parametrize("streams_only", [False, True])
@pytest.mark.parametrize("label", [JSON, LINES, EVENTS, "", "application/octet-stream"])
def test_a_banner_hides_nothing_under_any_label(label, streams_only):
    sent, _ = relay(POLICY, [b"Ready.\n", stream_of("lines", "sec", "ret")], label, streams_only)
    assert b"sec" not in sent[-1]


@pytest.mark.parametrize("label", ["", "application/octet-stream"])
def test_a_binary_file_that_opens_with_letters_passes(label):
    chunks = [b"\x89PNG sec", b"\x1a\n", b"\xff" * 9 + b"secret", b""]
    assert relay(POLICY, chunks, label, streams_only=True)[0][-1] == b"".join(chunks)


@pytest.mark.parametrize("token", [b"\x07", b"\0", b"%PDF-"])
def test_no_token_makes_a_text_binary(token):
    assert relay(POLICY, [b"So, ", token, b" a secret."], "", streams_only=True)[1]


@pytest.mark.parametrize("lines", [b'"sec"\n"ret"\n', b"data: sec\r\n\r\ndata: ret\r\n\r\n"])
def test_bare_tokens_after_a_banner_are_joined(lines):
    assert relay(POLICY, [b"hi\n", lines])[1]


@pytest.mark.parametrize("streams_only", [False, True])
@pytest.mark.parametrize("label", [TEXT, JSON, LINES, EVENTS])
@pytest.mark.parametrize("framing", ["events", "lines", "tagged", "pretty", "array"])
def test_a_pause_anywhere_in_the_first_value_hides_nothing(framing, label, streams_only):
    data = stream_of(framing, "sec", "ret")
    for point in range(1, data.index(b"}") + 1):
        sent, stopped = relay(POLICY, [data[:point], PAUSE, data[point:]], label, streams_only)
        assert (point, stopped, b'ret"' in sent[-1]) == (point, True, False)


def test_json_that_a_model_writes_as_text_neither_stalls_nor_escapes_a_mask():
    chunks = [b'{"story": "Once, ', PAUSE, b"a secret. ", b'"}']
    sent, _ = relay(masking("secret"), chunks)
    assert sent[2:] == [chunks[0], chunks[0] + b"a ******. ", chunks[0] + b'a ******. "}']


def test_quotations_and_cells_are_no_values():
    chunks = [b'So:\n"Fine."\n"Open, ', b"quote.\n", b'"sec",1\n"ret",2\n', b""]
    sent, stopped = relay(POLICY, chunks)
    assert (sent[2], sent[-1], stopped) == (b"".join(chunks[:2]), b"".join(chunks), False)


@pytest.mark.parametrize("label", ["text/csv", "text/csv; charset=utf-8"])
@pytest.mark.parametrize(
    ("text", "encoding", "passes"),
    [
        ("name;city\nJosé;São João\n", "latin-1", True),
        ('"name"\n"Müller"\n', "latin-1", True),
        ("name\nun café\n", "latin-1", False),
        ("name\nпароль\n", "cp1251", False),
        ("name\nsecret\n", "utf-16", False),
    ],
)
def test_a_text_reply_may_be_latin_1(label, text, encoding, passes):
    body = text.encode(encoding)
    assert (POLICY.check_response(body, "/v1/files/f/content") is None) == passes
    sized = Exchange(POLICY, [body], content_type=label, content_length=len(body))
    for exchange in (sized, Exchange(POLICY, cut(random.Random(0), body, 1), content_type=label)):
        assert (exchange.request(path="/own").body == body) == passes


def gzipped(chunks):
    packer = zlib.compressobj(wbits=31)
    return [*(packer.compress(c) + packer.flush(zlib.Z_SYNC_FLUSH) for c in chunks), packer.flush()]


def get(chunks, label, encoding="gzip", policy=POLICY):
    exchange = Exchange(policy, chunks, content_type=label, content_encoding=encoding)
    return exchange.request(b"", path="/feed")


@pytest.mark.parametrize("pack", [gzipped, lambda chunks: list(map(gzip.compress, chunks))])
@pytest.mark.parametrize("label", [LINES, JSON, TEXT, EVENTS])
def test_a_compressed_feed_is_read_and_sent_plain(pack, label):
    clean = [b'{"v": "a."}\n', b'{"v": "sec"}\n', b'{"v": "ond"}\n']
    exchange = get(pack(clean), label)
    assert (exchange.body, b"content-encoding" in exchange.headers) == (b"".join(clean), False)
    sent = get(pack([*clean[:2], b'{"v": "ret"}\n']), label).body
    assert b"rejected" in sent
    assert b'"sec"' not in sent


@pytest.mark.parametrize(
    ("label", "page"),
    [("text/html", b"<p>secret"), ("", b"\0\1secret"), (JSON, b'{"a": "secret"}')],
)
def test_a_compressed_page_stays_as_it_is(label, page):
    chunks = gzipped([page[:2], page[2:]])
    exchange = get(chunks, label)
    assert (exchange.body, exchange.headers[b"content-encoding"]) == (b"".join(chunks), b"gzip")


def test_a_compressed_feed_that_cannot_be_read_is_refused():
    small = policy_of("secret", max_response_bytes=1000)
    assert get([b"\x0b\x01"], LINES, "br").status == get([b"not gzip"], TEXT).status == 502
    assert get([b"\x0b\x01", b"\x03"], JSON, "zstd").status == 502
    bomb = get(gzipped([b"{}\n" * 1000]), LINES, policy=small)
    assert [message["type"] for message in bomb.sent] == ["http.response.start"]


@pytest.mark.parametrize(
    ("offered", "expected"),
    [("gzip;q=0.5, br, zstd", b"gzip;q=0.5"), ("br", b"identity"), ("gzip, deflate", None)],
)
def test_an_app_is_offered_only_encodings_that_can_be_read(offered, expected):
    exchange = Exchange(POLICY).request(b"", path="/feed", accept_encoding=offered)
    assert exchange.scope["headers"] == [(b"accept-encoding", expected or offered.encode())]


VECTOR = [0.123456, -1e-07] * 1000


@pytest.mark.parametrize("limit", [1000, 300_000, 10_000_000])
@pytest.mark.parametrize(
    ("path", "reply"),
    [
        (EMBEDDINGS, {"object": "list", "data": [{"embedding": VECTOR}] * 20, "model": "secret"}),
        (EMBEDDINGS, {"data": [{"embedding": IMAGE, "error": None, "cut": False}] * 50}),
        ("/api/embed", {"model": "m", "embeddings": [VECTOR] * 20}),
        ("/embed", [VECTOR] * 20),
    ],
)
def test_long_embeddings_pass_but_no_text_beside_them(limit, path, reply):
    policy, rng = policy_of("secret", max_response_bytes=limit), random.Random(0)
    clean = json.dumps(reply).encode()
    endings = [
        rb', "text": "s\u0065cret"',
        rb', "a": "\"", "b": ["secret"]',
        b", secret",
        b', "sec',
    ]
    for ending in [b"", *endings]:
        body = clean[:-1] + ending + clean[-1:]
        assert (policy.check_response(body, path) is None) == (not ending)
        exchange = Exchange(policy, cut(rng, body, 9000), content_length=len(body))
        exchange.request(path=path)
        assert exchange.body == body if not ending else b"cret" not in exchange.body[-30:]
        assert (exchange.status == 200 and exchange.is_complete) == (not ending)
