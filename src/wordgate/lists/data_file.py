"""Parses the data file of a built-in list. data/README.md describes the format."""

import re
from collections import defaultdict
from collections.abc import Collection

from wordgate.errors import ConfigError

ALLOW = "allow"
_COMMENT = re.compile(r"(?:^|\s)#.*")
_DEFINITION = re.compile(r"(<[\w-]+>)\s*=\s*(.+)")
_MARK = re.compile(r"(innocent in|only with)((?:[ ,]+[a-z]{2})+)")
_TOKEN = re.compile(r"<[\w-]+>|[{},<>]|[^{},<>]+")


class DataFile:
    def __init__(self, name: str, text: str, categories: Collection[str]) -> None:
        self.sections: dict[str, list[str]] = {section: [] for section in (*categories, ALLOW)}
        self.innocent_in: defaultdict[str, list[str]] = defaultdict(list)
        """For each other language, the entries that are everyday words there."""
        self.allowed_with: defaultdict[str, list[str]] = defaultdict(list)
        """For each other language, the phrases to allow only beside it."""
        self._sets: dict[str, list[str]] = {}
        self._section = ""
        for number, line in enumerate(text.split("\n"), 1):
            if line := (_COMMENT.sub("", line) if "#" in line else line).strip():
                try:
                    self._read(line)
                except ValueError as error:
                    raise ConfigError(f"{name}:{number}: {error}") from None

    def _read(self, line: str) -> None:
        if line.startswith("["):
            self._section = line.strip("[]")
            if self._section not in self.sections:
                raise ValueError(f"unknown section; use one of {', '.join(self.sections)}")
        elif "=" in line and (definition := _DEFINITION.fullmatch(line)):
            if definition[1] in self._sets:
                raise ValueError(f"{definition[1]} is defined twice")
            self._sets[definition[1]] = self._expand(definition[2])
        elif not self._section:
            raise ValueError("an entry comes before the first section")
        else:
            pattern, bar, mark = line.partition("|")
            forms = list(map(str.strip, self._expand(pattern)))
            if not all(forms):
                raise ValueError("one of its forms is empty")
            if bar:
                self._add_marked(forms, mark.strip())
            else:
                self.sections[self._section] += forms

    def _add_marked(self, forms: list[str], mark: str) -> None:
        if self._section == ALLOW:
            expected, by_language = "only with", self.allowed_with
        else:
            expected, by_language = "innocent in", self.innocent_in
            self.sections[self._section] += forms
        parts = _MARK.fullmatch(mark)
        if not parts or parts[1] != expected:
            raise ValueError(f"a mark in this section reads `| {expected} de nl`")
        for language in parts[2].replace(",", " ").split():
            by_language[language] += forms

    def _expand(self, pattern: str) -> list[str]:
        """`darn{,s}` gives `darn` and `darns`."""
        forms = [""]
        # For each open brace: the forms before it, and its finished alternatives.
        braces: list[tuple[list[str], list[str]]] = []
        for token in _TOKEN.findall(pattern):
            if token == "{":
                braces.append((forms, []))
                forms = [""]
                continue
            if token in ",}":
                if not braces:
                    raise ValueError(f"`{token}` stands outside braces")
                braces[-1][1].extend(forms)
                if token == ",":
                    forms = [""]
                    continue
                forms, endings = braces.pop()
            elif token[0] in "<>":
                if token not in self._sets:
                    raise ValueError(f"{token} is not a set defined above")
                endings = self._sets[token]
            else:
                endings = [token]
            forms = [form + ending for form in forms for ending in endings]
        if braces:
            raise ValueError("a brace is not closed")
        return forms
