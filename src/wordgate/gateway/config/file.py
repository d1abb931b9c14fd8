"""Reads a policy's file, which is YAML unless its name says JSON."""

import os
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path

from wordgate.errors import ConfigError
from wordgate.lists.documents import parse_json, parse_yaml

before_reading: ContextVar[Callable[[Path], object]] = ContextVar(
    "before_reading", default=lambda file: None
)
"""Told of each file that a policy is about to be read from, for a caller that watches them."""


def load_file(path: str | os.PathLike[str]) -> object:
    file = Path(path)
    before_reading.get()(file)
    try:
        content = file.read_bytes()
    except OSError as error:
        raise ConfigError(f"{os.fspath(path)}: {error.strerror or error}") from None
    parse = parse_json if file.suffix.lower() == ".json" else parse_yaml
    return parse(os.fspath(path), content)
