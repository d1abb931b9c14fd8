"""GuardMiddleware at the level of ASGI messages."""

import asyncio
import gzip
import json

import pytest

from wordgate import Policy
from wordgate.asgi import GuardMiddleware

from .support import (
    AFTER,
    BEFORE,
    CHAT,
    EMBEDDINGS,
    chat_text,
    chunk,
    completion,
    entry,
    policy_of,
    prompt,
)

JSON, EVENTS, TEXT = "application/json", "text/event-stream", "text/plain"
SPEECH = "/v1/audio/speech"
DISCONNECT = {"type": "http.disconnect"}


def raw_headers(headers):
    return [(name.replace("_", "-").encode(), str(v).encode()) for name, v in headers.items()]


def body_messages(kind, chunks):
    return [
        {"type": kind, "body": body, "more_body": n < len(chunks)}
        for n, body in enumerate(chunks, 1)
    ]


class Exchange:
    """One request to an app that reads its body and replies as told, behind the middleware."""

    def __init__(self, policy, reply=(b"{}",), status=200, **headers):
        self.policy, self.reply, self.app_status = policy, reply, status
        self.app_headers = {"content_type": JSON} | headers
        self.scope = self.app_got = None
        self.sent, self.sent_after_each = [], []

    def request(self, *chunks, path=CHAT, leaves=False, **headers):
        self.unread = body_messages("http.request", chunks or [b"{}"])
        if leaves:
            self.unread[-1] = DISCONNECT
        scope = {"type": "http", "method": "POST", "path": path, "headers": raw_headers(headers)}
        scope["extensions"] = {"http.response.pathsend": {}, "tls": {}}
        asyncio.run(GuardMiddleware(self.app, self.policy)(scope, self.receive, self.send))
        return self

    async def app(self, scope, receive, send):
        self.scope, self.app_got = scope, b""
        while (message := await receive()) != DISCONNECT:
            self.app_got += message["body"]
        start = {"status": self.app_status, "headers": raw_headers(self.app_headers)}
        await send({"type": "http.response.start", **start})
        for message in body_messages("http.response.body", self.reply):
            await send(message)
            self.sent_after_each.append(self.body)

    async def receive(self):
        return self.unread.pop(0) if self.unread else DISCONNECT

    async def send(self, message):
        self.sent.append(message)

    @property
    def status(self):
        return self.sent[0]["status"]

    @property
    def headers(self):
        return dict(self.sent[0]["headers"])

    @property
    def body(self):
        return b"".join(message["body"] for message in self.sent[1:])

    @property
    def error(self):
        assert int(self.headers[b"content-length"]) == len(self.body)
        return json.loads(self.body)["error"]

    @property
    def is_complete(self):
        return not self.sent[-1].get("more_body")


def encoded(value):
    return json.dumps(value).encode()


def test_a_clean_request_reaches_the_app_byte_for_byte():
    exchange = Exchange(policy_of("secret")).request(
        b' {"a" :', b"", b"1.0 }", accept_encoding="br"
    )
    assert (exchange.app_got, exchange.status) == (b' {"a" :1.0 }', 200)
    assert exchange.scope["headers"] == [(b"accept-encoding", b"identity")]
    assert list(exchange.scope["extensions"]) == ["tls"]


@pytest.mark.parametrize("path", [CHAT, "/own"])
@pytest.mark.parametrize("label", [JSON, TEXT, "multipart/form-data", "image/png"])
@pytest.mark.parametrize(
    "body",
    [
        b'{"q": "secret"}',
        b' \r\n["secret", NaN]',
        b'"secret"',
        b'{"q": "secret", "q": 1}',
        b" " * 70_000 + b'["secret"]',
        b'["' + b"x" * 70_000 + b'secret"]',
        b'["\xed\xa0\xbd secret"]',
        '["secret"]'.encode("utf-8-sig"),
        '["secret"]'.encode("utf-16"),
        '["secret"]'.encode("utf-32-be"),
    ],
    ids=range(10),
)
def test_whatever_an_app_could_parse_is_screened_whatever_its_label(path, label, body):
    assert "secret" in str(json.loads(body, object_pairs_hook=list))
    exchange = Exchange(policy_of("secret"))
    exchange.request(body[:1], body[1:], path=path, content_type=label)
    assert (exchange.status, exchange.app_got) == (400, None)


