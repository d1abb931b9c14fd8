"""Finds the entries in JSON and YAML: arrays, objects, categories and other products' exports."""

import json
import re
from functools import partial

from wordgate.errors import ConfigError
from wordgate.lists.columns import category_column, choice_error, chosen_column, is_named
from wordgate.lists.documents import Members, Scalar, describe, is_absent, parse_json, parse_yaml
from wordgate.lists.entry import Entry
from wordgate.lists.word_list import WordFile, trimmed

# Lists under such keys are not of words to block, so they are no categories.
_EXCEPTIONS = re.compile(
    r"(?i:allow|white_?list|except|exempt|exclude?|exclus|ignore?|safe|false_positive)"
    r"(?i:ed|ion|list|word|term)*[sS]?(?![a-z])"  # `allowedTerms`, but not `safeguarding`
)
_PATTERNS = re.compile(r"regex|pattern", re.I)
_JSON_VALUE = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*"|[-\d][-+.\deE]*)(\s*:)?')


def read_yaml(name: str, text: str, column: str | None) -> WordFile:
    found = _Search(name, column, parse_yaml(name, text))
    lines = [source.line for source in found.sources if isinstance(source, Scalar)]
    return WordFile(name, found.entries, lines)


def read_json(name: str, text: str, column: str | None, *, by_line: bool) -> WordFile:
    if by_line:
        numbered = enumerate(text.split("\n"), 1)
        document: object = [
            parse_json(f"{name}:{number}", line, numbers_as_text=True)
            for number, line in numbered
            if line.strip()
        ]
    else:
        document = parse_json(name, text, numbers_as_text=True) if text.strip() else None
    found = _Search(name, column, document)
    return WordFile(name, found.entries, partial(_first_lines, text, found.sources))


def _first_lines(text: str, values: list[str]) -> list[int]:
    """The line on which each value is first written in a JSON text. The parser keeps none."""
    lines: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        for value, colon in _JSON_VALUE.findall(line):
            if not colon:
                lines.setdefault(json.loads(value) if value[0] == '"' else value, number)
    return [lines[value] for value in values]


class _Search:
    def __init__(self, name: str, column: str | None, document: object) -> None:
        self._name = name
        self._seen: set[tuple[int, str | None]] = set()
        self.entries: list[str] = []
        self.sources: list[str] = []
        """The value that each entry came from."""
        if isinstance(document, Members):
            self._mapping(document, "", column)
        elif isinstance(document, list):
            self._items(document, "", column, None)
        elif not is_absent(document):
            raise ConfigError(
                f"{name}: expected a list of entries, found one value; "
                "if the file has one entry a line, name it .txt"
            )

    def _mapping(self, members: Members, path: str, column: str | None) -> None:
        self._check_repeats(members, path)
        # Discord's AutoMod keeps a rule's words here.
        if isinstance(rule := members.get("trigger_metadata"), Members):
            self._check_repeats(rule, path)
            members = rule
            if not any(rule.get(key) for key in ("keyword_filter", "regex_patterns")):
                return
        lists = {str(key): value for key, value in members.items() if isinstance(value, list)}
        if column is not None and (named := [key for key in lists if is_named(key, column)]):
            self._items(lists[named[0]], f"{path}{named[0]}", None, None)
            return
        for key, category in self._keys_of_entries(members, lists, path):
            self._items(lists[key], f"{path}{key}", column, category)

    def _keys_of_entries(
        self, members: Members, lists: dict[str, list[object]], path: str
    ) -> list[tuple[str, str | None]]:
        """Each with its category."""
        if "blocked_words" in lists:  # LiteLLM reads nothing else of such a file
            return [("blocked_words", None)]
        filled = [key for key in lists if lists[key]]
        wanted = [key for key in filled if not _EXCEPTIONS.match(key)]
        if len(wanted) == 1 and (is_named(wanted[0], None) or wanted[0] == "keyword_filter"):
            return [(wanted[0], self._category(members, path))]
        if patterns := next(filter(_PATTERNS.search, filled), None):
            cause = f"{patterns!r} holds regular expressions, which are not entries; the lists are"
            raise choice_error(self._name, cause, filled)
        if not all(key in lists or is_absent(value) for key, value in members.items()):
            if not filled:
                raise ConfigError(
                    f"{self._name}: this mapping holds no list; write an array of entries, "
                    "or `category: [first, second]`"
                )
        elif wanted == filled:
            return [(key, key.strip()) for key in filled]
        raise choice_error(self._name, "cannot tell which list holds the entries, of", filled)

    def _items(
        self, items: list[object], path: str, column: str | None, category: str | None
    ) -> None:
        # YAML's aliases can repeat a list without bound, or put it inside itself.
        if (id(items), category) in self._seen:
            return
        self._seen.add((id(items), category))
        keys = {tuple(item) if isinstance(item, Members) else None for item in items}
        for index, item in enumerate(items):
            if not isinstance(item, Members):
                if column is not None:
                    raise ConfigError(f"{self._name}: no column or list is named {column!r}")
                self._add(item, f"{path}[{index}]", category)
            elif "trigger_metadata" in item:
                self._mapping(item, f"{path}[{index}].", column)
            elif len(item) == 1 and len(keys) > 1 and not is_named(str(*item), column):
                self._add(item, f"{path}[{index}]", category)  # `- note: x` lacks its quotes
            else:
                self._object(item, f"{path}[{index}]", column, category)

    def _object(self, item: Members, path: str, column: str | None, category: str | None) -> None:
        self._check_repeats(item, path)
        names = list(map(str, item))
        key = names[chosen_column(f"{self._name}: {path}", names, column)]
        category = self._category(item, path) or category
        value = item[key]
        if isinstance(value, list):
            # An only key such as `mild` is a category, as it is outside an array.
            category = category or (None if is_named(key, column) else key)
            self._items(value, f"{path}.{key}", None, category)
        else:
            # LiteLLM's lists put `heck|darn` under this key.
            self._add(value, f"{path}.{key}", category, has_alternatives=key == "match")

    def _category(self, members: Members, path: str) -> str | None:
        index = category_column(list(map(str, members)))
        value = None if index is None else list(members.values())[index]
        if is_absent(value):
            return None
        if not isinstance(value, str):
            raise ConfigError(
                f"{self._name}: {path}: expected one category, found {describe(value)}"
            )
        return value.strip() or None

    def _add(
        self, value: object, path: str, category: str | None, *, has_alternatives: bool = False
    ) -> None:
        if not isinstance(value, str):
            raise ConfigError(
                f"{self._name}: {path}: expected text, found {describe(value)}; "
                "put each entry in straight quotes"
            )
        if isinstance(value, Scalar) and not value:
            raise ConfigError(
                f"{self._name}:{value.line}: empty entry; remove it, or quote a leading #"
            )
        for text in filter(None, map(trimmed, value.split("|") if has_alternatives else [value])):
            self.entries.append(str(text) if category is None else Entry(text, category))
            self.sources.append(value)

    def _check_repeats(self, members: Members, path: str) -> None:
        if members.repeated:
            key = f"{path.rstrip('.')}.{members.repeated[0]}".lstrip(".")
            raise ConfigError(f"{self._name}: {key}: repeated key; merge the two")
