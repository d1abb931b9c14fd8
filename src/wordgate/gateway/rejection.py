"""What a client is told. Every message is fixed, so that it cannot be used to probe a list."""

import json
from dataclasses import dataclass, field
from typing import Any

from wordgate.gateway.errors import UnknownCharset, Unreadable
from wordgate.gateway.rules import Rule


@dataclass(frozen=True)
class ErrorForm:
    """How an API writes an error. This is OpenAI's way; the route of another API overrides it."""

    def body(self, rejection: "Rejection") -> dict[str, Any]:
        return {"error": _details(rejection)}

    def event(self, rejection: "Rejection") -> bytes:
        """It has the fields that make both OpenAI's SDK and Anthropic's raise an API error."""
        summary = {"type": "error", "code": rejection.code, "message": rejection.message}
        return b"event: error\ndata: " + _dump({**summary, "error": _details(rejection)}) + b"\n\n"


@dataclass(frozen=True)
class Rejection:
    """An HTTP error in the form of the API that was called. Nothing in it names an entry."""

    status: int
    type: str
    code: str
    message: str
    form: ErrorForm = field(default=ErrorForm(), repr=False)

    @property
    def body(self) -> dict[str, Any]:
        """The JSON object for the client."""
        return self.form.body(self)

    def as_json(self) -> bytes:
        return _dump(self.body)

    def as_event(self) -> bytes:
        """The server-sent event that ends a stream with this error."""
        return self.form.event(self)


def _details(rejection: Rejection) -> dict[str, str]:
    return {"message": rejection.message, "type": rejection.type, "code": rejection.code}


def _dump(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def client_error(form: ErrorForm, status: int, code: str, message: str) -> Rejection:
    return Rejection(status, "invalid_request_error", code, message, form)


def upstream_error(form: ErrorForm, status: int, code: str, message: str) -> Rejection:
    return Rejection(status, "upstream_error", code, message, form)


def blocked(form: ErrorForm, rule: Rule, *, unreadable: Unreadable | None = None) -> Rejection:
    subject = "request" if rule.stage == "before_request" else "response"
    message = (
        f"{subject} rejected by {rule.plugin} ({rule.stage}): {subject} blocked by content policy"
    )
    if unreadable is not None:
        message += ": content is not inspectable text"
    if isinstance(unreadable, UnknownCharset):
        message += f": {unreadable}"
    message = rule.message or message
    if rule.stage == "before_request":
        return client_error(form, rule.status or 400, "request_rejected", message)
    return upstream_error(form, rule.status or 502, "response_rejected", message)


def guard_failed(form: ErrorForm) -> Rejection:
    message = "the gateway could not complete the request"
    return Rejection(500, "server_error", "plugin_error", message, form)


def too_large(form: ErrorForm) -> Rejection:
    return client_error(form, 413, "request_too_large", "request body too large")


def broken_json(form: ErrorForm, cause: str) -> Rejection:
    return client_error(form, 400, "invalid_request", f"request body is not valid JSON: {cause}")
