"""A guardrail for the LiteLLM proxy that enforces a wordgate policy."""

from collections.abc import AsyncGenerator, AsyncIterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal

from litellm.exceptions import GuardrailRaisedException
from litellm.integrations.custom_guardrail import CustomGuardrail
from litellm.types.guardrails import GuardrailEventHooks

from wordgate import ConfigError
from wordgate.gateway import Policy, Rejection
from wordgate.gateway.errors import Unreadable
from wordgate.gateway.gate import EventGate
from wordgate.gateway.routes.common import skip
from wordgate.integrations.objects import as_json
from wordgate.integrations.screening import CHAT

# What the proxy adds to a request or a reply for its own use. No model reads any of it.
_PROXY_KEYS = skip(
    "metadata litellm_metadata litellm_call_id litellm_logging_obj litellm_session_id"
    " litellm_trace_id session_id trace_id user_id organization tags guardrails secret_fields"
    " proxy_server_request headers extra_headers provider_specific_header api_key api_version"
    " allowed_model_region _hidden_params"
)
# Base64 that LiteLLM carries over from other providers into OpenAI's formats.
_SIGNATURES = frozenset(["signature", "thought_signature", "thought_signatures"])
_WEBSOCKET_CALLS = ("_arealtime", "_aresponses_websocket")
_INPUT_KEYS = ("texts", "tools", "tool_calls", "structured_messages")


class Guardrail(CustomGuardrail):  # type: ignore[misc]
    """Screens whole requests, replies and streams as the gateway does.

    `policy` is the path of a gateway config. LiteLLM passes the other arguments.
    """

    # LiteLLM's own dispatch would show us only some of the text, and every fifth chunk.
    use_native_lifecycle_hooks: ClassVar[bool] = True

    def __init__(self, policy: str | None = None, lenient: bool = False, **options: Any) -> None:
        try:
            if policy is None:
                raise ConfigError("litellm_params needs `policy`, the path of a gateway config")
            config = Policy.load(policy, lenient=lenient).config
            options["supported_event_hooks"] = self.get_supported_event_hooks()
            super().__init__(**options)
        except (ValueError, TypeError) as error:
            # On either of these LiteLLM would log a line and serve without the guardrail.
            raise RuntimeError(f"the wordgate guardrail cannot start: {error}") from error
        self._policy = Policy(replace(config, skip_fields=config.skip_fields | _SIGNATURES))

    @classmethod
    def get_supported_event_hooks(cls) -> list[GuardrailEventHooks]:
        """Not `during_call`: by then the model has the prompt."""
        return [GuardrailEventHooks.pre_call, GuardrailEventHooks.post_call]

    async def async_pre_call_hook(
        self, user_api_key_dict: Any, cache: object, data: dict[str, Any], call_type: str
    ) -> None:
        path = _path(user_api_key_dict)
        if call_type in _WEBSOCKET_CALLS:
            checkpoint = self._policy.checkpoints(path).request
            self._enforce(checkpoint.refuse(Unreadable("the call is a WebSocket")))
        elif call_type != "apply_guardrail":  # that endpoint calls the method below
            self._enforce(self._policy.check_request(_body(data), path))

    async def async_post_call_success_hook(
        self, data: object, user_api_key_dict: Any, response: object
    ) -> None:
        self._enforce(self._policy.check_response(_body(response), _path(user_api_key_dict)))

    async def async_post_call_streaming_iterator_hook(
        self, user_api_key_dict: Any, response: AsyncIterable[object], request_data: object
    ) -> AsyncGenerator[object, None]:
        """Chunks are objects on OpenAI's routes, and server-sent events on Anthropic's."""
        path = _path(user_api_key_dict)
        gate = EventGate[object](self._policy.checkpoints(path).response)
        screen = self._policy.screen_events(path)

        def without_error(safe: bytes) -> list[bytes]:
            """LiteLLM sends an error event of its own, and logs the call as blocked."""
            if screen.rejection is not None:
                safe = safe.removesuffix(screen.rejection.as_event())
            return [safe] if safe else []

        async for chunk in response:
            safe: Sequence[object]
            if isinstance(chunk, bytes | str):
                data = chunk if isinstance(chunk, bytes) else chunk.encode()
                safe = without_error(screen.feed(data))
            else:
                safe = gate.feed(chunk, _body(chunk))
            for released in safe:
                yield released
            self._enforce(gate.rejection or screen.rejection)
        for released in [*gate.close(), *without_error(screen.close())]:
            yield released
        self._enforce(gate.rejection or screen.rejection)

    async def apply_guardrail(
        self,
        inputs: Mapping[str, Any],
        request_data: object,
        input_type: Literal["request", "response"],
        logging_obj: object = None,
    ) -> Mapping[str, Any]:
        """Screens text that LiteLLM has extracted, as for its `apply_guardrail` endpoint."""
        given = as_json({key: inputs.get(key) or [] for key in _INPUT_KEYS})
        messages = [{"content": text} for text in given["texts"]]
        messages += [{"tool_calls": given["tool_calls"]}]
        if input_type == "request":
            body = {"messages": messages + given["structured_messages"], "tools": given["tools"]}
            self._enforce(self._policy.check_request(body, CHAT))
        else:
            choices = [{"message": message} for message in messages]
            self._enforce(self._policy.check_response({"choices": choices}, CHAT))
        return inputs

    def _enforce(self, rejection: Rejection | None) -> None:
        if rejection is None:
            return
        failed = rejection.code == "plugin_error"
        # Clients retry the gateway's 502, and here no header can tell them not to.
        raise GuardrailRaisedException(
            guardrail_name=self.guardrail_name,
            message=rejection.message,
            should_wrap_with_default_message=False,
            status_code=500 if failed else 400,
            blocked_content=not failed,
        )


def _path(caller: Any) -> str:
    return getattr(caller, "request_route", None) or CHAT


def _body(payload: object) -> object:
    """A request, a reply or a chunk as JSON values, less the proxy's own fields."""
    if not isinstance(payload, Mapping):
        return as_json(payload)
    return {key: as_json(value) for key, value in payload.items() if key not in _PROXY_KEYS}
