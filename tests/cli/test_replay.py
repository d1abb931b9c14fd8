"""`wordgate scan --config`."""

import json

import pytest
from click.testing import CliRunner

from wordgate.cli import main


def chat(text):
    return json.dumps({"model": "m", "messages": [{"role": "assistant", "content": text}]})


@pytest.fixture
def replay(tmp_path):
    def run(lines, *options, **entry):
        words = {"blocked_words": ["secret", "assist"]}
        plugin = {"name": "word-filter", "stage": "before_request", "config": words} | entry
        config = tmp_path / "gateway.json"
        config.write_text(json.dumps({"plugins": [plugin]}))
        arguments = ["scan", "--config", str(config), *options]
        log = "\ufeff" + "\r\n".join(lines)
        return CliRunner().invoke(main, arguments, input=log.encode(), catch_exceptions=False)

    return run


def test_protocol_words_are_not_screened(replay):
    result = replay([chat("hello"), "", chat("again")])
    assert (result.exit_code, result.stdout) == (0, "")


@pytest.mark.parametrize("mode", ["block", "monitor"])
def test_each_blocked_request_is_listed_with_its_place(replay, mode):
    result = replay([chat("hello"), "", chat("a SECRET")], "--json", mode=mode)
    assert result.exit_code == 1
    assert json.loads(result.stdout) == {
        "file": "<stdin>",
        "line": 3,
        "column": 1,
        "entry": "secret",
        "plugin": "word-filter",
        "location": "messages[0].content",
    }


def test_a_request_that_cannot_be_inspected_is_listed(replay):
    result = replay(['{"model": "m", "input": [1, 2]}'], "--path", "/v1/embeddings")
    assert result.exit_code == 1
    assert result.stdout.startswith("<stdin>:1:1: - (word-filter, refused request")


@pytest.mark.parametrize("mode", ["block", "monitor"])
def test_a_broken_line_is_an_error_and_the_rest_is_replayed(replay, mode):
    result = replay(['{"model": ', chat("secret")], mode=mode)
    assert result.exit_code == 2
    assert result.stderr.startswith("Error: <stdin>:1: broken JSON")
    assert result.stdout == "<stdin>:2:1: secret (word-filter, messages[0].content)\n"


@pytest.mark.parametrize("entry", [{"stage": "after_request"}, {"paths": ["/other"]}])
def test_a_policy_that_would_screen_nothing_is_an_error(replay, entry):
    result = replay([chat("secret")], **entry)
    assert result.exit_code == 2
    assert "no rule screens requests to /v1/chat/completions" in result.stderr


def test_a_mistake_in_the_config_is_named(replay):
    result = replay([], name="word-fliter")
    assert result.exit_code == 2
    assert "word-fliter" in result.stderr
