"""Matching a request's path against glob patterns, however the client has spelt it."""

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from urllib.parse import unquote


class RequestPath:
    """A URL's path, with or without its query. `mount` is a prefix that patterns may leave out."""

    def __init__(self, url_path: str, mount: str = "") -> None:
        decoded = unquote(url_path.partition("?")[0])
        # Some servers read a backslash as a slash, and drop `;parameters` from a segment.
        plain = re.sub(r";[^/]*", "", decoded.replace("\\", "/"))
        self.normalised = posixpath.normpath("/" + plain.lstrip("/"))
        self._climbs = ".." in plain.split("/")
        self._spellings = {decoded, self.normalised}
        self._spellings |= {path.removeprefix(mount.rstrip("/")) for path in self._spellings}

    def may_match(self, patterns: Iterable[str]) -> bool:
        """For patterns that turn screening on: could any server read the path as one of them?"""
        return any(
            fnmatchcase(path.lower() + ending, pattern.lower())
            for pattern in patterns
            for path in self._spellings
            for ending in ("", "/")
        )

    def surely_matches(self, patterns: Iterable[str]) -> bool:
        """For patterns that turn screening off. Servers disagree on where `..` leads."""
        return not self._climbs and any(
            fnmatchcase(path, pattern) for pattern in patterns for path in self._spellings
        )
