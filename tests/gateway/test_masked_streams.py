"""`mode: mask` on streams: however a text is cut, its client gets `mask` of it."""

import json
import random

import pytest

from wordgate import Policy
from wordgate.gateway.gate import EventGate

from .support import (
    AFTER,
    ARGUMENT_STREAMS,
    CHAT,
    GUARDS,
    MESSAGES,
    RESPONSES,
    TEXT_STREAMS,
    block_event,
    chunk,
    cut,
    entry,
    event,
    masking,
    nested,
    parts,
    random_text,
    response_event,
    response_of,
    screen,
    tool_chunk,
)

WORDS = ["heck", "darn", "hé😀"]


def payloads(sent):
    return [json.loads(line[6:]) for line in sent.splitlines() if line.startswith(b"data: {")]


def strings(value, keys):
    """Those under one of `keys`, at any depth."""
    members = value.items() if isinstance(value, dict) else enumerate(value)
    for key, member in members:
        if isinstance(member, (dict, list)):
            yield from strings(member, keys)
        elif key in keys and isinstance(member, str):
            yield member


def assemble(sent, path):
    """The text that the deltas make. Every event that repeats it must agree."""
    events = payloads(sent)
    if path != RESPONSES:
        return "".join(strings(events, {"content", "text", "arguments", "partial_json"}))
    text = "".join(strings(events, {"delta"}))
    assert set(strings(events, {"text", "arguments"})) == {"", text}
    return text


@pytest.mark.parametrize("name", GUARDS)
@pytest.mark.parametrize("replacement", [None, '["X"]'])
def test_any_cuts_give_the_mask_of_the_text(name, replacement):
    policy, rng = masking(*WORDS, name=name, replacement=replacement), random.Random(1)
    guard = policy.config.rules[0].guard
    for _ in range(150):
        text = random_text(rng, WORDS)
        expected = guard.mask(text, replacement=replacement)
        for path, stream in TEXT_STREAMS.items():
            events = stream(cut(rng, text))
            sent, rejection = screen(policy, cut(rng, b"".join(events), 200), path)
            assert (rejection, assemble(sent, path)) == (None, expected), text
            assert expected != text or sent == b"".join(events)
        for path, stream in ARGUMENT_STREAMS.items():
            sent, rejection = screen(policy, stream(cut(rng, json.dumps({"a": text}))), path)
            assert (rejection, json.loads(assemble(sent, path))) == (None, {"a": expected}), text


@pytest.mark.parametrize("name", GUARDS)
@pytest.mark.parametrize("replacement", [None, '"X\\'])
def test_json_within_json_stays_json(name, replacement):
    policy, rng = masking(*WORDS, name=name, replacement=replacement), random.Random(3)
    for _ in range(100):
        text, depth = random_text(rng, WORDS), rng.randint(2, 4)
        expected = policy.config.rules[0].guard.mask(text, replacement=replacement)
        sent, rejection = screen(policy, ARGUMENT_STREAMS[CHAT](cut(rng, nested(text, depth))))
        assert (rejection, assemble(sent, CHAT)) == (None, nested(expected, depth))


@pytest.mark.parametrize("replacement", [None, "[X]"])
def test_every_repeat_agrees_on_a_word_across_parts_and_items(replacement):
    def stream(items):
        events, done = [], []
        for number, texts in enumerate(items):
            for index, part in enumerate(parts(*texts, kind="output_text")):
                place = {"output_index": number, "content_index": index}
                events += [
                    response_event("output_text.delta", delta=part["text"], **place),
                    response_event("output_text.done", text=part["text"], **place),
                    response_event("content_part.done", part=part, **place),
                ]
            done.append({"type": "message", "content": parts(*texts, kind="output_text")})
            events.append(response_event("output_item.done", number, item=done[-1]))
        return [*events, event({"type": "response.completed", "response": response_of(*done)})]

    policy = masking("heck", replacement=replacement)
    sent, _ = screen(policy, stream([["a h", "e"], ["ck", "heck b"]]), RESPONSES)
    starred, replaced = [["a *", "*"], ["**", "**** b"]], [["a [X]", ""], ["", " b"]]
    assert payloads(sent) == payloads(b"".join(stream(replaced if replacement else starred)))


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [(['["\\n', 'ice"]'], '["\\n[X]"]'), (['["\\o', 'ops"]'], '["\\[X]"]')],
)
def test_a_word_that_begins_after_a_backslash_gets_its_replacement(pieces, expected):
    sent, _ = screen(masking("nice", "oops", replacement="[X]"), TEXT_STREAMS[CHAT](pieces))
    assert assemble(sent, CHAT) == expected


@pytest.mark.parametrize("name", ["word-filter", "keyword-filter"])
@pytest.mark.parametrize("mode", ["block", "mask"])
def test_a_stream_ends_just_where_a_replacement_would_form_an_entry(name, mode):
    rules = [
        entry(["heck"], AFTER, name, mode="mask", replacement="it"),
        entry(["so it", "it is", "ell"], AFTER, name, mode=mode),
    ]
    policy, rng = Policy.from_dict({"plugins": rules}), random.Random(4)
    first, second = (rule.guard for rule in policy.config.rules)
    filler = "shell " * 100 if name == "keyword-filter" else "fine " * 100
    streams = [*TEXT_STREAMS.items(), *ARGUMENT_STREAMS.items(), ("/own", own_tokens)]
    for _ in range(200):
        words = rng.choices(["heck", "so", "is", "isle", "also", "a"], k=rng.randint(1, 5))
        text, (path, stream) = filler[: rng.choice([0, 600])] + " ".join(words), rng.choice(streams)
        expected = first.mask(text, replacement="it")
        forms_entry = second.blocks(expected)
        if stream in ARGUMENT_STREAMS.values():
            text, expected = nested(text), nested(expected)
        sent, rejection = screen(policy, stream(cut(rng, text)), path)
        assert (rejection is not None) == forms_entry, text
        if forms_entry:
            keys = {"delta"} if path == RESPONSES else {"content", "text", "arguments"}
            assert not second.blocks("".join(strings(payloads(sent), keys | {"partial_json"})))
        else:
            assert assemble(sent, path) == expected


