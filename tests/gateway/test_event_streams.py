"""Event streams without I/O: no character of a match is sent, and clean bytes are all sent."""

import json
import logging
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordgate import Policy

from .support import (
    AFTER,
    ARGUMENT_STREAMS,
    BEFORE,
    CHAT,
    DONE,
    GUARDS,
    MESSAGES,
    RESPONSES,
    TEXT_STREAMS,
    WHOLE_WORD_GUARDS,
    block_event,
    break_guards,
    chat_text,
    chunk,
    completion,
    entry,
    event,
    message_text,
    parts,
    policy_of,
    response_event,
    response_of,
    response_text,
    screen,
    tool_chunk,
)

UNREADABLE = "content is not inspectable text"


def passes(policy, events, path=CHAT):
    return screen(policy, events, path) == (b"".join(events), None)


def sent_before_block(policy, events, path=CHAT):
    """How many of the events reached the client before a match ended the stream."""
    sent, rejection = screen(policy, events, path)
    assert rejection.message.endswith("response blocked by content policy")
    return next(count for count in range(len(events) + 1) if b"".join(events[:count]) == sent)


def released(policy, events, path=CHAT):
    """What has been sent while the stream is still open."""
    return b"".join(map(policy.screen_events(path).feed, events))


def text_delta(text, index=0):
    return block_event("delta", index, delta={"type": "text_delta", "text": text})


@st.composite
def cut(draw, texts):
    text = draw(texts)
    points = sorted(draw(st.sets(st.integers(0, len(text)))) | {0, len(text)})
    return [text[start:end] for start, end in pairwise(points)]


SENTENCES = st.lists(
    st.sampled_from(["héck", "hé", "ck", "o", " ", "\n", '"', "{", "\\", "\\u0068", "🥕"]),
    max_size=8,
).map("".join)


@pytest.mark.parametrize("name", GUARDS)
@pytest.mark.parametrize("path", TEXT_STREAMS)
def test_text_cut_at_every_point(name, path):
    policy, stream = policy_of("badword", name=name), TEXT_STREAMS[path]
    for point in range(len("badword") + 1):
        pieces = ["fine ", "a " + "badword"[:point], "badword"[point:] + " here"]
        events = stream(pieces)
        first_with_match = next(n for n, raw in enumerate(events) if b'"fine "' in raw) + 1
        assert sent_before_block(policy, events, path) <= first_with_match + (point == 0)
        assert passes(policy, stream([piece.replace("w", "v") for piece in pieces]), path)


@pytest.mark.parametrize("name", GUARDS)
@pytest.mark.parametrize("path", ARGUMENT_STREAMS)
def test_escaped_arguments_cut_at_every_point(name, path):
    policy, stream = policy_of("🥕bad", "tit", name=name), ARGUMENT_STREAMS[path]
    word = r"\ud83e\udd55b\u0061d"
    for point in range(1, len(word)):
        events = stream(['{"q":"', word[:point], word[point:], '"}'])
        opening = next(n for n, raw in enumerate(events) if rb"{\"q\":\"" in raw)
        assert sent_before_block(policy, events, path) <= opening + 1
    assert passes(policy, stream(list(r'{"q":"\titems"}')), path)


@pytest.mark.parametrize("name", GUARDS)
@given(pieces=cut(SENTENCES), path=st.sampled_from(list(TEXT_STREAMS)))
def test_streamed_text_gets_the_verdict_of_the_whole(name, pieces, path):
    policy = policy_of("héck", name=name)
    whole = policy.check_response(completion("".join(pieces)))
    assert passes(policy, TEXT_STREAMS[path](pieces), path) == (whole is None)


@pytest.mark.parametrize("name", GUARDS)
@given(pieces=cut(SENTENCES.map(lambda text: json.dumps({"q": text}))))
def test_streamed_arguments_get_the_verdict_of_the_decoded_value(name, pieces):
    policy = policy_of("héck", name=name)
    call = {"arguments": "".join(pieces)}
    value = json.loads(call["arguments"])["q"]
    if name == "profanity-filter":
        value = value.replace('"', " ")
    blocked = policy.config.rules[0].guard.blocks(value)
    if "\\" in value and not blocked:  # the value may have escapes of its own
        blocked = policy.check_request({"messages": [{"function_call": call}]}) is not None
    for path, stream in ARGUMENT_STREAMS.items():
        assert passes(policy, stream(pieces), path) != blocked