@pytest.mark.parametrize(
    "body",
    [b"a=secret", b"[INFO] secret\n" * 9000, b'{"secret":1}\n' * 9000, b"{\xff\x00secret"],
    ids=range(4),
)
def test_other_bodies_are_left_alone_unless_the_route_is_an_apis(body):
    policy = policy_of("secret", max_request_bytes=100)
    exchange = Exchange(policy, [b"secret"]).request(body[:5], body[5:], path="/own")
    assert (exchange.app_got, exchange.body) == (body, b"secret")
    named = Policy.from_dict({"plugins": [entry(["secret"], BEFORE, paths=["/own"])]})
    assert Exchange(named).request(body, path="/own").status == 400


@pytest.mark.parametrize(
    "headers",
    [
        {"content_encoding": "br"},
        {"content_type": "application/json; charset=utf-7"},
        {"upgrade": "WebSocket"},
    ],
)
def test_a_label_that_changes_how_the_body_is_read_is_refused(headers):
    error = Exchange(policy_of("secret")).request(b"{}", **headers).error
    assert error["message"].endswith("content is not inspectable text")
    assert Exchange(policy_of()).request(b"{}", **headers).status == 200


def test_the_size_limit_is_enforced_while_reading():
    policy = policy_of("secret", max_request_bytes=100)
    exchange = Exchange(policy).request(*[b" " * 60] * 10)
    assert (exchange.status, len(exchange.unread)) == (413, 8)
    exchange = Exchange(policy).request(b"{}", content_length=101)
    assert (exchange.error["code"], len(exchange.unread)) == ("request_too_large", 1)


def test_a_client_that_leaves_mid_request_reaches_no_app():
    exchange = Exchange(policy_of("secret")).request(b"{}", b"", leaves=True)
    assert (exchange.app_got, exchange.sent) == (None, [])


@pytest.mark.parametrize("label", [JSON, TEXT, "audio/mpeg", "application/octet-stream"])
def test_a_json_reply_is_read_as_json_whatever_its_label(label):
    policy = policy_of("sist")
    clean = encoded(completion("fine"))
    assert Exchange(policy, [clean[:9], clean[9:]], content_type=label).request().body == clean
    dirty = clean.replace(b"fine", b"\\u0073ist")
    exchange = Exchange(
        policy, [b"\n", dirty], content_type=label, etag="x", vary="origin"
    ).request()
    assert (exchange.status, exchange.error["code"]) == (502, "response_rejected")
    assert exchange.headers[b"x-should-retry"] == b"false"
    assert b"vary" in exchange.headers
    assert b"etag" not in exchange.headers


@pytest.mark.parametrize("label", [EVENTS, JSON, TEXT])
def test_a_blocked_stream_ends_with_the_error_and_stops_the_app(label):
    events = chat_text(["fine ", "bad", "word", "more"])
    exchange = Exchange(policy_of("badword"), events, content_type=label).request()
    assert exchange.body.startswith(events[0] + events[1] + b"event: error\n")
    assert exchange.is_complete
    assert len(exchange.sent_after_each) == 3


@pytest.mark.parametrize(
    ("path", "label"),
    [
        (SPEECH, "audio/mpeg"),
        (SPEECH, "application/octet-stream"),
        (CHAT, "image/png"),
    ],
)
def test_audio_and_images_pass_unbuffered(path, label):
    exchange = Exchange(policy_of("secret"), [b"{\xffsecret", b"\x00"], content_type=label)
    assert exchange.request(path=path).sent_after_each == [b"{\xffsecret", b"{\xffsecret\x00"]


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (b"%PDF", {"content_type": "application/pdf"}),
        (b'{"choices":', {}),
        (b'{"a":1,"a":2}', {}),
        (gzip.compress(b"{}", mtime=0), {"content_encoding": "gzip"}),
        ("пароль".encode("cp1251"), {"content_type": TEXT}),
        (b"{}".ljust(101), {}),
    ],
)
def test_a_reply_that_cannot_be_read_is_a_502(body, headers):
    exchange = Exchange(policy_of("secret", max_response_bytes=100), [body], **headers).request()
    assert exchange.status == 502
    assert exchange.error["message"].endswith("content is not inspectable text")


