"""Config files as people write and save them, and `wordgate validate`."""

import json

import pytest
from click.testing import CliRunner

from wordgate import ConfigError, Policy
from wordgate.cli import main

from .support import BEFORE, entry, prompt

HEAD = "plugins:\n  - name: word-filter\n    stage: before_request\n"
PLAIN = HEAD + "    config:\n      blocked_words:\n        - secret\n        - café\n"
FERRO = """\
max_request_bytes: 0
strategy: {mode: fallback}
targets:
  - virtual_key: ${NOT_SET_AND_NOT_OURS}
    retry: !custom {attempts: 3}
plugins:
  - name: rate-limit
    type: ratelimit
    stage: before_request
    config: {requests_per_second: 10}
  - name: word-filter
    type: guardrail
    stage: before_request
    enabled: true
    config:
      blocked_words: ["secret", "café"]
      case_sensitive: false
  - {name: word-filter, stage: after_request, enabled: no, config: {words_file: gone.txt}}
"""
ANCHORED = """\
words: &words [secret, café]
base: &base {name: word-filter, stage: after_request}
plugins:
  - <<: *base
    stage: before_request
    config: {blocked_words: *words}
"""
AS_JSON = json.dumps({"plugins": [entry(["secret", "café"], BEFORE)]}, indent="\t")


@pytest.fixture
def save(tmp_path):
    def save(content, name="gateway.yaml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def with_config(config):
    return f"{HEAD}    config: {config}\n"


def entries(policy):
    (rule,) = policy.config.rules
    return list(rule.guard.entries)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (PLAIN, "a.yaml"),
        ("\ufeff" + PLAIN.replace("\n", "\r\n"), "a.yml"),
        (PLAIN.encode("utf-16"), "a.yaml"),
        (PLAIN.replace("secret", "secret\u00a0"), "a.yaml"),
        ("---\n" + PLAIN + "...\n", "no-suffix"),
        (FERRO, "a.yaml"),
        (ANCHORED, "a.yaml"),
        (AS_JSON, "a.json"),
        ("\ufeff" + AS_JSON, "a.JSON"),
        (AS_JSON.replace("\t", " "), "a.yaml"),
    ],
    ids=range(10),
)
def test_every_way_of_saving_gives_the_same_policy(save, content, name):
    policy = Policy.load(save(content, name))
    assert entries(policy) == ["secret", "café"]
    assert policy.check_request(prompt("a CAFÉ")).status == 400


def test_an_entry_is_the_text_as_typed(save):
    typed = ["no", "007", "null", "~", "1.10", "0x1F", "12:30", "2024-01-01", "True", "="]
    policy = Policy.load(
        save(with_config(f'{{blocked_words: [{", ".join(typed)}, "\\ud83e\\udd55"]}}'))
    )
    assert entries(policy) == [*typed, "🥕"]


@pytest.mark.parametrize("config", ["", "{}", "{blocked_words: []}"])
def test_no_words_means_none(save, config):
    assert entries(Policy.load(save(with_config(config)))) == []


def test_words_file_is_beside_the_config_and_adds_to_the_list(save):
    save("\ufeff one \r\n\r\n#two\r\n", "words.txt")
    policy = Policy.load(save(with_config("{blocked_words: [zero], words_file: words.txt}")))
    assert entries(policy) == ["zero", "one", "#two"]