def framed(pieces, newline):
    events = [
        '\ufeffdata:{"choices":[]}\n\n',
        *(
            f'id:1\n:note\ndata: {{"choices":\ndata\ndata: [{{"delta":{{"content":"{p}"}}}}]}}\n\n'
            for p in pieces
        ),
        '\nretry: 5\ndata: {"choices":[],"usage":{"total_tokens":1}}\n\n',
        "data: [DONE]",
    ]
    return [text.replace("\n", newline).encode() for text in events]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_bytes_cut_at_every_point(newline):
    policy = policy_of("béd")
    clean, dirty = framed(["é b", "é", "t"], newline), framed(["é", "b", "éd"], newline)
    for events, expected in [(clean, clean), (dirty, dirty[:2])]:
        data = b"".join(events)
        cuts = [[data[:point], data[point:]] for point in range(len(data))]
        for chunks in [*cuts, [bytes([byte]) for byte in data]]:
            sent, rejection = screen(policy, chunks)
            assert (sent, rejection is None) == (b"".join(expected), events is clean)


def test_safe_events_are_not_delayed():
    events = [chunk(content=f"piece {n}. ") for n in range(12)]
    stream = policy_of("badword").screen_events()
    assert [stream.feed(raw) for raw in events] == events


@pytest.mark.parametrize("name", WHOLE_WORD_GUARDS)
def test_a_boundary_between_events_or_parts_ends_no_word(name):
    policy = policy_of("hell", name=name)
    logprobs = [{"content": [{"token": t, "top_logprobs": [{"token": t}]}]} for t in ("hell", "o")]
    assert passes(policy, [chunk(content=p["content"][0]["token"], logprobs=p) for p in logprobs])
    assert passes(policy, [text_delta("hell"), block_event("stop"), text_delta("o", 1)], MESSAGES)
    events = []
    for index, part in enumerate(parts("hell", "o", kind="output_text")):
        text, place = part["text"], {"content_index": index, "logprobs": [{"token": part["text"]}]}
        events += [
            response_event("output_text.delta", delta=text, **place),
            response_event("output_text.done", text=text, **place),
            response_event("content_part.done", part=part, content_index=index),
        ]
    assert passes(policy, events, RESPONSES)


@pytest.mark.parametrize(
    ("path", "make"),
    [
        (CHAT, lambda text, n: chunk(n, content=text)),
        (CHAT, lambda text, n: tool_chunk(text, n)),
        (CHAT, lambda text, n: chunk(**{["refusal", "next_year"][n]: text})),
        (CHAT, lambda text, n: chunk(n, audio={"transcript": text, "data": "badword"})),
        (CHAT, lambda text, n: chunk(reasoning_details=[{"index": n, "text": text}])),
        (RESPONSES, lambda text, n: response_event("reasoning_text.delta", n, delta=text)),
        (RESPONSES, lambda text, n: response_event("mcp_call_arguments.delta", n, delta=text)),
        (RESPONSES, lambda text, n: response_event(f"new{n}.delta", delta=text)),
        (MESSAGES, lambda text, n: block_event("delta", n, delta={"partial_json": text})),
        (MESSAGES, lambda text, n: block_event("delta", n, delta={"type": "new", "new": text})),
        ("/own", lambda text, n: chunk(n, content=text)),
        ("/own", lambda text, n: event({["token", "text"][n]: text})),
    ],
)
def test_interleaved_channels_are_kept_apart(path, make):
    policy = policy_of("badword")
    assert passes(policy, [make("bad", 0), make("word", 1)], path)
    assert sent_before_block(policy, [make("bad", 0), make("x", 1), make("word", 0)], path) == 0


def test_text_blocks_that_the_sdk_joins_share_a_channel():
    start = block_event("start", 1, content_block={"type": "text", "text": "wo"})
    events = [text_delta("bad"), block_event("stop"), start, text_delta("rd", 1)]
    assert sent_before_block(policy_of("badword"), events, MESSAGES) == 0


@pytest.mark.parametrize(
    ("path", "raw"),
    [
        (CHAT, event({"new": {"deep": ["badword"]}})),
        (CHAT, chunk(content="ok", logprobs={"content": [{"token": "badword"}]})),
        (CHAT, b": badword\n\n"),
        (CHAT, b"event: badword\ndata: {}\n\n"),
        (CHAT, b'{"content": "b\\u0061dword"}\n'),
        (MESSAGES, event({"type": "new", "text": "badword"})),
        (RESPONSES, response_event("output_text.done", text="badword")),
        (RESPONSES, response_event("output_text.done", text="badword", content_index=1)),
        (RESPONSES, event({"type": "response.completed", "response": response_of("badword")})),
        ("/own", b"data: badword\n\n"),
    ],
)
def test_text_that_no_channel_carried_is_screened(path, raw):
    first = response_event("output_text.delta", delta="fine. ")
    assert sent_before_block(policy_of("badword"), [first, raw], path) == 1


