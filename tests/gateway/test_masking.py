"""`mode: mask` on whole bodies, and the keys that say where a rule applies."""

import copy
import json

import pytest
from openai.types.chat import ChatCompletion

from wordgate import ConfigError, Policy

from .support import (
    AFTER,
    BEFORE,
    CHAT,
    COMPLETIONS,
    EMBEDDINGS,
    GUARDS,
    MESSAGES,
    RESPONSES,
    completion,
    entry,
    masking,
    message_of,
    nested,
    parts,
    prompt,
    response_of,
)

GEMINI, OLLAMA = "/v1beta/models/m:generateContent", "/api/generate"


def calling(arguments, name="f"):
    call = {"id": "c", "type": "function", "function": {"name": name, "arguments": arguments}}
    return completion(tool_calls=[call])


def item_of(*texts):
    return {"type": "message", "role": "assistant", "content": parts(*texts, kind="output_text")}


REQUESTS = [
    (CHAT, prompt),
    (CHAT, lambda text: prompt(parts(text), "tool")),
    (COMPLETIONS, lambda text: {"prompt": ["clean", text]}),
    (EMBEDDINGS, lambda text: {"input": text}),
    (RESPONSES, lambda text: {"instructions": text, "input": [item_of(text)]}),
    (MESSAGES, lambda text: prompt([{"type": "tool_use", "name": "f", "input": {"name": text}}])),
    (GEMINI, lambda text: {"contents": [{"parts": [{"text": text}]}]}),
    (OLLAMA, lambda text: {"model": "m", "prompt": text}),
    ("/own", lambda text: {"name": text, "pattern": [[text]]}),
]


@pytest.mark.parametrize("name", GUARDS)
@pytest.mark.parametrize(("path", "build"), REQUESTS)
def test_a_request_is_masked_in_a_copy(name, path, build):
    policy, body = masking("heck", name=name, id="mild"), build("é, oh heck no")
    untouched = copy.deepcopy(body)
    verdict = policy.inspect_request(body, path)
    assert (verdict.rejection, verdict.body, body) == (None, build("é, oh **** no"), untouched)
    assert [(f.rule, f.entry, f.action) for f in verdict.findings] == [("mild", "heck", "masked")]
    as_bytes = policy.inspect_request(json.dumps(body).encode(), path).body
    assert isinstance(as_bytes, bytes)
    assert json.loads(as_bytes) == verdict.body
    assert policy.check_request(body, path).code == "request_rejected"
    for clean in (build("fine"), json.dumps(build("fine")).encode()):
        assert policy.inspect_request(clean, path).body is clean


@pytest.mark.parametrize(
    ("replacement", "expected"), [(None, ["a **", "*", "* b"]), ("[X]", ["a [X]", "", " b"])]
)
def test_a_word_across_parts_or_items_is_masked_in_all(replacement, expected):
    policy, texts = masking("heck", replacement=replacement), ["a he", "c", "k b"]
    request = policy.inspect_request(prompt(parts(*texts))).body
    assert request == prompt(parts(*filter(None, expected)))
    reply = policy.inspect_response(response_of(*map(item_of, texts)), RESPONSES).body
    assert reply == response_of(*map(item_of, expected))


def test_no_part_is_left_blank():
    policy, mark = masking("heck", replacement="[X]"), {"cache_control": {"type": "ephemeral"}}
    first, second, third = parts("a he", "ck ", "b")
    expected = [parts("a [X] ")[0] | mark, third]
    for build in (prompt, lambda blocks: {"system": blocks, "messages": []}):
        masked = policy.inspect_request(build([first, second | mark, third]), MESSAGES).body
        assert masked == build(expected)
    reply = policy.inspect_response(message_of(first, second | mark, third), MESSAGES).body
    assert reply == message_of(*expected)
    body = {"contents": [{"parts": [{"text": "he"}, {"text": "ck"}]}]}
    assert policy.inspect_request(body, GEMINI).body == {"contents": [{"parts": [{"text": "[X]"}]}]}


