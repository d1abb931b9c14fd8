"""What check_request and check_response screen, skip and refuse."""

import gzip
import json
import logging
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import MappingProxyType

import pytest

from wordgate import Policy

from .support import (
    AFTER,
    BEFORE,
    CHAT,
    COMPLETIONS,
    EMBEDDINGS,
    MESSAGES,
    RESPONSES,
    WHOLE_WORD_GUARDS,
    break_guards,
    completion,
    entry,
    message_of,
    parts,
    policy_of,
    prompt,
    response_of,
)

BLOCKED = "request rejected by word-filter (before_request): request blocked by content policy"
UNREADABLE = ": content is not inspectable text"


def vectors(name):
    lines = (Path(__file__).parents[1] / "vectors" / name).read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def verdict(policy, body, path=CHAT, stage=BEFORE):
    """The verdict, which must not depend on how the body is given."""
    check = policy.check_request if stage == BEFORE else policy.check_response
    rejection = check(body, path=path)
    assert check(json.dumps(body).encode(), path=path) == rejection
    assert check(json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace"), path) == (
        rejection
    )
    if rejection is None:
        return "pass"
    assert rejection.code in ("request_rejected", "response_rejected")
    return "uninspectable" if rejection.message.endswith(UNREADABLE) else "block"


def call(arguments):
    return {"messages": [{"tool_calls": [{"function": {"name": "f", "arguments": arguments}}]}]}


def tool_use(value):
    return prompt([{"type": "tool_use", "id": "t", "name": "f", "input": value}], "assistant")


@pytest.mark.parametrize("row", vectors("bodies.jsonl"), ids=lambda row: row["id"])
def test_body_vectors(row):
    policy = policy_of(*row["blocked_words"], stages=[row["stage"]])
    assert verdict(policy, row["body"], row["path"], row["stage"]) == row["expect"]


def test_ferro_vectors():
    for row in vectors("gateway_chat.jsonl"):
        plugin = entry(row["words"], row["stage"])
        plugin["config"] |= {"case_sensitive": row["case_sensitive"], "normalize": False}
        found = verdict(Policy.from_dict({"plugins": [plugin]}), row["body"], CHAT, row["stage"])
        assert found == ("block" if row["blocked"] else "pass"), row["id"]


@pytest.mark.parametrize(
    ("word", "body", "expected"),
    [
        ("badword", call(r'{"note":"b\u0061dword"}'), "block"),
        ("badword", call(r'{"a":"fine","a":"b\u0061dword'), "block"),
        ("badword", call(r"C:\badword"), "block"),
        ("badword", call({"id": "badword"}), "block"),
        ("\U0001f955", call(r'["\ud83e\udd55"]'), "block"),
        ("tit", call(r'{"q":"\titems"}'), "pass"),
        ("secret", call(r'{"q":"sec\\u0072et"}'), "block"),
        ('5" nail', call(r'{"q":"a 5\" nail"}'), "block"),
        ("tit", prompt(r'{"q":"\titems"}'), "block"),
        ("secret", prompt(r'{"q":"sec\u0072et"}', "tool"), "block"),
        ("secret", prompt('```json\n{"q":"sec\\u0072et"}\n```'), "block"),
        ("secret", prompt("data:text/plain;base64,secretAA"), "block"),
        ("secret", {"next_year": [{"id": "secret"}]}, "block"),
        ("secret", {"next_year": "data:image/png;base64,secretAA"}, "pass"),
        ("secret", {"secret_option": True}, "pass"),
        ("secret", {"model": {"note": "secret"}}, "block"),
        ("secret", {"metadata": {"secret": "x"}}, "block"),
        ("secret", {"metadata": {"model": "secret"}}, "block"),
        ("secret", {"messages": [{"content": "sec"}, {"content": "ret"}]}, "pass"),
        ("secret", prompt([*parts("sec"), {"type": [], "text": "x"}, *parts("ret")]), "block"),
        ("secret", prompt("half an emoji \ud83d, and a secret"), "block"),
        ("secret", prompt("half an emoji \ud83d"), "pass"),
    ],
)
def test_chat_requests(word, body, expected):
    assert verdict(policy_of(word), body) == expected


