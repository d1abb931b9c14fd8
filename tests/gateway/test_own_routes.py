"""What applications and other servers really send on routes that no table describes in full."""

import base64
import json
import random

import pytest

from wordgate.gateway.framing import Sniffer, Syntax

from .support import CHAT, chunk, event, masking, parts, policy_of, screen, tool_chunk
from .test_middleware import EVENTS, TEXT, Exchange

POLICY = policy_of("secret")
NOISE = random.Random(0).randbytes(3000)
IMAGE = base64.b64encode(NOISE + base64.b64decode("/secret/") + NOISE).decode()
FILE = base64.b64encode(b"notes on my secret plan").decode()
FORM = "application/x-www-form-urlencoded"


def counted(first, *tokens):
    return [event({"index": n, "token": {"text": text}}) for n, text in enumerate(tokens, first)]


@pytest.mark.parametrize(
    "events",
    [
        counted(1, "sec", "ret"),
        [event([text]) for text in ("sec", "ret")],
        [event({"data": json.dumps({"t": text})}) for text in ("sec", "ret")],
        [b'hi\n"sec"\n"ret"\n'],
        counted(0, "a", " ", "sec", "ret"),
        counted(0, "sec", "ret", ".", "."),
        counted(0, "sec", "", "r", "et"),
        counted(0, "sec", "ret", *" and so on."),
        counted(0, *"and so on. ") + counted(0, "sec", "ret"),
        [event({"type": "keepalive", "text": text}) for text in ("sec", "ret")],
        [event({"type": "ping", "text": text}) for text in ("sec", "ret")],
        [b"data: {'t': 'sec', 'end': None}\n\n", b"data: {'t': 'ret', 'end': None}\n\n"],
        [b'data: "{\\"t\\": \\"sec\\"}"\n\n', b'data: "{\\"t\\": \\"ret\\"}"\n\n'],
    ],
)
def test_no_piece_of_a_split_word_is_sent(events):
    for policy in (POLICY, masking("secret")):
        sent, rejection = screen(policy, events, "/chat")
        assert b"sec" not in sent
        assert rejection is not None or b"***" in sent


@pytest.mark.parametrize(
    "events",
    [
        counted(0, "sec", "ret"),
        counted(0, "sec", "ret", "."),
        counted(0, "sec", "ret") * 2,
        counted(0, "sec", "ret", "x") + counted(0, "t", "sec", "ret"),
        counted(1, "x", "sec", "ret") + counted(2, "t"),
    ],
)
def test_choices_that_take_turns_stay_apart(events):
    for policy in (POLICY, masking("secret")):
        assert screen(policy, events, "/chat") == (b"".join(events), None)


def test_another_choice_is_no_boundary_for_a_word():
    events = counted(0, "hell", " ") + counted(0, "o")
    assert screen(policy_of("hell", name="keyword-filter"), events, "/chat")[1] is None


def test_a_word_across_a_few_choices_stalls_nothing():
    events, others = counted(0, "a", "sec", "ret"), [event({"n": 1})] * 9
    stream = POLICY.screen_events("/chat")
    sent = stream.feed(b"".join(events))
    while stream.deadline is not None:
        sent += stream.wake(stream.deadline)
    assert sent == b"".join(events)
    assert POLICY.screen_events("/chat").feed(b"".join(events + others)).endswith(others[-1])


def test_a_doubt_is_settled_when_its_channel_is_forgotten():
    stream = POLICY.screen_events("/chat")
    stream.feed(b"".join(counted(1, "sec", "ret")))
    stream.feed(event({f"key{n}": "s" for n in range(5000)}))
    assert stream.rejection is not None


def test_a_word_across_counted_tokens_waits_through_silence_until_an_index_comes_again():
    stream, events = POLICY.screen_events("/chat"), counted(1, "sec", "ret") + counted(1, ".")
    assert stream.feed(events[0]) + stream.feed(events[1]) + stream.wake(1e18) == b""
    assert stream.feed(events[2]) == b"".join(events)


def test_a_word_within_json_in_a_string_is_masked():
    sent, rejection = screen(
        masking("café"), [event({"data": json.dumps({"t": "café."})})], "/chat"
    )
    assert (sent, rejection) == (b'data: {"data":"{\\"t\\": \\"****.\\"}"}\n\n', None)


def test_geminis_events_are_known_on_any_route():
    events = [
        event({"candidates": [{"content": {"parts": [{"text": text}]}}], "modelVersion": "m"})
        for text in ("hell", "o")
    ]
    assert screen(policy_of("hell", name="keyword-filter"), events, "/chat")[1] is None


