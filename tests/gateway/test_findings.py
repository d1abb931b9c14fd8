"""Verdicts and findings, and the gate that holds back a framework's own events."""

import json
import logging
import pickle

import pytest

from wordgate import Finding, Policy, ValidationError, Verdict
from wordgate.gateway.gate import EventGate

from .support import (
    AFTER,
    BEFORE,
    CHAT,
    EMBEDDINGS,
    GUARDS,
    MESSAGES,
    break_guards,
    chat_text,
    completion,
    entry,
    policy_of,
    prompt,
)

CONTENT = "messages[0].content"


def summary(findings):
    return [(finding.entry, finding.action) for finding in findings]


def streamed(policy, pieces):
    screen = policy.screen_events(CHAT)
    for event in chat_text(pieces):
        screen.feed(event)
    screen.close()
    return screen


@pytest.mark.parametrize("wrap", [json.loads, bytes, bytearray, memoryview])
def test_the_body_to_send_on_is_the_object_that_came_in(wrap):
    body = wrap(json.dumps(prompt("hello")).encode())
    verdict = policy_of("secret").inspect_request(body)
    assert verdict == Verdict(None, body, ())
    assert verdict.body is body


@pytest.mark.parametrize("name", GUARDS)
def test_a_finding_names_the_rule_the_entry_and_the_place(name):
    policy = policy_of("Secret", "other", name=name)
    verdict = policy.inspect_request(prompt("a SECRET and other"), path=CHAT)
    assert verdict.findings == (Finding(name, "Secret", CONTENT, "blocked"),)
    assert verdict.rejection == policy.check_request(prompt("secret"))
    assert policy.inspect_response(completion("secret")).findings == (
        Finding(name, "Secret", "choices[0].message.content", "blocked"),
    )
    assert "secret" not in repr(verdict).lower()
    assert pickle.loads(pickle.dumps(verdict)) == verdict


@pytest.mark.parametrize("name", GUARDS)
@pytest.mark.parametrize("monitor_first", [True, False])
def test_a_monitor_reports_each_distinct_entry_though_another_rule_blocks(name, monitor_first):
    plugins = [entry(["plan", "goal", "unsaid"], BEFORE, name, mode="monitor")]
    plugins.insert(monitor_first, entry(["secret"], BEFORE))
    body = prompt("secret plan and goal and plan") | {"metadata": {"note": "goal"}}
    verdict = Policy.from_dict({"plugins": plugins}).inspect_request(body)
    expected = [("plan", "monitored"), ("goal", "monitored")]
    expected.insert(2 * monitor_first, ("secret", "blocked"))
    assert summary(verdict.findings) == expected
    assert verdict.rejection.status == 400


@pytest.mark.parametrize("name", GUARDS)
def test_a_monitor_reports_each_distinct_entry_of_a_stream(name):
    policy = policy_of("plan", "goal", name=name, mode="monitor")
    screen = streamed(policy, ["a pl", "an and a plan and a go", "al"])
    assert summary(screen.findings) == [("plan", "monitored"), ("goal", "monitored")]
    assert screen.rejection is None


def test_a_monitor_reports_at_most_100_entries():
    words = [f"w{number:03}" for number in range(250)]
    policy = policy_of(*words, mode="monitor")
    texts = [" ".join(words[start : start + 70]) + " " for start in range(0, 250, 70)]
    verdict = policy.inspect_request({"messages": [{"content": text} for text in texts]})
    for findings in (verdict.findings, streamed(policy, texts).findings):
        assert [finding.entry for finding in findings] == words[:100]


def test_each_finding_is_logged_and_each_rule_counted_once(caplog):
    caplog.set_level(logging.INFO, "wordgate")
    counted = []
    config = policy_of("plan", "goal", mode="monitor").config
    policy = Policy(config, lambda rule, finding: counted.append((rule.stage, finding.action)))
    policy.check_request(prompt("plan goal"))
    streamed(policy, ["plan ", "goal"])
    assert [record.matched_word for record in caplog.records] == ["plan", "goal"] * 2
    assert counted == [(BEFORE, "monitored"), (AFTER, "monitored")]