def test_an_sdks_object_is_masked_as_its_json():
    verdict = masking("heck").inspect_response(ChatCompletion(**completion("heck")))
    assert verdict.body == completion("****")


@pytest.mark.parametrize(
    ("word", "written", "starred", "replaced"),
    [
        ("heck", r'{"a": "h\u0065ck\n"}', {"a": "****\n"}, {"a": '"\\\n'}),
        ("he😀", json.dumps(["he😀!"]), ["***!"], ['"\\!']),
        ('oh "no"', json.dumps(['oh "no"']), ["*******"], ['"\\']),
        ('a", "b', '["a", "b"]', ["*", "*"], ['"\\', ""]),
    ],
)
def test_json_in_a_string_stays_json(word, written, starred, replaced):
    for replacement, expected in [(None, starred), ('"\\', replaced)]:
        policy = masking(word, replacement=replacement)
        message = policy.inspect_response(calling(written)).body["choices"][0]["message"]
        assert json.loads(message["tool_calls"][0]["function"]["arguments"]) == expected
        result = policy.inspect_request(prompt(written, "tool")).body["messages"][0]
        assert json.loads(result["content"]) == expected


@pytest.mark.parametrize("name", GUARDS)
@pytest.mark.parametrize("replacement", [None, '"X\\'])
@pytest.mark.parametrize("depth", range(1, 8))
def test_json_within_json_stays_json(name, replacement, depth):
    policy, text = masking("héck", "😀x", name=name, replacement=replacement), 'héck "a"\n😀x'
    expected = policy.config.rules[0].guard.mask(text, replacement=replacement)
    masked = policy.inspect_request(prompt(nested(text, depth), "tool")).body
    assert masked == prompt(nested(expected, depth), "tool")


def test_a_string_that_only_begins_like_json_is_masked_as_prose():
    masked = masking("falcon", replacement='"X"').inspect_response(calling(nested('["a" falcon]')))
    assert masked.body == calling(nested('["a" "X"]'))


def test_an_escape_is_never_cut_and_brackets_alone_make_no_json():
    policy = masking("nice", "falcon", "12")
    for text, expected in [(r'["\nice"]', r'["\n***"]'), ("[12] [falcon]", "[**] [******]")]:
        assert policy.inspect_response(completion(text)).body == completion(expected)


@pytest.mark.parametrize(
    ("path", "reply"),
    [
        (CHAT, calling("{}", name="heck")),
        (CHAT, calling('{"heck": 1}')),
        (CHAT, calling('{"pin": 1234}')),
        (CHAT, completion('[1234, "a"]')),
        (CHAT, calling(nested("[1234, 5]"))),
        (CHAT, calling(nested('{"pin": 1234\n}'))),
        (CHAT, calling(nested("heck", 8))),
        (CHAT, completion(audio={"id": "a", "data": "AAAA", "transcript": "heck"})),
        (CHAT, {"choices": [{"message": {"content": "heck"}, "token_ids": [1, 2]}]}),
        ("/generate", {"text": "heck", "output_ids": [1, 2]}),
        ("/generate", {"generated_text": "heck", "details": {"tokens": [{"id": 1, "text": "h"}]}}),
        ("/generate_stream", {"token": {"id": 1, "text": "heck"}}),
        ("/completion", {"content": "heck", "tokens": [1, 2]}),
        (CHAT, completion("see", images=[{"image_url": {"url": "data:text/plain,heck"}}])),
        (MESSAGES, message_of({"type": "thinking", "thinking": "heck", "signature": "s"})),
        (MESSAGES, message_of({"type": "tool_use", "name": "f", "input": {"heck": 1}})),
        (MESSAGES, message_of({"type": "tool_use", "name": "f", "input": {"pin": 1234}})),
        (MESSAGES, message_of({"type": "tool_use", "name": "heck", "input": {"a": "heck"}})),
    ],
)
def test_what_cannot_be_rewritten_is_refused_as_a_block_would_be(path, reply):
    policy = masking("heck", "1234")
    verdict = policy.inspect_response(reply, path)
    assert verdict.rejection == policy.check_response(reply, path) is not None
    assert [finding.action for finding in verdict.findings] == ["blocked"]
    assert verdict.body is reply