@pytest.mark.parametrize("name", WHOLE_WORD_GUARDS)
@pytest.mark.parametrize(
    "arguments", ['{"q":"heck"}', '{"heck":1}', '{"pin":1234}', r'["a\nheck"]', r'["\"heck\""]']
)
def test_json_punctuation_ends_a_token(name, arguments):
    policy = policy_of("heck", "1234", name=name)
    assert verdict(policy, call(arguments)) == "block"
    assert verdict(policy, prompt(arguments, "tool")) == "block"
    assert verdict(policy, completion(arguments), stage=AFTER) == "block"


def test_prose_keeps_the_guards_own_rule():
    policy = policy_of("heck", name="profanity-filter")
    assert verdict(policy, prompt('"heck", he said')) == "pass"
    assert verdict(policy_of("ho", name="profanity-filter"), prompt(r"let \rho be")) == "pass"


def test_tool_input_as_an_object_is_screened_like_arguments():
    for value in ({"pin": 1234}, {"1234": None}, {"a": ['{"b":"12\\u00334"}']}):
        assert verdict(policy_of("1234"), tool_use(value), MESSAGES) == "block"


def test_json_schema_keywords_are_skipped_only_as_keywords():
    def tools(schema):
        return {"tools": [{"type": "function", "function": {"name": "f", "parameters": schema}}]}

    policy = policy_of("ring", "prop", "script", "object")
    field = {"type": ["string", "null"], "description": "fine"}
    clean = {"type": "object", "properties": {"a": {"anyOf": [field]}}, "additionalProperties": {}}
    assert verdict(policy, tools(clean)) == "pass"
    for schema in (
        {"properties": {"description": {}}},
        {"type": "a ring"},
        {"enum": ["string"]},
        {"default": {"type": "string"}},
        {"x-ring": 1},
    ):
        assert verdict(policy, tools(schema)) == "block"


@pytest.mark.parametrize("name", WHOLE_WORD_GUARDS)
def test_a_request_is_judged_by_parts_and_join_and_a_reply_by_the_join(name):
    policy = policy_of("hell", name=name)
    assert verdict(policy, prompt(parts("hell", "o"))) == "block"
    for texts, expected in [(("hell", "o"), "pass"), (("he", "ll"), "block")]:
        item = {"type": "message", "content": parts(*texts, kind="output_text")}
        assert verdict(policy, completion(parts(*texts)), CHAT, AFTER) == expected
        assert verdict(policy, message_of(*parts(*texts)), MESSAGES, AFTER) == expected
        assert verdict(policy, response_of(item), RESPONSES, AFTER) == expected


def test_logprob_tokens_are_judged_with_the_text_that_they_spell():
    policy = policy_of("hell", name="profanity-filter")
    reply = completion("hello")
    tokens = [{"token": token, "top_logprobs": [{"token": token}]} for token in ("hell", "o")]
    reply["choices"][0]["logprobs"] = {"content": tokens}
    assert verdict(policy, reply, stage=AFTER) == "pass"
    tokens[1]["top_logprobs"].append({"token": " hell"})
    assert verdict(policy, reply, stage=AFTER) == "block"
    logprobs = {"tokens": ["hell", "o"], "top_logprobs": [{"hell": -1}, {"o": -1}]}
    legacy = {"choices": [{"text": "hello", "logprobs": logprobs}]}
    assert verdict(policy, legacy, COMPLETIONS, AFTER) == "pass"


def test_a_reply_is_not_blocked_for_echoing_the_request():
    echo = {"instructions": "secret", "tools": [{"name": "secret"}], "metadata": {"a": "secret"}}
    assert verdict(policy_of("secret"), response_of() | echo, RESPONSES, AFTER) == "pass"


def test_tone_judges_each_choices_visible_text():
    policy = policy_of("Professional", name="tone-validator", stages=[AFTER])
    polite = completion("Please wait", reasoning_content="yeah cool")
    assert verdict(policy, polite, stage=AFTER) == "pass"
    assert verdict(policy, completion(None, tool_calls=[{"id": "1"}]), stage=AFTER) == "pass"
    polite["choices"] += completion("yeah")["choices"]
    assert verdict(policy, polite, stage=AFTER) == "block"
    assert verdict(policy, message_of(*parts("Ple", "ase wait")), MESSAGES, AFTER) == "pass"
    assert verdict(policy, message_of(*parts("yeah")), MESSAGES, AFTER) == "block"