@pytest.mark.parametrize(("mode", "action"), [("block", "blocked"), ("monitor", "monitored")])
def test_a_tone_is_a_finding_with_no_entry(mode, action):
    policy = policy_of("formal", name="tone-validator", stages=[AFTER], mode=mode)
    whole = policy.inspect_response(completion("yeah")).findings
    for (finding,) in (whole, streamed(policy, ["ye", "ah"]).findings):
        assert (finding.entry, finding.action) == (None, action)
        assert isinstance(finding.cause, ValidationError)
        assert "(Casual)" in str(finding.cause)


@pytest.mark.parametrize("mode", ["block", "monitor"])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"input": [1]}, "input[0] is a token id"),
        (b"{", "it ends early at line 1 column 1"),
        (b"{}".ljust(101), "the body exceeds max_request_bytes"),
    ],
)
def test_what_cannot_be_read_is_a_finding(mode, body, cause):
    policy = policy_of("secret", mode=mode, max_request_bytes=100)
    verdict = policy.inspect_request(body, EMBEDDINGS)
    assert verdict.findings == (Finding("word-filter", None, None, "unreadable"),)
    assert str(verdict.findings[0].cause) == cause
    assert (verdict.rejection is None) == (mode == "monitor")
    assert verdict.body is body


def test_a_guard_that_raises_is_a_finding_that_quotes_nothing(monkeypatch):
    policy = policy_of("secret")
    break_guards(monkeypatch, policy)
    (finding,) = policy.inspect_request(prompt("private")).findings
    assert finding == Finding("word-filter", None, CONTENT, "error")
    assert "RuntimeError" in str(finding.cause)
    assert "private" not in str(finding.cause)


def test_a_rejection_has_the_form_of_its_route():
    policy = policy_of("secret")
    assert list(policy.check_request(prompt("secret"), CHAT).body) == ["error"]
    assert list(policy.check_request(prompt("secret"), MESSAGES).body) == ["type", "error"]


def gate_of(policy):
    return EventGate(policy.checkpoints(CHAT).response)


def delta(text):
    return {"choices": [{"index": 0, "delta": {"content": text}}]}


def test_a_gate_gives_back_the_very_objects_in_order():
    gate = gate_of(policy_of("secret"))
    first, second, third, fourth = (object() for _ in range(4))
    assert gate.feed(first, delta("a sec")) == []
    assert gate.feed(second) == []
    assert gate.feed(third, delta("ond ")) == [first, second, third]
    assert gate.feed(fourth, delta("se")) == []
    assert gate.close() == [fourth]


def test_a_gate_releases_nothing_after_a_match():
    gate = gate_of(policy_of("secret"))
    released = [gate.feed(text, delta(text)) for text in ("a ", "sec", "ret", " more")]
    assert [*released, gate.close()] == [["a "], [], [], [], []]
    assert summary(gate.findings) == [("secret", "blocked")]
    assert gate.rejection.code == "response_rejected"


def test_a_gate_bounds_the_size_of_the_objects_that_it_holds():
    gate = gate_of(policy_of("secret", max_response_bytes=1000))
    gate.feed("start", delta("sec"))
    gate.feed("small", {"note": "x" * 500})
    assert gate.rejection is None
    gate.feed("too much", {"note": "x" * 500})
    assert summary(gate.findings) == [(None, "unreadable")]


def test_a_gate_bounds_the_number_of_events_that_it_holds():
    gate = gate_of(policy_of("secret"))
    gate.feed("start", delta("sec"))
    assert not any(map(gate.feed, range(999_999)))
    assert gate.rejection is None
    gate.feed("too many")
    assert summary(gate.findings) == [(None, "unreadable")]
