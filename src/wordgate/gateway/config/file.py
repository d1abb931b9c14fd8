"""Reads a policy's file, which is YAML unless its name says JSON."""

import os
from pathlib import Path

from wordgate.errors import ConfigError
from wordgate.lists.documents import parse_json, parse_yaml


def load_file(path: str | os.PathLike[str]) -> object:
    file = Path(path)
    try:
        content = file.read_bytes()
    except OSError as error:
        raise ConfigError(f"{os.fspath(path)}: {error.strerror or error}") from None
    parse = parse_json if file.suffix.lower() == ".json" else parse_yaml
    return parse(os.fspath(path), content)
