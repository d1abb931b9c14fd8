"""Parses YAML or JSON without losing what a plain load would: spellings and repeated keys."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import yaml

from wordgate.errors import ConfigError

_STANDARD_TAG = "tag:yaml.org,2002:"


class Scalar(str):
    """A YAML scalar, with the line on which it starts."""

    line: int


class Unquoted(Scalar):
    """A plain YAML scalar, as typed. Whether `no` is a word or a boolean depends on its key."""

    @property
    def is_null(self) -> bool:
        return self in ("", "~", "null", "Null", "NULL")


class Misread:
    """A YAML value that is almost surely not what its author meant."""

    def __init__(self, description: str) -> None:
        self.description = description


class Members(dict[object, object]):
    """A mapping that remembers which of its keys were written more than once."""

    repeated: tuple[object, ...] = ()

    def fill(self, pairs: list[tuple[object, object]]) -> "Members":
        self.update(pairs)
        if len(dict(pairs)) < len(pairs):
            counts = Counter(key for key, _ in pairs)
            self.repeated += tuple(key for key, count in counts.items() if count > 1)
        return self


def is_absent(value: object) -> bool:
    return value is None or (isinstance(value, Unquoted) and value.is_null)


def describe(value: object) -> str:
    if isinstance(value, Misread):
        return value.description
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, (list, tuple)):
        return "a list"
    return "nothing" if is_absent(value) else f"{value!r:.60}"


def parse_json(name: str, content: str | bytes, *, numbers_as_text: bool = False) -> object:
    number = str if numbers_as_text else None
    with _errors_named(name):
        return json.loads(
            content,
            object_pairs_hook=lambda pairs: Members().fill(pairs),
            parse_int=number,
            parse_float=number,
        )


def parse_yaml(name: str, content: str | bytes) -> object:
    with _errors_named(name):
        root = yaml.compose(content, yaml.SafeLoader)
        return None if root is None else _convert(root, {})


@contextmanager
def _errors_named(name: str) -> Iterator[None]:
    try:
        yield
        return
    except (UnicodeDecodeError, yaml.reader.ReaderError) as error:
        cause = f"{error.reason}: save the file as UTF-8 text"
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        cause = f"{place}not valid YAML: {', '.join(filter(None, [error.context, error.problem]))}"
    except ValueError as error:
        cause = f"not valid JSON: {error}"
    except RecursionError:
        cause = "nested too deep"
    raise ConfigError(f"{name}: {cause}") from None


def _convert(node: yaml.Node, converted: dict[yaml.Node, object]) -> object:
    """`converted` keeps an alias from being expanded once for each use."""
    if node in converted:
        return converted[node]
    if not node.tag.startswith(_STANDARD_TAG) or node.tag.endswith(":binary"):
        return Misread(f"the YAML tag {node.tag!r}")
    if isinstance(node, yaml.ScalarNode):
        return converted.setdefault(node, _convert_scalar(node))
    if isinstance(node, yaml.SequenceNode):
        items: list[object] = []
        converted[node] = items
        items.extend(_convert(item, converted) for item in node.value)
        return items
    members = converted[node] = Members()
    own: list[tuple[object, object]] = []
    for key, value in node.value:
        if key.tag == _STANDARD_TAG + "merge":
            _merge(members, _convert(value, converted), key)
        else:
            name = key.value if isinstance(key, yaml.ScalarNode) else "?"
            own.append((name, _convert(value, converted)))
    return members.fill(own)


def _convert_scalar(node: yaml.ScalarNode) -> object:
    # PyYAML leaves an escaped surrogate pair, as JSON writers spell an emoji, in halves.
    text = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    line = node.start_mark.line + 1
    if node.style in ("|", ">"):
        text = text.rstrip("\n")
        if "\n" in text:
            return Misread(f"one text made of all the lines after line {line}")
    if node.style is not None:
        return _at_line(Scalar(text), line)
    if " - " in text and node.end_mark.line >= line:
        return Misread(f"one text that swallows the over-indented items after line {line}")
    if len(text) > 2 and text[0] in "“„‘" and text[-1] in "”“’":
        return Misread(f"curly quotes on line {line}, which YAML keeps as part of the text")
    return _at_line(Unquoted(text.strip()), line)  # YAML trims only ASCII spaces


def _at_line(scalar: Scalar, line: int) -> Scalar:
    scalar.line = line
    return scalar


def _merge(members: Members, merged: object, key: yaml.Node) -> None:
    for source in merged if isinstance(merged, list) else [merged]:
        if not isinstance(source, Members):
            raise yaml.MarkedYAMLError(problem="<< needs a mapping", problem_mark=key.start_mark)
        members.repeated += source.repeated
        members.update({name: value for name, value in source.items() if name not in members})