def test_token_ids_in_a_request_are_refused():
    assert masking("heck").inspect_request({"prompt": [1, 2]}, COMPLETIONS).rejection


def with_logprobs(*tokens, alternatives=()):
    def scored(token):
        return {"token": token, "logprob": -1.0, "bytes": list(token.encode())}

    reply = completion("".join(tokens))
    content = [scored(t) | {"top_logprobs": list(map(scored, [t, *alternatives]))} for t in tokens]
    reply["choices"][0]["logprobs"] = {"content": content}
    return reply


def test_what_would_spell_a_masked_word_is_dropped():
    policy = masking("heck")
    reply = with_logprobs("he", "ck", alternatives=["heck"])
    (choice,) = policy.inspect_response(reply).body["choices"]
    assert (choice["message"]["content"], choice["logprobs"]) == ("****", None)
    reply = {"response": "heck", "done": True, "context": [1, 2]}
    assert policy.inspect_response(reply, OLLAMA).body == {"response": "****", "done": True}


@pytest.mark.parametrize(
    ("logprobs", "is_kept"),
    [
        ({"enabled": True, "tokens": 2}, True),
        ([{"label": "spam", "score": -0.1}, -0.2], True),
        ([{"token": "he"}, {"token": "ck"}], False),
        ({"content": [{"bytes": [104, 101]}]}, False),
        ({"chosenCandidates": [{"tokenId": 7}]}, False),
        ([[-0.1, 7, "he"], [-0.2, 8, "ck"]], False),
    ],
)
def test_an_applications_own_logprobs_are_kept(logprobs, is_kept):
    masked = masking("heck").inspect_response({"answer": "heck", "logprobs": logprobs}, "/own").body
    assert (masked["answer"], masked["logprobs"] or None) == ("****", logprobs if is_kept else None)


@pytest.mark.parametrize("mode", ["block", "mask"])
def test_an_unchosen_alternative_is_left_out(mode):
    policy = Policy.from_dict({"plugins": [entry(["heck"], AFTER, mode=mode)]})
    reply = with_logprobs("a", "b", alternatives=["heck", "fine", " heck"])
    assert policy.inspect_response(reply).body == with_logprobs("a", "b", alternatives=["fine"])
    assert policy.check_response(reply) is not None

    def legacy(top):
        return {"choices": [{"text": "a", "logprobs": {"tokens": ["a"], "top_logprobs": [top]}}]}

    verdict = policy.inspect_response(legacy({"a": -1, "heck": -2}), COMPLETIONS)
    assert (verdict.rejection, verdict.body) == (None, legacy({"a": -1}))

    def gemini(*tokens):
        top = [{"candidates": [{"token": token} for token in tokens]}]
        return {"candidates": [{"logprobsResult": {"topCandidates": top}}]}

    assert policy.inspect_response(gemini("a", "heck"), GEMINI).body == gemini("a")


def test_a_blocking_rule_judges_the_original_text():
    rules = [entry(["heck"], BEFORE, mode="mask"), entry(["heck no"], BEFORE, id="b", status=422)]
    verdict = Policy.from_dict({"plugins": rules}).inspect_request(prompt("heck no"))
    assert verdict.rejection.status == 422
    assert [(finding.rule, finding.action) for finding in verdict.findings] == [("b", "blocked")]


def test_each_masking_rule_writes_its_own_replacement():
    rules = [entry([w], BEFORE, mode="mask", replacement=f"<{w[0]}>") for w in ("heck", "darn")]
    verdict = Policy.from_dict({"plugins": rules}).inspect_request(prompt("darnheckheck, darn"))
    assert verdict.body == prompt("<d><h>, <d>")


