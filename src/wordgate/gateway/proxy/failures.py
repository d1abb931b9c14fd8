"""The errors that the proxy itself gives a client, in no API's form yet."""

from dataclasses import replace

from wordgate.gateway.rejection import ErrorForm, Rejection, client_error, too_large, upstream_error

_FORM = ErrorForm()


class Failure(Exception):
    """Ends an exchange with `rejection`. `detail` is for the log, and quotes no traffic."""

    def __init__(self, rejection: Rejection, detail: str) -> None:
        super().__init__(detail)
        self.rejection = rejection
        self.detail = detail

    def in_form(self, form: ErrorForm) -> Rejection:
        return replace(self.rejection, form=form)


def invalid(message: str, status: int = 400) -> Failure:
    return Failure(client_error(_FORM, status, "invalid_request", message), message)


def no_upstream() -> Failure:
    message = "no upstream serves this path"
    return Failure(client_error(_FORM, 404, "no_upstream", message), message)


def upload_too_large() -> Failure:
    return Failure(too_large(_FORM), "an upload of undeclared length is too large")


def too_slow(detail: str) -> Failure:
    message = "the request took too long to arrive"
    return Failure(client_error(_FORM, 408, "request_timeout", message), detail)


def overloaded(detail: str) -> Failure:
    return _server_error(503, "overloaded", "the gateway is overloaded", detail)


def stopping() -> Failure:
    return _server_error(503, "shutting_down", "the gateway is shutting down", "--grace has ended")


def crashed(detail: str) -> Failure:
    return _server_error(500, "gateway_error", "the gateway could not complete the request", detail)


def upstream_failed(detail: str) -> Failure:
    message = "the connection to the upstream failed"
    return Failure(upstream_error(_FORM, 502, "upstream_unavailable", message), detail)


def upstream_timed_out(detail: str) -> Failure:
    return Failure(upstream_error(_FORM, 504, "upstream_timeout", "the upstream timed out"), detail)


def _server_error(status: int, code: str, message: str, detail: str) -> Failure:
    return Failure(Rejection(status, "server_error", code, message), detail)
