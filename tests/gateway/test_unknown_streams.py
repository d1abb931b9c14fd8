"""Streams of no known protocol, in every framing and under every label."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from .support import CHAT, DONE, GUARDS, WHOLE_WORD_GUARDS, chunk, event, policy_of, screen
from .test_middleware import EVENTS, JSON, TEXT, Exchange

OWN = "/own"
LABELS = [EVENTS, JSON, TEXT, "application/x-ndjson", "application/octet-stream", ""]
FRAMINGS = {
    "events": lambda values: "".join(f"data: {json.dumps(v)}\n\n" for v in values),
    "named": lambda values: "".join(f"id: 1\r\ndata:{json.dumps(v)}\r\n\r\n" for v in values),
    "unspaced": lambda values: "".join(f"data: {json.dumps(v)}\n" for v in values),
    "lines": lambda values: "".join(json.dumps(v) + "\n" for v in values),
    "tagged": lambda values: "".join(f"0:{json.dumps(v)}\n" for v in values),
    "pretty": lambda values: "\ufeff" + "".join(json.dumps(v, indent=1) for v in values),
    "array": lambda values: json.dumps(values, indent=1),
}
NAMES = "v value result arguments delta token text id type role choices message done model"
KEYS = st.sampled_from(NAMES.split()) | st.text("abcé_ ", max_size=3)
STEPS = st.lists(
    st.tuples(KEYS, st.sampled_from(["bare", "list", "indexed"])), min_size=1, max_size=4
)


def wrap(text, steps, index):
    value = text
    for key, kind in steps:
        if kind == "indexed" and isinstance(value, dict):
            value = [value | {"index": index}]
        elif kind == "list":
            value = [value, "-"]
        value = {key: value}
    return {"run": "run-p", "index": index} | value


def cut(data, points):
    points = sorted({0, len(data), *(point % len(data) for point in points)})
    return [data[start:end] for start, end in pairwise(points)]


@pytest.mark.parametrize("framing", FRAMINGS)
@given(
    steps=STEPS,
    name=st.sampled_from(GUARDS),
    label=st.sampled_from(LABELS),
    path=st.sampled_from([OWN, "/api/chat"]),
    splits=st.sets(st.integers(1, 7), min_size=1),
    points=st.lists(st.integers(0, 9999), max_size=12),
)
def test_a_split_word_is_never_delivered_and_a_clean_stream_is_unchanged(
    framing, steps, name, label, path, splits, points
):
    def send(word):
        values = []
        for piece in ["so ", *cut(word, splits), " END"]:
            values += [wrap(piece, steps, 0), wrap("zz ", steps, 1)]
        data = FRAMINGS[framing](values).encode()
        exchange = Exchange(policy_of("password", name=name), cut(data, points), content_type=label)
        return data, exchange.request(path=path).body

    data, sent = send("passwxrd")
    assert sent == data
    data, sent = send("password")
    assert b"response_rejected" in sent or b"response rejected" in sent
    assert b'd"' not in sent.replace(b'"id"', b"").replace(b'rejected"', b"")
    assert b"END" not in sent


def feed(policy, values, path=OWN):
    stream = policy.screen_events(path)
    return stream, b"".join(stream.feed(event(value)) for value in values)


@pytest.mark.parametrize("name", GUARDS)
def test_silence_frees_the_beginning_of_a_word_and_its_end_still_stops_the_stream(name):
    stream, sent = feed(policy_of("password", name=name), [{"v": "my pass"}])
    assert sent + stream.wake(stream.deadline - 0.1) == b""
    assert stream.wake(stream.deadline) == event({"v": "my pass"})
    assert stream.deadline is None
    assert stream.feed(event({"v": "word "})) == stream.rejection.as_event()


@pytest.mark.parametrize("name", WHOLE_WORD_GUARDS)
def test_a_whole_word_stays_held_through_silence_and_other_events(name):
    values = [{"delta": "hell"}, *[{"n": 1}] * 20]
    stream, sent = feed(policy_of("hell", name=name), values)
    assert sent + stream.wake(1e18) == b""
    assert stream.deadline is None
    values.append({"delta": "o. "})
    assert stream.feed(event(values[-1])) == b"".join(map(event, values))


def test_a_known_stream_waits_through_silence():
    stream = policy_of("password").screen_events(CHAT)
    assert stream.feed(chunk(content="pass")) + stream.wake(1e18) == b""


@pytest.mark.parametrize("constant", ["run-p", "wordpass", ["x", "pa"]])
def test_a_value_that_every_event_repeats_holds_nothing_up(constant):
    values = [{"id": constant, "v": f"{n}. "} for n in range(12)]
    for count in (2, 12):
        sent = feed(policy_of("password"), values[:count])[1]
        assert sent == b"".join(map(event, values[:count]))


@pytest.mark.parametrize(
    "pieces", [["ha", "ha"], ["x", "x", "x"], ["ab", "ab", "c"], list("tooot")]
)
def test_a_token_that_repeats_is_still_joined(pieces):
    assert feed(policy_of("".join(pieces)), [{"v": piece} for piece in pieces])[0].rejection


def test_the_elements_of_an_array_are_joined_to_one_another_too():
    values = [{"tokens": ["a ", "pa"]}, {"tokens": ["ss", "word"]}]
    stream, sent = feed(policy_of("password"), values)
    assert (sent, stream.rejection.code) == (stream.rejection.as_event(), "response_rejected")


@pytest.mark.parametrize("kind", ["error", "message_delta", "response.completed"])
def test_a_type_that_a_provider_uses_too_hides_nothing(kind):
    values = [{"type": kind, "value": piece} for piece in ("pass", "word")]
    assert feed(policy_of("password"), values)[0].rejection


def test_a_feed_may_bring_new_keys_for_ever():
    values = [{"v": "pass"}, *({f"key{n}": "fine."} for n in range(9000))]
    stream, sent = feed(policy_of("password"), values)
    assert sent == b"".join(map(event, values))
    assert stream.feed(event({"v": "word"})) == stream.rejection.as_event()


@pytest.mark.parametrize("name", GUARDS)
def test_a_chunk_that_says_stop_does_not_end_its_own_text(name):
    policy = policy_of("password", "hell", name=name)
    events = [chunk(content=piece, finish="stop") for piece in ("pass", "wor", "d")]
    sent, rejection = screen(policy, [*events, DONE])
    assert (sent, rejection.code) == (b"", "response_rejected")


@pytest.mark.parametrize("framing", ["lines", "array"])
def test_the_error_fits_the_framing_wherever_the_bytes_are_cut(framing):
    data = FRAMINGS[framing]([{"v": "so."}, {"v": "pass"}, {"v": "word"}]).encode()
    for point in range(len(data)):
        stream = policy_of("password").screen_events(OWN)
        sent = stream.feed(data[:point]) + stream.feed(data[point:], last=True)
        values = (
            json.loads(sent) if framing == "array" else list(map(json.loads, sent.splitlines()))
        )
        assert values == [{"v": "so."}, stream.rejection.body]


@pytest.mark.parametrize(
    "text",
    ['"Hi," she said, my pass|word', "[1] my pass|word", '{"pass|word": 1}', "d|o pass|word"],
)
def test_prose_that_opens_as_a_stream_might_is_still_prose(text):
    for word, passes in [("password", False), ("other", True)]:
        exchange = Exchange(policy_of(word), text.encode().split(b"|"), content_type=TEXT)
        sent = exchange.request(path=OWN).body
        assert sent == text.replace("|", "").encode() if passes else b"pass" not in sent


def test_a_list_of_known_length_is_no_stream():
    body = b'[{"name": "pass"}, {"name": "word"}]'
    exchange = Exchange(policy_of("password"), [body], content_length=len(body))
    assert exchange.request(path=OWN).body == body
