"""Screens LiteLLM's token counts, which send a whole prompt to its provider and run no hook.

Every such route calls one function of the proxy, after authentication, so that is wrapped.
"""

import sys
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

from litellm.exceptions import GuardrailRaisedException

from wordgate.gateway._native.shape import Shape
from wordgate.gateway.routes import anthropic, gemini, openai, responses

Screen = Callable[[Any, Shape], Any]
"""Returns a body, masked if need be, or raises LiteLLM's exception."""

_OPTIONS = ("request_litellm_params", "count_options")
_FIELDS = ("output_format", "context_management")


def screen_token_counts(
    find_screens: Callable[[str, Any], Awaitable[list[Screen]]],
    screen_error: Callable[[str, Any, Exception], Awaitable[None]],
) -> None:
    """Both functions take a model's name and the caller, which decide the guardrails that apply."""
    server: Any = sys.modules.get("litellm.proxy.proxy_server")
    if server is None or hasattr(server.count_request_tokens, "is_screened"):
        return
    count = server.count_request_tokens

    @wraps(count)
    async def screened_count(**arguments: Any) -> Any:
        model, caller = arguments["request"].model, arguments.get("caller")
        try:
            for screen in await find_screens(model, caller):
                _apply(screen, arguments)
            return await count(**arguments)
        except GuardrailRaisedException as error:
            raise server.ProxyException(
                error.message, "invalid_request_error", None, error.status_code
            ) from None
        except Exception as error:
            await screen_error(model, caller, error)
            raise

    screened_count.is_screened = True  # type: ignore[attr-defined]
    server.count_request_tokens = screened_count


def _apply(screen: Screen, arguments: dict[str, Any]) -> None:
    request = arguments["request"]
    shape = (
        anthropic.REQUEST
        if arguments.get("messages_format") == "anthropic"
        else openai.CHAT_REQUEST
    )
    if request.contents:
        shape = gemini.REQUEST

    def screened(fields: Any) -> dict[str, Any]:
        body = screen({"messages": [], **fields}, shape)  # `messages` is the table's signature
        return {name: body[name] for name in fields}

    if arguments.get("responses_request") is not None:
        arguments["responses_request"] = screen(arguments["responses_request"], responses.REQUEST)
    given = {name: value for name, value in request if value is not None}
    arguments["request"] = request.model_copy(update=screened(given))
    arguments.update(screened({name: arguments[name] for name in _FIELDS if name in arguments}))
    arguments.update({name: screened(arguments[name]) for name in _OPTIONS if name in arguments})