def test_skip_fields_do_not_reach_into_the_users_own_data():
    policy = policy_of("heck", skip_fields=["thought_signature"])
    assert verdict(policy, {"extra": {"thought_signature": "q8heck"}}) == "pass"
    assert verdict(policy, {"metadata": {"thought_signature": "q8heck"}}) == "block"


@pytest.mark.parametrize(
    "path",
    [
        "/openai/deployments/d/embeddings?api-version=1",
        "//v1//embeddings/",
        "/v1/%65mbeddings",
        "/V1/Embeddings;a=b",
        "/v1/files/../embeddings",
    ],
)
def test_a_route_is_known_however_its_path_is_spelt(path):
    policy = policy_of("secret", pass_through=["/v1/files*"])
    assert verdict(policy, {"input": [1]}, path) == "uninspectable"


def test_paths_and_pass_through_set_the_scope():
    plugins = [entry(["secret"], BEFORE, paths=["/v1/chat/*"]), entry(["other"], BEFORE)]
    policy = Policy.from_dict({"plugins": plugins, "pass_through": ["/v1/files", "/open/*"]})
    assert verdict(policy, ["secret"], "/v1//chat/completions") == "block"
    assert verdict(policy, ["secret"], EMBEDDINGS) == "pass"
    assert verdict(policy, ["other"], "/open") == "block"
    assert verdict(policy, ["other"], "/v1/files") == "pass"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"private":1,"private":2}', "duplicate key"),
        (b'{"a":"\\ud83d","private":1,"private":2}', "duplicate key"),
        (b'{"private" 1}', "syntax error at line 1 column 12"),
        (b'{"private":"\\ud83d" 1}', "syntax error"),
        (b'{"private":', "ends early"),
        (b"{} private", "syntax error"),
        (b" ", "ends early"),
        (b"\xef\xbb\xbf" * 2000 + b"{}", "syntax error"),
        (b"[" * 300 + b"]" * 300, "nested more than 200"),
        (b'["\\ud83d",' + b"[" * 300 + b"]" * 301, "nested more than 200"),
        (b'["\\ud83d",' + b"[" * 90_000, "nested more than 200"),
        (b"[" + b"[]," * 3_000_000 + b"0]", "100,000 values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_json_names_the_cause_and_quotes_nothing(body, cause, caplog):
    caplog.set_level(logging.INFO, "wordgate")
    rejection = policy_of("secret").check_request(body)
    assert (rejection.status, rejection.code) == (400, "invalid_request")
    assert cause in rejection.message
    assert "private" not in rejection.message + caplog.text
    assert policy_of("secret").check_response(body).message.endswith(UNREADABLE)


def test_the_limits_on_values_are_keys_of_the_config():
    policy = policy_of("secret", max_request_values=3, max_response_values=4)
    assert (
        policy.check_request(b"[true,true]") is policy.check_response(b"[true,true,true]") is None
    )
    assert "limit of 3 values" in policy.check_request(b"[true,true,true]").message
    assert policy.check_response(b"[true,true,true,true]").message.endswith(UNREADABLE)


def test_commas_inside_strings_are_not_values():
    assert verdict(policy_of("secret"), prompt('\\",[' * 600_000)) == "pass"


@pytest.mark.parametrize(
    "body",
    [
        gzip.compress(b"{}", mtime=0),
        "{}".encode("utf-16"),
        "{}".encode("utf-16-le"),
        b'{"a":"caf\xe9"}',
        b"--x\r\n\r\ntext\r\n--x--\r\n",
    ],
)
def test_what_cannot_be_read_is_refused_only_where_words_would_block(body):
    assert policy_of("secret").check_request(body).message == BLOCKED + UNREADABLE
    assert policy_of().check_request(body) is None
    assert policy_of("secret", mode="monitor").check_request(body) is None
    assert policy_of("secret", stages=[AFTER]).check_request(body) is None


def test_other_forms_of_a_body():
    policy = policy_of("secret")
    assert policy.check_request(b"") is None
    assert policy.check_request(None) is None
    assert policy.check_request(b"\xef\xbb\xbf{}") is None
    for body in (
        b'\xef\xbb\xbf["secret"]',
        bytearray(b'["secret"]'),
        MappingProxyType(prompt(tuple(map(MappingProxyType, parts("sec", "ret"))))),
    ):
        assert policy.check_request(body).message == BLOCKED
    cycle = []
    cycle.append(cycle)
    assert policy.check_request(cycle).code == "invalid_request"


def test_errors_have_each_apis_shape():
    policy = policy_of("secret", max_request_bytes=100, max_response_bytes=100)
    error = {"message": BLOCKED, "type": "invalid_request_error", "code": "request_rejected"}
    assert policy.check_request(prompt("secret")).body == {"error": error}
    assert policy.check_request(prompt("secret"), MESSAGES).body == {
        "type": "error",
        "error": {"type": "invalid_request_error", "message": BLOCKED},
    }
    reply = policy.check_response(message_of(*parts("secret")), MESSAGES)
    assert (reply.status, reply.body["error"]["type"]) == (502, "api_error")
    assert policy.check_request(b"{}".ljust(100)) is None
    large = policy.check_request(b"{}".ljust(101))
    assert (large.status, large.code) == (413, "request_too_large")
    assert policy.check_response(b"{}".ljust(101)).status == 502


def test_the_log_has_the_entry_and_its_place_and_no_text(caplog):
    caplog.set_level(logging.INFO, "wordgate")
    plugins = [
        entry(["Plan"], BEFORE, mode="monitor"),
        entry(["Secret"], BEFORE),
        entry(["private"], BEFORE),
    ]
    body = prompt("private secret") | {"metadata": {"private": "a plan"}}
    assert Policy.from_dict({"plugins": plugins}).check_request(body).message == BLOCKED
    assert [(r.getMessage(), r.matched_word, r.location) for r in caplog.records] == [
        ("word-filter: would have blocked request", "Plan", "metadata.*"),
        ("word-filter: blocked request", "Secret", "messages[0].content"),
    ]


def test_a_guard_that_raises_fails_closed_unless_it_only_monitors(monkeypatch, caplog):
    blocking, monitoring = policy_of("secret"), policy_of("secret", mode="monitor")
    break_guards(monkeypatch, blocking)
    break_guards(monkeypatch, monitoring)
    rejection = blocking.check_request(prompt("private"))
    assert (rejection.status, rejection.code) == (500, "plugin_error")
    assert monitoring.check_request(prompt("private")) is None
    assert "RuntimeError" in caplog.text
    assert "private" not in caplog.text


def test_eight_threads_share_a_policy_that_was_pickled():
    policy = pickle.loads(pickle.dumps(policy_of("secret")))

    def work(thread):
        texts = ["fine " * 50 + ("secret" if n % 3 == 0 else "") for n in range(300)]
        return [verdict(policy, prompt(t), f"/{thread}/{n}{CHAT}") for n, t in enumerate(texts)]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [["block", "pass", "pass"] * 100] * 8


def test_a_chat_on_an_own_route_is_not_blocked_for_its_protocol():
    policy = policy_of("tan")
    assert policy.check_request(prompt("hi", role="assistant"), "/own") is None
    assert policy.check_response(completion("hi") | {"id": "xtanx"}, "/own") is None
    assert policy.check_response(completion("tan"), "/own")
    assert policy.check_request(prompt("hi", role="captan"), "/own")
    assert policy.check_request({"metadata": {"role": "assistant"}}, "/own")
    assert policy.check_request({"input": {"arguments": {"tan": 1}}}, "/own")


def test_the_request_limit_holds_wherever_an_entry_blocks():
    body = json.dumps(prompt("hello")).encode()
    assert policy_of("x", stages=[AFTER], max_request_bytes=9).check_request(body).status == 413
    assert policy_of("x", mode="monitor", max_request_bytes=9).check_request(body) is None


@pytest.mark.parametrize("opening", ["", "世界 ", "🥕 "])
def test_escapes_are_resolved_beside_backslashes_that_are_none(opening):
    policy = policy_of("one\ttwo", "secret")
    assert policy.check_request(prompt(opening + '"quoted\none\\ttwo')) is None
    assert policy.check_request(prompt(opening + 'C:\\x "one\\ttwo"'))
    assert policy.check_request(prompt(opening + "C:\\x sec\\u0072et"))