@pytest.mark.parametrize("path", TEXT_STREAMS)
def test_a_word_at_the_very_end_stops_the_stream_before_its_end_is_announced(path):
    events = TEXT_STREAMS[path](["oh ", "heck"])
    sent, rejection = screen(policy_of("heck", name="profanity-filter"), events, path)
    assert rejection is not None
    assert not any(mark in sent for mark in (b"heck", b'"stop"', b"end_turn", b"e.completed"))
    clean = TEXT_STREAMS[path](["oh ", "hec"])
    assert released(policy_of("heck"), clean, path) == b"".join(clean)


def test_a_finished_channel_does_not_hold_up_the_rest():
    policy = policy_of("badword")
    thought = [chunk(reasoning_content="too bad"), chunk(content="Hi.")]
    assert released(policy, thought) == b"".join(thought)
    assert sent_before_block(policy, [*thought, chunk(reasoning_content="word")]) == 2
    call = [chunk(content="too bad"), tool_chunk('{"q":')]
    assert released(policy, call) == b"".join(call)
    tool = block_event("start", 1, content_block={"type": "tool_use", "input": {}})
    assert released(policy, [text_delta("bad"), tool], MESSAGES).endswith(tool)


def test_an_empty_finish_reason_or_another_choices_closes_nothing():
    events = [chunk(content="bad", finish=""), chunk(1, finish="stop"), chunk(content="word")]
    assert sent_before_block(policy_of("badword"), events) == 0


def test_an_emoji_cut_between_events_is_joined():
    assert sent_before_block(policy_of("🥕"), chat_text(["\ud83e", "\udd55"])) == 1


@pytest.mark.parametrize("keep_alive", [b": ping\n\n", event({"type": "ping"})])
def test_keep_alives_overtake_the_queue(keep_alive):
    policy = policy_of("badword", "ping")
    assert released(policy, [text_delta("bad"), keep_alive], MESSAGES) == keep_alive
    together = b"".join([text_delta("bad"), keep_alive, text_delta("ge")])
    assert passes(policy, [together], MESSAGES)


def test_nothing_else_overtakes_the_queue():
    assert passes(policy_of("badword"), [chunk(content="bad"), b"\n", b"id: 1\n\n", DONE])


def test_an_apps_own_events_may_be_plain_text():
    events = [b"data: %s\n\n" % data for data in (b'{"', b"-- a\ndata: b", b"", b"12", b"34")]
    assert passes(policy_of("badword"), events, "/own")
    assert sent_before_block(policy_of("1234"), events, "/own") == 3


def test_a_piece_that_is_sent_in_two_fields_is_not_joined_to_itself():
    both = event({"choices": [{"text": "ab", "delta": {"content": "ab"}}]})
    assert passes(policy_of("abab"), [both])


def test_tone_waits_for_the_whole_of_each_choice():
    policy = policy_of("Professional", name="tone-validator", stages=[AFTER])
    events = [chunk(content="Now "), tool_chunk("{}"), chunk(content="please wait")]
    assert released(policy, events) == b""
    assert passes(policy, [*events, chunk(finish="stop"), DONE])
    assert passes(policy, [chunk(content="\n"), tool_chunk("{}"), chunk(finish="stop")])
    assert sent_before_block(policy, message_text(["ye", "ah"]), MESSAGES) == 2
    assert passes(policy, response_text(["Ple", "ase wait"]), RESPONSES)


@pytest.mark.parametrize(
    "events",
    [
        [b'data: {"choices":\n\n'],
        [b"data: plain\n\n"],
        [b'data: {"a":1,"a":2}\n\n'],
        [b'data: "\xff"\n\n'],
        [b": \xff\n\n"],
        [b'data: {"choices":[{"delta":{"content":"cut off'],
        [event({"choices": [{"index": [], "delta": {"content": "x"}}]})],
        [b"data: " + b" " * 2000] * 2,
        [chunk(content="bad"), *[chunk(role="assistant")] * 30],
    ],
)
def test_what_cannot_be_read_or_held_ends_the_stream(events):
    sent, rejection = screen(policy_of("badword", max_response_bytes=3000), events)
    assert sent == b""
    assert rejection.message.endswith(UNREADABLE)


def test_parts_out_of_order_end_the_stream():
    events = [text_delta("x", 1), text_delta("y", 0)]
    assert screen(policy_of("badword"), events, MESSAGES)[1].message.endswith(UNREADABLE)