def test_environment_variables(save, monkeypatch):
    for name, value in {"WORD": "${SIZE}", "SIZE": "99", "FLAG": "true"}.items():
        monkeypatch.setenv(name, value)
    config = '{blocked_words: ["a ${WORD}", $5], case_sensitive: "${FLAG}"}'
    policy = Policy.load(save(with_config(config) + "max_request_bytes: ${SIZE}\n"))
    assert entries(policy) == ["a ${SIZE}", "$5"]
    assert policy.config.max_request_bytes == 99
    assert policy.config.rules[0].guard.case_sensitive


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", ["plugins", "expected a list"]),
        ("strategy: {}", ["plugins", "expected a list"]),
        ("- name: word-filter", ["expected a mapping"]),
        ("plugins: [word-filter]", ["plugins[0]", "expected a mapping"]),
        (PLAIN + "plugins: []", ["plugins", "repeated"]),
        (PLAIN + "max_request_byte: 5", ["max_request_byte", "did you mean max_request_bytes"]),
        (PLAIN + "max_request_size: 5", ["max_request_size", "did you mean max_request_bytes"]),
        (PLAIN + "mode: monitor", ["mode", "beside each rule's name"]),
        (PLAIN + "    mode: monitor\nmode: monitor", ["mode", "belongs to a rule"]),
        (PLAIN + "words_file: a.txt", ["words_file", "under the rule's config"]),
        (PLAIN + "      builtin: [en]", ["builtin", "goes with keyword-filter"]),
        (with_config("{blocked_words: }"), ["blocked_words", "no value"]),
        (PLAIN + "max_request_bytes: 10MB", ["max_request_bytes", "number of bytes"]),
        (PLAIN + "pass_through: /v1/files", ["pass_through", "expected a list"]),
        (PLAIN.replace("filter", "fliter"), ["word-fliter", "did you mean word-filter"]),
        (PLAIN.replace("before_", "before-"), ["stage", "did you mean before_request"]),
        (PLAIN.replace("    stage: before_request\n", ""), ["stage", "missing"]),
        (PLAIN.replace("word-filter", "tone-validator"), ["stage", "use after_request"]),
        (PLAIN.replace("    config", "config"), ["config", "belongs to a rule"]),
        (PLAIN.replace("    config", "\u00a0" * 4 + "config"), ["config", "plain spaces"]),
        (PLAIN + "    type: logging", ["type", "guardrail"]),
        (PLAIN + "    mode: warn", ["mode", "block, mask, monitor"]),
        (PLAIN + "    enabled: maybe", ["enabled", "true or false"]),
        (PLAIN + "    paths: []", ["paths", "no path"]),
        (PLAIN + "    paths: [v1/*]", ["paths", "start it with /"]),
        (PLAIN + "      paths: [/v1/*]", ["paths", "beside config"]),
        (PLAIN + "      blocked_words: [x]", ["config.blocked_words", "repeated"]),
        (PLAIN + "        - #tag", ["blocked_words[2]", "empty entry"]),
        (PLAIN + "        - !shout", ["blocked_words[2]", "quotes"]),
        (PLAIN + "          - deeper", ["blocked_words[1]", "over-indented items after line 7"]),
        (PLAIN + "        - “curly”", ["blocked_words[2]", "curly quotes on line 8"]),
        (PLAIN + "        - note: x", ["blocked_words[2]", "quotes"]),
        (PLAIN + '        - "\\u200b"', ["blocked_words[2]", "blank"]),
        (PLAIN + "        - ${WORDGATE_UNSET}", ["blocked_words[2]", "WORDGATE_UNSET is not set"]),
        (PLAIN + "        - ${A:-b}", ["blocked_words[2]", "${NAME}"]),
        (PLAIN + "\t- x", ["line 8", "not valid YAML"]),
        (PLAIN + "---\n" + PLAIN, ["single document"]),
        (PLAIN.encode("cp1252"), ["UTF-8"]),
        (HEAD + "    blocked_words: [x]", ["blocked_words", "under config"]),
        (with_config("{blocked_word: [x]}"), ["blocked_word", "did you mean blocked_words"]),
        (with_config("{blocked_words: secret}"), ["blocked_words", "expected a list"]),
        (with_config("{words_file: gone.txt}"), ["words_file", "gone.txt"]),
        (with_config("&a {blocked_words: [*a]}"), ["blocked_words[0]", "a mapping"]),
        ("[" * 5000, ["nested too deep"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_mistake_is_named_with_its_file_and_key(save, content, expected):
    with pytest.raises(ConfigError) as error:
        Policy.load(save(content))
    for piece in ["gateway.yaml", *expected]:
        assert piece in str(error.value)


def test_json_and_python_values_keep_their_types(save):
    config = {"plugins": [entry(["secret", 7], BEFORE)]}
    with pytest.raises(ConfigError, match=r"blocked_words\[1\]: expected text"):
        Policy.from_dict(config)
    with pytest.raises(ConfigError, match=r"blocked_words\[1\]: expected text"):
        Policy.load(save(json.dumps(config), "a.json"))
    with pytest.raises(ConfigError, match="repeated"):
        Policy.load(save('{"plugins": [], "plugins": []}', "a.json"))


def test_an_unknown_tone_gets_a_suggestion():
    with pytest.raises(ConfigError, match="did you mean friendly"):
        Policy.from_dict({"plugins": [entry(["Freindly"], "after_request", "tone-validator")]})


def test_lenient_drops_what_ferro_drops_and_logs_each(save, caplog):
    config = '{blocked_words: [a, [b], "", c, "\\u200b", d], colour: red}'
    assert entries(Policy.load(save(with_config(config)), lenient=True)) == ["a", "c", "d"]
    assert len(caplog.records) == 4
    assert entries(Policy.load(save(with_config("{blocked_words: a}")), lenient=True)) == []
    assert "the list is empty" in caplog.records[-1].getMessage()
    with pytest.raises(ConfigError, match="word-fliter"):
        Policy.load(save(PLAIN.replace("filter", "fliter")), lenient=True)


def test_validate_says_what_is_enforced_and_what_is_skipped(save):
    result = CliRunner().invoke(main, ["validate", str(save(FERRO))])
    assert result.exit_code == 0
    assert "word-filter (before_request): blocks requests on every path, 2 words" in result.output
    assert "skipped: rate-limit" in result.output
    assert "skipped: word-filter (plugins[2]), disabled" in result.output
    assert "ignored: top-level keys strategy, targets" in result.output
    assert "secret" not in result.output


def test_a_top_level_key_may_hold_an_anchor(save):
    policy = Policy.load(save(f"mode: &mode monitor\n{ANCHORED}    mode: *mode"))
    assert not policy.config.rules[0].blocking
    assert "words" not in policy.config.ignored_keys


def test_validate_names_a_mistake_in_one_line(save, tmp_path):
    for file in (save(with_config('{"\\e[2J\\n": 1}')), tmp_path / "gone.yaml"):
        result = CliRunner().invoke(main, ["validate", str(file)])
        assert result.exit_code == 2
        assert file.name in result.stderr
        assert result.stderr.removesuffix("\n").isprintable()


ENTRY_HEAD = "plugins:\n- name: word-filter\n  stage: before_request\n  config:\n"


@pytest.mark.parametrize("item", [">\n      two\n      words", "|\n      two words", "${WORDS}"])
def test_a_line_end_that_nobody_typed_is_no_part_of_an_entry(tmp_path, monkeypatch, item):
    monkeypatch.setenv("WORDS", "two words\r\n")
    file = tmp_path / "gateway.yaml"
    file.write_text(f"{ENTRY_HEAD}    blocked_words:\n    - {item}\n")
    assert Policy.load(file).config.rules[0].guard.entries == ("two words",)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("blocked_words: [one]\n", "blocked_words: belongs to a rule"),
        ("    blocked_words:\n    - |\n      one\n      two\n", "all the lines after line 6"),
    ],
)
def test_a_list_that_yaml_reads_as_something_else_is_an_error(tmp_path, rest, cause):
    file = tmp_path / "gateway.yaml"
    file.write_text(ENTRY_HEAD + rest)
    with pytest.raises(ConfigError, match=cause):
        Policy.load(file)
