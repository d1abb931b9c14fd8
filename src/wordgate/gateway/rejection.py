"""What a client is told. Every message is fixed, so that it cannot be used to probe a list."""

import json
from dataclasses import dataclass
from typing import Any

from wordgate.gateway.routes import Route
from wordgate.gateway.rules import Rule


@dataclass(frozen=True)
class Rejection:
    """An HTTP error in the shape of the API that was called. Nothing in it names an entry."""

    status: int
    type: str
    code: str
    message: str
    anthropic: bool = False

    @property
    def body(self) -> dict[str, Any]:
        """The JSON object for the client."""
        if self.anthropic:
            kind = "api_error" if self.status >= 500 else "invalid_request_error"
            return {"type": "error", "error": {"type": kind, "message": self.message}}
        return {"error": self._error()}

    def as_json(self) -> bytes:
        return _dump(self.body)

    def as_event(self) -> bytes:
        """The one server-sent event that raises an API error in both official SDKs."""
        data = {"type": "error", "code": self.code, "message": self.message, "error": self._error()}
        return b"event: error\ndata: " + _dump(data) + b"\n\n"

    def _error(self) -> dict[str, str]:
        return {"message": self.message, "type": self.type, "code": self.code}


def _dump(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def client_error(route: Route, status: int, code: str, message: str) -> Rejection:
    return Rejection(status, "invalid_request_error", code, message, route.anthropic_errors)


def upstream_error(route: Route, status: int, code: str, message: str) -> Rejection:
    return Rejection(status, "upstream_error", code, message, route.anthropic_errors)


def blocked(route: Route, rule: Rule, *, unreadable: bool = False) -> Rejection:
    subject = "request" if rule.stage == "before_request" else "response"
    message = (
        f"{subject} rejected by {rule.plugin} ({rule.stage}): {subject} blocked by content policy"
    )
    if unreadable:
        message += ": content is not inspectable text"
    if rule.stage == "before_request":
        return client_error(route, 400, "request_rejected", message)
    return upstream_error(route, 502, "response_rejected", message)


def guard_failed(route: Route) -> Rejection:
    message = "the gateway could not complete the request"
    return Rejection(500, "server_error", "plugin_error", message, route.anthropic_errors)


def too_large(route: Route) -> Rejection:
    return client_error(route, 413, "request_too_large", "request body too large")


def broken_json(route: Route, cause: str) -> Rejection:
    return client_error(route, 400, "invalid_request", f"request body is not valid JSON: {cause}")