def test_at_most_1024_channels():
    events = [tool_chunk("{}", index, name="f") for index in range(1025)]
    assert passes(policy_of("badword"), events[:-1])
    assert screen(policy_of("badword"), events)[1].message.endswith(UNREADABLE)


def test_the_error_frame():
    stream = policy_of("badword").screen_events(MESSAGES)
    name, data, *rest = stream.feed(text_delta("badword")).decode().split("\n")
    message = "response rejected by word-filter (after_request): response blocked by content policy"
    error = {"message": message, "type": "upstream_error", "code": "response_rejected"}
    assert (name, rest) == ("event: error", ["", ""])
    assert json.loads(data.removeprefix("data: ")) == error | {"type": "error", "error": error}
    assert stream.feed(text_delta("more")) + stream.close() == b""


def test_a_request_rule_leaves_the_reply_alone():
    assert passes(policy_of("secret", stages=[BEFORE]), [*chat_text(["no secret"]), b"\xff"])


def test_a_monitor_logs_once_and_holds_nothing(caplog):
    caplog.set_level(logging.INFO, "wordgate")
    chunks = [chunk(content="bad"), chunk(content="word badword"), b"data: {", b"\n\n"]
    stream = policy_of("badword", mode="monitor").screen_events()
    assert [stream.feed(raw) for raw in chunks] == chunks
    matches = [(r.matched_word, r.location) for r in caplog.records if hasattr(r, "location")]
    assert matches == [("badword", "choices[0].delta.content")]
    plugins = [entry(["badword"], AFTER, mode="monitor"), entry(["xyz"], AFTER)]
    assert released(Policy.from_dict({"plugins": plugins}), chunks[:1]) == chunks[0]


def test_a_guard_that_raises_ends_the_stream(monkeypatch):
    policy = policy_of("badword")
    break_guards(monkeypatch, policy)
    sent, rejection = screen(policy, [chunk(content="private")])
    assert (sent, rejection.code) == (b"", "plugin_error")


def test_eight_threads_stream_through_one_policy():
    policy = policy_of("badword")

    def work(_):
        return [passes(policy, chat_text(["a bad", end])) for end in ["word", "ge"] * 100]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [[False, True] * 100] * 8


@pytest.mark.parametrize("name", GUARDS)
@pytest.mark.parametrize(
    ("path", "first", "later"),
    [
        (CHAT, chunk(vendor="bad"), chunk(content="fine. ")),
        (CHAT, chunk(vendor="bad"), chunk(reasoning="fine. ")),
        (CHAT, chunk(content="bad", logprobs={"content": [{"token": "bad"}]}), tool_chunk("1 ")),
        ("/own", event({"sources": [{"text": "bad"}]}), event({"token": "fine. "})),
    ],
)
def test_a_channel_that_has_fallen_silent_does_not_hold_up_the_answer(name, path, first, later):
    events = [first, *[later] * 8]
    assert released(policy_of("badword", name=name), events, path) == b"".join(events)


def test_a_channel_does_not_give_way_to_one_in_the_same_event():
    events = [chunk(reasoning=piece, content="fine ") for piece in ("bad", "word")]
    assert sent_before_block(policy_of("badword"), events) == 0
    thinking = [
        block_event("start", content_block={"type": "thinking", "thinking": "bad"}),
        block_event("delta", delta={"type": "thinking_delta", "thinking": "word"}),
    ]
    assert sent_before_block(policy_of("badword"), thinking, MESSAGES) == 0


@pytest.mark.parametrize("outer", ["message", "data", "delta", "other"])
def test_an_own_format_is_joined_at_any_depth(outer):
    events = [event({outer: {"content": piece}}) for piece in ("bad", "word")]
    assert sent_before_block(policy_of("badword"), events, "/own") == 0


@pytest.mark.parametrize("name", WHOLE_WORD_GUARDS)
@pytest.mark.parametrize("field", ["token", "delta"])
def test_tokens_in_an_own_format_are_not_taken_for_words(name, field):
    policy = policy_of("hell", name=name)
    assert passes(policy, [event({field: piece}) for piece in ("hell", "o")], "/own")
    assert sent_before_block(policy, [event({field: piece}) for piece in ("he", "ll")], "/own") == 0


def test_chunks_relayed_by_an_own_route_keep_their_opaque_fields():
    relayed = {"object": "chat.completion.chunk", "id": "xtanx", "obfuscation": "tan"}
    assert passes(policy_of("tan"), [event(relayed), chunk(role="assistant")], "/own")
    assert sent_before_block(policy_of("tan"), [event({"id": "xtanx"})], "/own") == 0