@pytest.mark.parametrize("charset", ["utf-8", "latin-1", "utf-16"])
def test_a_text_reply_cut_at_every_byte(charset):
    label = f"{TEXT}; charset={charset}"
    for text, expected in [("so édge", "so édge"), ("so éde!", "so ")]:
        chunks = [bytes([byte]) for byte in text.encode(charset)]
        exchange = Exchange(policy_of("éde"), chunks, content_type=label).request()
        assert (exchange.body.decode(charset), exchange.is_complete) == (expected, text == expected)


@pytest.mark.parametrize("headers", [{}, {"content_length": 9}])
def test_nothing_is_skipped_in_a_text_reply_that_happens_to_be_json(headers):
    exchange = Exchange(policy_of("bad"), [b'{"bad":1}'], content_type=TEXT, **headers)
    assert exchange.request(path="/own").status == 502


def test_a_text_reply_of_known_length_is_withheld_whole():
    exchange = Exchange(policy_of("bad"), [b"so ", b"bad"], content_type=TEXT, content_length=6)
    assert exchange.request().status == 502


def test_json_lines_are_joined_and_unescaped():
    lines = [b'{"response":"ok "}\n{"response":"b\\u0061d"}\n{"resp', b'onse":"word"}']
    exchange = Exchange(policy_of("badword"), lines, content_type="application/x-ndjson")
    first, error = exchange.request(path="/own").body.splitlines()
    assert first == b'{"response":"ok "}'
    assert json.loads(error)["error"]["code"] == "response_rejected"
    assert Exchange(
        policy_of("x"), lines, content_type="application/jsonl"
    ).request().body == b"".join(lines)


@pytest.mark.parametrize("template", [b'{"error":{"type":"bad_thing","message":"%s"}}', b"<p>%s"])
def test_an_upstream_error_keeps_its_status_and_loses_a_matching_body(template):
    plugins = [entry(["bad"], AFTER), entry(["Formal"], AFTER, "tone-validator")]
    policy = Policy.from_dict({"plugins": plugins})
    assert Exchange(policy, [template % b"wait"], 429).request().body == template % b"wait"
    exchange = Exchange(policy, [template % b"too bad"], 429, retry_after=7).request(
        path=EMBEDDINGS
    )
    assert (exchange.status, exchange.headers[b"retry-after"]) == (429, b"7")
    assert exchange.error["code"] == "response_rejected"


def test_a_monitor_refuses_nothing_and_holds_nothing(caplog):
    caplog.set_level("INFO", "wordgate")
    policy = policy_of("badword", mode="monitor", max_request_bytes=100)
    events = [chunk(content="bad"), chunk(content="word")]
    for body in (encoded(prompt("badword")), b"{", b"x" * 500):
        exchange = Exchange(policy, events, content_type=EVENTS).request(body[:200], body[200:])
        assert exchange.app_got == body
        assert exchange.sent_after_each == [events[0], events[0] + events[1]]
    assert caplog.text.count("would have blocked request") == 1
    assert caplog.text.count("would have blocked response") == 3
    exchange = Exchange(policy, [b'{"a":', b'"badword"}']).request()
    assert exchange.sent_after_each == [b'{"a":', b'{"a":"badword"}']


def test_an_app_that_fails_mid_stream_releases_nothing_that_was_held():
    exchange = Exchange(policy_of("badword"), content_type=EVENTS)

    async def app(scope, receive, send):
        await send(
            {
                "type": "http.response.start",
                "status": 200,
                "headers": raw_headers(exchange.app_headers),
            }
        )
        await send({"type": "http.response.body", "body": chunk(content="bad"), "more_body": True})
        raise RuntimeError

    exchange.app = app
    with pytest.raises(RuntimeError):
        exchange.request()
    assert exchange.body == b""


def test_a_slow_client_slows_the_app():
    exchange = Exchange(policy_of("badword"), chat_text(["one ", "two "]), content_type=EVENTS)
    lead = []

    async def slow_send(message):
        await asyncio.sleep(0.001)
        lead.append(len(exchange.sent_after_each))

    exchange.send = slow_send
    exchange.request()
    assert lead == [0, 0, 1, 2, 3, 4]
