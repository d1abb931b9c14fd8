"""Typed access to one mapping of a config, with errors that give the file, the key and a remedy."""

import difflib
import logging
import os
import re
from collections.abc import Collection, Mapping
from typing import NoReturn, TypeVar

from wordgate.errors import ConfigError
from wordgate.lists.documents import Members, describe, is_absent
from wordgate.lists.entry import Entry

Default = TypeVar("Default")

logger = logging.getLogger("wordgate")

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def suggest(name: object, candidates: Collection[str]) -> str:
    close = difflib.get_close_matches(str(name).lower(), candidates, n=1)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(candidates)}"


class Section:
    def __init__(self, members: object, file: str | None, place: str, lenient: bool) -> None:
        self.file = file
        self.place = place
        self.lenient = lenient
        if not isinstance(members, Mapping):
            self.fail("", f"expected a mapping of keys to values, found {describe(members)}")
        self.members = members

    def fail(self, key: str, problem: str) -> NoReturn:
        raise ConfigError(self._message(key, problem))

    def tolerate(self, key: str, problem: str, handling: str) -> None:
        """A mistake that Ferro's plugin passes over in silence."""
        if not self.lenient:
            self.fail(key, problem)
        logger.warning("%s (%s)", self._message(key, problem), handling)

    def child(self, key: str, members: object) -> "Section":
        return Section(members, self.file, self._name(key), self.lenient)

    def strict_child(self, key: str, members: object) -> "Section":
        """For a key that Ferro lacks, where there is no leniency to imitate."""
        return Section(members, self.file, self._name(key), lenient=False)

    def has(self, key: str) -> bool:
        return not is_absent(self.members.get(key))

    def check_repeats(self, keys: Collection[str]) -> None:
        for key in self.members.repeated if isinstance(self.members, Members) else ():
            if key in keys:
                self.tolerate(str(key), "repeated key; merge the two", "the last one is used")

    def check_keys(self, keys: Collection[str], remedies: Mapping[str, str]) -> None:
        self.check_repeats(keys)
        for key in self.members:
            if key not in keys:
                remedy = remedies.get(key) or suggest(key, keys)
                self.tolerate("", f"unknown key {key!r}; {remedy}", "ignored")

    def text(self, key: str) -> str:
        value = self.members.get(key)
        if not isinstance(value, str) or not value:
            self.fail(key, f"expected text, found {describe(value)}")
        return self._expand(key, value)

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        if not self.has(key):
            return default or self.fail(key, f"missing; use one of {', '.join(choices)}")
        value = self.text(key)
        if value not in choices:
            self.fail(key, f"unknown {key} {value!r}; {suggest(value, choices)}")
        return value

    def choices(self, key: str, choices: Collection[str]) -> list[str]:
        """One or more, without repeats. One needs no brackets."""
        values = self.members.get(key)
        if not isinstance(values, (list, tuple)):
            return [self.choice(key, choices)]
        if not values:
            self.fail(key, f"the list is empty; use one or more of {', '.join(choices)}")
        chosen = (self.child("", {key: value}).choice(key, choices) for value in values)
        return list(dict.fromkeys(chosen))

    def flag(self, key: str, default: Default) -> bool | Default:
        if not self.has(key):
            return default
        value = self.members[key]
        if isinstance(value, str):
            value = _BOOLEANS.get(self._expand(key, value).lower(), value)
        if isinstance(value, bool):
            return value
        self.tolerate(key, f"expected true or false, found {describe(value)}", "ignored")
        return default

    def size(self, key: str, default: int, unit: str = "bytes") -> int:
        if not self.has(key):
            return default
        value = self.members[key]
        if isinstance(value, str) and re.fullmatch(r"\d[\d_]{0,18}", text := self.text(key)):
            value = int(text.replace("_", ""))
        if type(value) is not int or not 0 <= value < 2**62:
            self.fail(key, f"expected a number of {unit}, as in {default}; found {describe(value)}")
        return value or default  # Ferro reads 0 as its default

    def texts(self, key: str) -> list[str]:
        """A list of texts, none of them blank."""
        if not self.has(key):
            return []
        items = self.members[key]
        if not isinstance(items, (list, tuple, set, frozenset)):
            problem = f"expected a list, found {describe(items)}; write it as [first, second]"
            self.tolerate(key, problem, "the list is empty")
            return []
        texts = []
        for position, item in enumerate(items):
            place = f"{key}[{position}]"
            if not isinstance(item, str):
                problem = (
                    f"expected text, found {describe(item)}; put each entry in straight quotes"
                )
                self.tolerate(place, problem, "dropped")
            elif (text := self._expand(place, item)).strip():
                texts.append(Entry(text, item.category) if isinstance(item, Entry) else text)
            else:
                problem = "empty entry; remove it, or quote it if it starts with #"
                self.tolerate(place, problem, "dropped")
        return texts

    def _expand(self, key: str, text: str) -> str:
        def look_up(reference: re.Match[str]) -> str:
            name = reference.group(1)
            if not re.fullmatch(r"[A-Za-z_]\w*", name):
                self.fail(key, f"{reference.group()!r} is not of the form ${{NAME}}")
            if name not in os.environ:
                self.fail(key, f"the environment variable {name} is not set")
            # A value that was read from a file keeps its line end.
            return os.environ[name].rstrip("\r\n")

        return re.sub(r"\$\{([A-Za-z_][^{}]*)\}", look_up, str(text))

    def _name(self, key: str) -> str:
        return ".".join(filter(None, [self.place, key]))

    def _message(self, key: str, problem: str) -> str:
        return ": ".join(filter(None, [self.file, self._name(key), problem]))
