"""Policy: a gateway's config, applied to the bodies and streams of each path."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

from wordgate.gateway._native.data import file_text
from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.config.file import load_file
from wordgate.gateway.config.reader import read_config
from wordgate.gateway.errors import UnknownCharset, Unreadable
from wordgate.gateway.framing import Sniffer, Syntax
from wordgate.gateway.judge import Observer
from wordgate.gateway.paths import RequestPath
from wordgate.gateway.rejection import Rejection
from wordgate.gateway.routes import find_route
from wordgate.gateway.routes.common import TEXT
from wordgate.gateway.rules import Config, Stage
from wordgate.gateway.streams import StreamScreen
from wordgate.gateway.text_reading import TextReader
from wordgate.gateway.vectors import VectorScreen, is_long_vectors
from wordgate.gateway.verdict import Verdict

_CHAT = "/v1/chat/completions"


class Checkpoints(NamedTuple):
    request: Checkpoint
    response: Checkpoint
    is_api: bool
    """The path is a known route, or one that a rule's `paths` names."""


class Policy:
    """Decides what may pass. It is immutable, safe to share between threads, and does no I/O."""

    def __init__(self, config: Config, observer: Observer | None = None) -> None:
        self._config = config
        self.checkpoints = lru_cache(maxsize=256)(partial(_find_checkpoints, config, observer))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, lenient: bool = False) -> "Policy":
        """Read a YAML or JSON file. A mistake in it, or no such file, is a ConfigError."""
        return cls(read_config(load_file(path), os.fspath(path), lenient=lenient))

    @classmethod
    def from_dict(cls, mapping: Mapping[str, Any], *, lenient: bool = False) -> "Policy":
        return cls(read_config(mapping, None, lenient=lenient))

    @property
    def config(self) -> Config:
        return self._config

    def inspect_request(self, body: object, path: str = _CHAT) -> Verdict:
        """Judge a request's body, given as bytes, as parsed JSON or as an SDK's objects."""
        checkpoint = self.checkpoints(path).request
        return checkpoint.inspect(body, checkpoint.route.request, True) or Verdict(None, body)

    def inspect_response(self, body: object, path: str = _CHAT) -> Verdict:
        """Judge the body of a successful reply, given as a request's may be."""
        return _inspect_reply(self.checkpoints(path).response, body, True) or Verdict(None, body)

    def check_request(self, body: object, path: str = _CHAT) -> Rejection | None:
        """None if the request may go on as it is. What a rule would mask is rejected."""
        checkpoint = self.checkpoints(path).request
        verdict = checkpoint.inspect(body, checkpoint.route.request)
        return None if verdict is None else verdict.rejection

    def check_response(self, body: object, path: str = _CHAT) -> Rejection | None:
        """None if the reply may go on as it is. What a rule would mask is rejected."""
        verdict = _inspect_reply(self.checkpoints(path).response, body, False)
        return None if verdict is None else verdict.rejection

    def screen_events(self, path: str = _CHAT) -> StreamScreen:
        """Start screening one streamed reply, whose first bytes tell how it is framed."""
        checkpoint = self.checkpoints(path).response
        return StreamScreen(checkpoint, checkpoint.route.framing.syntax)

    def __reduce__(self) -> tuple[type["Policy"], tuple[Config]]:
        return type(self), (self._config,)


def _find_checkpoints(
    config: Config, observer: Observer | None, url_path: str, mount: str = ""
) -> Checkpoints:
    path = RequestPath(url_path, mount)
    route = find_route(path.normalised)
    rules = [rule for rule in config.rules if rule.paths is None or path.may_match(rule.paths)]
    if path.surely_matches(config.pass_through):
        rules = []

    def checkpoint(stage: Stage, limit: int, max_values: int) -> Checkpoint:
        staged = [rule for rule in rules if rule.stage == stage]
        return Checkpoint(
            route=route,
            is_request=stage == "before_request",
            rules=tuple(rule for rule in staged if rule.size),
            limit=limit,
            max_values=max_values,
            enforces_limit=any(rule.blocking for rule in rules),
            skip_fields=config.skip_fields,
            observer=observer,
        )

    return Checkpoints(
        checkpoint("before_request", config.max_request_bytes, config.max_request_values),
        checkpoint("after_request", config.max_response_bytes, config.max_response_values),
        is_api=route.is_api or any(rule.paths is not None for rule in rules),
    )


def _inspect_reply(checkpoint: Checkpoint, body: object, rewrites: bool) -> Verdict | None:
    route = checkpoint.route
    if (route.returns_media or route.vectors) and isinstance(body, (bytes, bytearray, memoryview)):
        content = bytes(body)
        if is_long_vectors(checkpoint, content, len(content)):
            screen = VectorScreen(checkpoint)
            screen.feed(content, True)
            return Verdict(screen.rejection, body, screen.findings)
        if route.returns_media and Sniffer(is_media=True).feed(content, True) is Syntax.OTHER:
            text = file_text(content, "") if route.returns_files else None
            if isinstance(text, UnknownCharset):
                with suppress(Unreadable):
                    text, _ = TextReader("utf-8").feed(content, True, 0)
            verdict = checkpoint.inspect(text, TEXT)
            return verdict and replace(verdict, body=body)
    return checkpoint.inspect(body, route.reply, rewrites)