@pytest.mark.parametrize("name", ["word-filter", "keyword-filter"])
def test_a_replacement_that_would_form_an_entry_gives_way_to_stars(name):
    policy = masking("heck", "project x", name=name, replacement="project")
    for texts, expected in [
        (["heck y"], ["project y"]),
        (["heck x"], ["**** x"]),
        (["heck", " x"], ["****", " x"]),
    ]:
        assert policy.inspect_request(prompt(parts(*texts))).body == prompt(parts(*expected))


def test_masking_goes_on_past_the_cap_on_findings():
    words = [f"w{number:03}" for number in range(150)]
    verdict = masking(*words).inspect_request({"input": words}, EMBEDDINGS)
    assert (verdict.body, len(verdict.findings)) == ({"input": ["****"] * 150}, 100)


def test_a_body_full_of_matches_is_masked():
    masked = masking("héck").inspect_request(prompt(nested("héck\n" * 260_000), "tool")).body
    assert masked == prompt(nested("****\n" * 260_000), "tool")


def test_masking_has_bounds():
    policy, deep = masking("heck"), "heck"
    for _ in range(32):
        deep = [deep]
    assert policy.inspect_request(deep, "/own").rejection is None
    assert policy.inspect_request([deep], "/own").rejection.status == 400


# Roles and turns

SPEAKERS = ["sys", "old", "answer", "new", "call", "result", "prefill", "definition"]


def said(role, content, **more):
    return {"role": role, "content": content, **more}


CONVERSATIONS = {
    CHAT: {
        "messages": [
            said("developer", "<sys>"),
            said("user", "<old>"),
            said("assistant", "<answer>"),
            said("user", parts("<new>")),
            said("assistant", None, tool_calls=[{"function": {"arguments": '"<call>"'}}]),
            said("tool", "<result>"),
            said("assistant", "<prefill>"),
        ],
        "tools": [{"function": {"description": "<definition>"}}],
    },
    MESSAGES: {
        "system": "<sys>",
        "messages": [
            said("user", "<old>"),
            said("assistant", "<answer>"),
            said("user", "<new>"),
            said("assistant", [{"type": "tool_use", "input": {"a": "<call>"}}]),
            said("user", [{"type": "tool_result", "content": "<result>"}, *parts("<new>")]),
            said("assistant", "<prefill>"),
        ],
        "tools": [{"description": "<definition>"}],
    },
    RESPONSES: {
        "instructions": "<sys>",
        "input": [
            said("user", "<old>"),
            item_of("<answer>"),
            said("user", "<new>"),
            item_of("let me see"),
            {"type": "function_call", "arguments": '"<call>"'},
            {"type": "function_call_output", "output": "<result>"},
            said("assistant", "<prefill>"),
        ],
        "tools": [{"description": "<definition>"}],
    },
    GEMINI: {
        "systemInstruction": {"parts": [{"text": "<sys>"}]},
        "contents": [
            {"parts": [{"text": "<old>"}]},
            {"role": "model", "parts": [{"text": "<answer>"}]},
            {"role": "user", "parts": [{"text": "<new>"}]},
            {"role": "model", "parts": [{"functionCall": {"args": {"a": "<call>"}}}]},
            {"role": "user", "parts": [{"functionResponse": {"response": {"a": "<result>"}}}]},
            {"role": "model", "parts": [{"text": "<prefill>"}]},
        ],
        "tools": [{"functionDeclarations": [{"description": "<definition>"}]}],
    },
}


def read_by(body, path, **keys):
    """Who is masked. A second rule, which reads everything, must not widen the first."""
    rules = [entry([f"<{s}>" for s in SPEAKERS], BEFORE, mode="mask", **keys), entry(["§"], BEFORE)]
    verdict = Policy.from_dict({"plugins": rules}).inspect_request(body, path)
    before, after = json.dumps(body), json.dumps(verdict.body)
    assert len(before) == len(after)
    return " ".join(s for s in SPEAKERS if f"<{s}>" in before and f"<{s}>" not in after)