def own_tokens(pieces):
    return [event({"delta": {"text": piece}}) for piece in pieces]


def test_a_whole_string_of_an_event_is_rechecked():
    policy = masking("heck", "it is", replacement="it")
    part = {"functionCall": {"name": "f", "args": {"a": "heck is"}}}
    events = [event({"candidates": [{"content": {"parts": [part]}}]})]
    sent, rejection = screen(policy, events, "/v1/models/m:streamGenerateContent")
    assert (sent, rejection.code) == (b"", "response_rejected")


def test_silence_frees_a_replacement_that_may_begin_an_entry():
    stream = masking("heck", "it is", replacement="it").screen_events("/own")
    assert stream.feed(b"data: heck\n\n") == b""
    assert stream.wake(stream.deadline) == b"data: it\n\n"


def test_masking_holds_back_no_more_than_blocking():
    stream = masking("heck").screen_events()
    assert stream.feed(chunk(content="oh ")) == chunk(content="oh ")
    assert stream.feed(chunk(content="he")) == b""
    assert assemble(stream.feed(chunk(content="ck!")), CHAT) == "****!"
    assert [finding.action for finding in stream.findings] == ["masked"]


@pytest.mark.parametrize(
    ("path", "events"),
    [
        (CHAT, [tool_chunk("", name="he"), tool_chunk("", name="ck")]),
        (CHAT, [tool_chunk('{"he'), tool_chunk('ck": 1}')]),
        (CHAT, [chunk(audio={"transcript": piece}) for piece in ("he", "ck")]),
        (CHAT, [chunk(reasoning="hec"), chunk(content="so"), chunk(reasoning="k")]),
        (CHAT, [b": heck\n\n"]),
        (RESPONSES, [response_event("audio.transcript.delta", delta="heck")]),
        (MESSAGES, [block_event("delta", delta={"type": "thinking_delta", "thinking": "heck"})]),
    ],
)
def test_what_cannot_be_rewritten_ends_the_stream(path, events):
    sent, rejection = screen(masking("heck"), events, path)
    assert rejection.code == "response_rejected"
    assert b"heck" not in sent
    assert b"*" not in sent


def scored(token, *alternatives):
    top = [{"token": each, "logprob": -1} for each in alternatives]
    return chunk(content=token, logprobs={"content": [{"token": token, "top_logprobs": top}]})


def test_the_logprobs_of_masked_tokens_are_dropped():
    sent, _ = screen(masking("heck"), [scored("a ", "b"), scored("he", "he"), scored("ck")])
    expected = [scored("a ", "b"), chunk(content="**"), chunk(content="**")]
    assert payloads(sent) == payloads(b"".join(expected))


@pytest.mark.parametrize("mode", ["block", "mask"])
def test_an_unchosen_alternative_is_left_out(mode):
    policy = Policy.from_dict({"plugins": [entry(["heck"], AFTER, mode=mode)]})
    sent, rejection = screen(policy, [scored("h", "heck", "b"), scored("i", "heck")])
    assert (rejection, payloads(sent)) == (None, payloads(scored("h", "b") + scored("i")))


@pytest.mark.parametrize(
    ("path", "written", "expected"),
    [
        ("/own", "id: 1\r\ndata: @he\r\n\r\ndata: ck\r\ndata: b\r\n\r\n", None),
        ("/own", 'data: "@he"\n\ndata: "ck"\n\n', None),
        ("/own", 'data: {"token":"heck"}\n\n' * 12, None),
        ("/own", 'data: {"a":[{"b":"he"}],"c":"heck"}\n\ndata: {"a":[{"b":"ck"}]}\n\n', None),
        ("/api/chat", '0:"@he"\n0:"ck"\n', None),
        (
            "/api/generate",
            '{"response":"he","done":false}\n{"response":"ck!","done":false}\n'
            '{"done":true,"context":[1]}\n',
            '{"response":"**","done":false}\n{"response":"**!","done":false}\n{"done":true}\n',
        ),
        (
            "/v1/models/m:streamGenerateContent",
            '[{"candidates":[{"content":{"parts":[{"text":"he"}]}}]},\r\n'
            '{"candidates":[{"content":{"parts":[{"text":"ck"}]}}]}]',
            None,
        ),
    ],
)
def test_each_framing_is_kept(path, written, expected):
    expected = expected or written.replace("he", "**").replace("ck", "**")
    for chunks in ([written.encode()], cut(random.Random(2), written.encode())):
        assert screen(masking("heck"), chunks, path) == (expected.encode(), None)


def test_a_gate_hands_back_the_payloads_that_it_changed():
    checkpoint = masking("heck").checkpoints(CHAT).response
    fed = payloads(b"".join(chunk(content=piece) for piece in ["a ", "he", "ck"]))
    gate = EventGate(checkpoint, lambda number, new: (number, *strings(new, {"content"})))
    left = [out for number, payload in enumerate(fed) for out in gate.feed(number, payload)]
    assert left + gate.close() == [0, (1, "**"), (2, "**")]
    unable = EventGate(checkpoint)
    assert [out for number, payload in enumerate(fed) for out in unable.feed(number, payload)] == [
        0
    ]
    assert unable.rejection is not None