def test_a_pause_after_an_events_first_line_leaves_it_a_stream_of_events():
    sniffer = Sniffer()
    assert sniffer.feed(b"id: 1\n", False) is None
    assert sniffer.after_silence(is_text=True) is Syntax.SERVER_SENT_EVENTS


@pytest.mark.parametrize(
    "body",
    [
        {"a": f'data:text/plain;charset="utf-8";base64,{FILE}'},
        {"a": f"data:text/plain;name=my%20notes.txt;base64,{FILE}"},
        {"a": "data:text/plain,secret;base64,AAAA"},
        {"content": parts("sec", "ret")},
        {"parameters": {"properties": {"secret": {}}}},
        {"source": {"type": "base64", "data": FILE}},
        {"parts": [{"inlineData": {"data": FILE}}]},
    ],
)
def test_a_word_is_found_in_a_providers_shapes(body):
    assert POLICY.check_request(body, "/own") is not None
    assert POLICY.check_response(body, "/own") is not None


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/own", {"a": f"data:video/webm;codecs=vp8,opus;base64,{IMAGE}"}),
        ("/own", {"a": f"data:image/png;name=my%20cat.png;base64,{IMAGE}"}),
        ("/own", {"content": IMAGE, "input": f"data:image/png;base64,{IMAGE}"}),
        ("/own", {"a": f"see ![shot](data:image/png;base64,{IMAGE})"}),
        ("/own", {"input": ["sec", "ret"]}),
        ("/classify", {"input": [1.5, 2.5], "prompt": 5}),
        ("/own", {"vectors": [[0.5] * 1536] * 100}),
    ],
)
def test_a_clean_request_passes(path, body):
    assert POLICY.check_request(json.dumps(body).encode(), path) is None


def test_huge_numbers_count_towards_the_limit_on_values():
    body = b"[%s]" % b",".join([b"1" * 4000] * 30)
    assert "limit of 100,000 values" in POLICY.check_request(body, "/own").message


def test_data_in_one_fragment_of_arguments_is_read_as_in_a_whole_reply():
    assert screen(POLICY, [tool_chunk(json.dumps({"a": IMAGE}))])[1] is None
    assert screen(POLICY, [tool_chunk(json.dumps({"a": f"data:text/plain;base64,{FILE}"}))])[1]


def test_litellms_thinking_blocks_are_signed_thinking():
    hidden = chunk(thinking_blocks=[{"type": "redacted_thinking", "data": "red"}])
    assert screen(policy_of("red"), [hidden], CHAT) == (hidden, None)
    thought = chunk(thinking_blocks=[{"type": "thinking", "thinking": "red"}])
    assert screen(masking("red"), [thought], CHAT)[1] is not None


def test_a_form_is_read_on_a_known_route_and_where_it_asks_for_events():
    for path, accept in [("/survey/responses", "*/*"), ("/own", EVENTS)]:
        for body, status in [(b"q=my+s%65cret", 400), (b"q=fine", 200)]:
            exchange = Exchange(POLICY).request(body, path=path, content_type=FORM, accept=accept)
            assert exchange.status == status


def test_streamed_text_is_screened_whatever_asked_for_it_but_a_csv_is_a_download():
    exchange = Exchange(POLICY, [b"a sec", b"ret"], content_type=TEXT).request(b"", path="/own")
    assert exchange.status == 502
    table = b'"name"\n"secret"\n'
    assert (
        Exchange(POLICY, [table], content_type="text/csv").request(b"", path="/own").body == table
    )


def test_a_stream_with_an_error_status_is_joined():
    events = [event({"v": "sec"}), event({"v": "ret"})]
    exchange = Exchange(POLICY, events, 500, content_type=EVENTS).request(path="/own")
    assert (exchange.status, exchange.error["code"]) == (500, "response_rejected")


def test_bare_files_are_screened_if_they_are_text():
    for body, status in [(b"\x89PNG\x00secret", 200), (b"v=0 secret", 400), (b"v=0", 200)]:
        assert Exchange(POLICY).request(body, path="/v1/realtime/calls").status == status
    for path in ("/v1/files/f/content", "/v1/skills/s/content", "/v1beta/files/f:download"):
        assert POLICY.check_response(b"my secret", path) is not None
        assert POLICY.check_response(b"PK\x03\x04secret", path) is None


def test_only_a_true_response_echoes_its_request():
    reply = {"output": [], "instructions": "secret"}
    assert POLICY.check_response(reply, "/survey/responses") is not None
    assert POLICY.check_response(reply | {"object": "response"}, "/v1/responses") is None