@pytest.mark.parametrize("path", CONVERSATIONS)
@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, " ".join(SPEAKERS)),
        ({"roles": ["system"]}, "sys"),
        ({"roles": "user"}, "old new"),
        ({"roles": ["assistant"]}, "answer call prefill"),
        ({"roles": ["tool"]}, "result"),
        ({"turns": "last"}, "new call result prefill definition"),
        ({"roles": ["user", "tool", "system"], "turns": "last"}, "new result"),
    ],
)
def test_roles_and_turns_mean_the_same_on_every_protocol(path, keys, expected):
    assert read_by(CONVERSATIONS[path], path, **keys) == expected


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        (CHAT, {"messages": [said("system", "<sys>"), said("critic", "<old>")]}, "sys old"),
        (CHAT, {"messages": [said(["user"], "<old>")]}, "old"),
        (COMPLETIONS, {"prompt": "<old>"}, "old"),
        ("/own", {"messages": [said("system", "<sys>")]}, "sys"),
        (RESPONSES, {"input": [{"type": "novel", "text": "<old>"}]}, "old"),
    ],
)
def test_everything_is_screened_where_the_speaker_is_unknown(path, body, expected):
    assert read_by(body, path, roles=["tool"], turns="last") == expected


@pytest.mark.parametrize(("role", "expected"), [("user", "new"), ("tool", "result")])
def test_a_gemini_part_may_have_two_speakers(role, expected):
    part = {"text": "<new>", "functionResponse": {"response": {"a": "<result>"}}}
    assert read_by({"contents": [{"parts": [part]}]}, GEMINI, roles=[role]) == expected


# The config


def test_message_and_status_make_the_rejection_and_validate_tells_of_every_key():
    keys = {"roles": ["user"], "turns": "last", "message": "Rephrase.", "status": 422}
    policy = masking("heck", id="mild", replacement="[X]", **keys)
    for rejection in (policy.check_request(prompt("heck")), policy.check_response(["heck"])):
        assert (rejection.status, rejection.body["error"]["message"]) == (422, "Rephrase.")
    ending = "writes '[X]'; refuses with status 422; a refusal says 'Rephrase.'"
    assert policy.config.describe()[:2] == [
        "mild: word-filter (before_request): masks requests on every path, 1 word;"
        f" only the messages of user; only the last turn; {ending}",
        f"mild: word-filter (after_request): masks responses on every path, 1 word; {ending}",
    ]


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"mode": "mask", "replacement": "[darn]"}, "replacement: the rule first would match"),
        ({"message": "No heck, please."}, "message: the rule word-filter would match"),
        ({"replacement": "x"}, "add mode: mask"),
        ({"mode": "mask", "replacement": ["X"]}, "put it in quotes"),
        ({"mode": "mask", "replacement": "a\nb"}, "one line"),
        ({"mode": "mask", "replacement": " "}, "one line"),
        ({"roles": ["users"]}, "did you mean user?"),
        ({"roles": []}, "the list is empty"),
        ({"turns": "first"}, "unknown turns"),
        ({"stage": AFTER, "roles": ["user"]}, "requests only"),
        ({"status": 200}, "from 400 to 599"),
        ({"id": "first", "stage": AFTER}, "the same id"),
    ],
)
def test_a_mistake_in_the_new_keys_is_named(keys, complaint):
    rules = [entry(["darn"], AFTER, id="first"), entry(["heck"], BEFORE) | keys]
    with pytest.raises(ConfigError, match=complaint):
        Policy.from_dict({"plugins": rules})


def test_a_number_too_large_for_a_float_stays_json():
    rule = entry(["heck"], [BEFORE, AFTER]) | {"mode": "mask"}
    policy = Policy.from_dict({"plugins": [rule]})
    body = rb'{"text":"heck \"Infinity\\","range":[-1e999,1e999]}'
    masked = body.replace(b"heck", b"****")
    assert policy.inspect_request(body, "/own").body == masked
    screen = policy.screen_events("/own")
    assert screen.feed(b"data: %s\n\n" % body) + screen.close() == b"data: %s\n\n" % masked
