"""A guardrail for the LiteLLM proxy that enforces a wordgate policy."""

from collections.abc import AsyncGenerator, AsyncIterable, Mapping
from contextlib import aclosing
from functools import partial
from io import IOBase
from typing import Any, ClassVar, Literal

import litellm
from litellm.exceptions import GuardrailRaisedException
from litellm.integrations.custom_guardrail import CustomGuardrail
from litellm.types.guardrails import GuardrailEventHooks

from wordgate import ConfigError
from wordgate.gateway import Policy, Rejection
from wordgate.gateway._native.shape import Shape
from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.errors import Unreadable
from wordgate.gateway.http.request import refuse_websocket
from wordgate.gateway.routes import ERROR_REPLY, FORM_FILES, find_route
from wordgate.gateway.routes.common import skip
from wordgate.integrations.litellm_counting import Screen, screen_token_counts
from wordgate.integrations.litellm_streams import ChunkScreen
from wordgate.integrations.objects import as_json, with_changes
from wordgate.integrations.screening import CHAT, RESPONSES

# What the proxy adds to a request or a reply for its own use. No model reads any of it.
_PROXY_KEYS = skip(
    "metadata litellm_metadata litellm_call_id litellm_logging_obj litellm_session_id"
    " litellm_trace_id session_id trace_id user_id organization tags guardrails secret_fields"
    " proxy_server_request headers extra_headers provider_specific_header api_key api_version"
    " allowed_model_region _hidden_params"
)
_ROUTE_STAMP = "user_api_key_request_route"
_WEBSOCKET_CALLS = ("_arealtime", "_aresponses_websocket")
# The lines of an uploaded batch arrive one by one, under the path of the upload.
_REQUESTS_BY_CALL = {
    call: find_route(path).request
    for call, path in {
        "acompletion": CHAT,
        "atext_completion": "/v1/completions",
        "aembedding": "/v1/embeddings",
        "aresponses": RESPONSES,
        "anthropic_messages": "/v1/messages",
    }.items()
}
# The proxy runs no `post_call` hook on these, so their replies are taken from the deployment.
_UNHOOKED_PATHS = ("/audio/transcriptions", "/rerank")
# The attributes of an exception that the proxy relays to its client, besides the message.
_ERROR_DETAILS = ("detail", "body", "provider_error_body", "provider_specific_fields", "param")


class Guardrail(CustomGuardrail):  # type: ignore[misc]
    """Blocks and masks requests, replies and streams as the gateway does.

    `policy` is the path of a gateway config. LiteLLM passes the other arguments.
    """

    # LiteLLM's own dispatch would show us only some of the text, and every fifth chunk.
    use_native_lifecycle_hooks: ClassVar[bool] = True

    def __init__(self, policy: str | None = None, lenient: bool = False, **options: Any) -> None:
        try:
            if policy is None:
                raise ConfigError("litellm_params needs `policy`, the path of a gateway config")
            self._policy = Policy.load(policy, lenient=lenient)
            options["supported_event_hooks"] = self.get_supported_event_hooks()
            super().__init__(**options)
            screen_token_counts(_find_count_screens, _screen_count_error)
        except (ValueError, TypeError, AttributeError) as error:
            # On some of these LiteLLM would log a line and serve without the guardrail.
            raise RuntimeError(f"the wordgate guardrail cannot start: {error}") from error

    @classmethod
    def get_supported_event_hooks(cls) -> list[GuardrailEventHooks]:
        """Not `during_call`: by then the model has the prompt."""
        return [GuardrailEventHooks.pre_call, GuardrailEventHooks.post_call]

    # Requests

    async def async_pre_call_hook(
        self, user_api_key_dict: Any, cache: object, data: dict[str, Any], call_type: str
    ) -> dict[str, Any]:
        checkpoints = self._policy.checkpoints(_path(user_api_key_dict))
        route = checkpoints.request.route
        self._screen_upload(checkpoints.request, {"filename": _file_names(data)})
        if call_type in _WEBSOCKET_CALLS:
            self._enforce(refuse_websocket(checkpoints))
        elif call_type == "afile_content":
            self._enforce(checkpoints.response.refuse(Unreadable("LiteLLM hides a download")))
        elif call_type == "acreate_file":
            data.update(self._screen(checkpoints.request, _without(data, "file"), route.request))
        elif call_type == "image_generation" and "prompt" in data:
            # The proxy copies the prompt into `messages`, and afterwards takes it from there.
            body = _without(data, "messages")
            data.update(masked := self._screen(checkpoints.request, body, route.request))
            if masked is not body:
                data["messages"] = [{"role": "user", "content": data["prompt"]}]
        elif call_type != "apply_guardrail":  # that endpoint calls the method below
            is_upload = route is find_route("/v1/files") or not route.is_api
            shape = _REQUESTS_BY_CALL.get(call_type, route.request) if is_upload else route.request
            data.update(self._screen(checkpoints.request, data, shape))
        return data

    async def async_pre_call_deployment_hook(self, kwargs: dict[str, Any], call_type: Any) -> Any:
        """The only hook that sees an uploaded file: a name, its bytes and its media type."""
        if call_type != "acreate_file":
            return await super().async_pre_call_deployment_hook(kwargs, call_type)
        if self.should_run_guardrail(kwargs, GuardrailEventHooks.pre_call):
            checkpoint = self._policy.checkpoints(_stamped_path(kwargs) or "/v1/files").request
            file = kwargs.get("file")
            name, content, *_ = file if isinstance(file, tuple) else (None, file)
            # A batch is an open file, whose lines have been screened already.
            form = {"filename": name, "file": content if isinstance(content, bytes) else None}
            self._screen_upload(checkpoint, form)
        return kwargs

    def _screen_upload(self, checkpoint: Checkpoint, form: dict[str, object]) -> None:
        """Neither a file nor its name can be masked."""
        if any(form.values()) and (verdict := checkpoint.inspect(as_json(form), FORM_FILES)):
            self._enforce(verdict.rejection)

    # Replies

    def runs_post_call_deployment_hook(self, request_data: Mapping[str, Any]) -> bool:
        """For a streamed transcription, True also makes LiteLLM fetch it whole and replay it."""
        if _stamped_path(request_data).endswith(_UNHOOKED_PATHS):
            return bool(self.should_run_guardrail(request_data, GuardrailEventHooks.post_call))
        return bool(super().runs_post_call_deployment_hook(request_data))

    async def async_post_call_success_hook(
        self, data: object, user_api_key_dict: Any, response: object
    ) -> object:
        checkpoint = self._policy.checkpoints(_path(user_api_key_dict)).response
        return self._screen(checkpoint, response, checkpoint.route.reply)

    async def async_post_call_streaming_iterator_hook(
        self, user_api_key_dict: Any, response: AsyncIterable[object], request_data: object
    ) -> AsyncGenerator[object, None]:
        screen = ChunkScreen(self._policy, _path(user_api_key_dict))
        async with aclosing(screen.safe(aiter(response))) as chunks:
            async for chunk in chunks:
                yield chunk
        self._enforce(screen.rejection)

    async def async_post_call_failure_hook(
        self,
        request_data: dict[str, Any],
        original_exception: Any,
        user_api_key_dict: Any,
        traceback_str: str | None = None,
    ) -> None:
        """Edits the error in place, since most routes ignore one that this hook returns."""
        error = original_exception
        if isinstance(error, GuardrailRaisedException):
            return
        if not self._applies(request_data, GuardrailEventHooks.post_call):
            return
        said = {name: value for name in _ERROR_DETAILS if (value := getattr(error, name, None))}
        said["message"] = getattr(error, "message", None) or str(error)
        checkpoint = self._policy.checkpoints(_path(user_api_key_dict)).response
        try:
            masked = self._screen(checkpoint, {"error": said}, ERROR_REPLY)["error"]
        except GuardrailRaisedException as refusal:
            masked = dict.fromkeys(said) | dict.fromkeys(["message", "detail"], refusal.message)
        if masked is not said:
            vars(error).update(masked)
            error.args = (masked["message"],)

    async def apply_guardrail(
        self,
        inputs: Mapping[str, Any],
        request_data: object,
        input_type: Literal["request", "response"],
        logging_obj: object = None,
    ) -> Mapping[str, Any]:
        """Screens text that LiteLLM has extracted, as for its `apply_guardrail` endpoint."""
        request, response, _ = self._policy.checkpoints(CHAT)

        def screened(messages: list[Any]) -> list[Any]:
            if input_type == "request":
                body = self._screen(request, {"messages": messages}, request.route.request)
                return list(body["messages"])
            choices = [{"message": message} for message in messages]
            body = self._screen(response, {"choices": choices}, response.route.reply)
            return [choice["message"] for choice in body["choices"]]

        masked = dict(inputs)
        if texts := inputs.get("texts"):
            messages = screened([{"content": text} for text in texts])
            masked["texts"] = [message["content"] for message in messages]
        if calls := inputs.get("tool_calls"):
            masked["tool_calls"] = screened([{"tool_calls": calls}])[0]["tool_calls"]
        if input_type == "request":
            body = {
                "messages": inputs.get("structured_messages") or [],
                "tools": inputs.get("tools"),
            }
            if (new := self._screen(request, body, request.route.request)) is not body:
                masked |= {"structured_messages": new["messages"], "tools": new["tools"]}
        return masked

    def _applies(self, data: dict[str, Any], hook: GuardrailEventHooks) -> bool:
        """Where the proxy does not decide it for us."""
        from litellm.proxy import proxy_server, utils

        data = utils.check_and_merge_model_level_guardrails(data, proxy_server.llm_router)
        return bool(self.should_run_guardrail(data, hook))

    def _screen(self, checkpoint: Checkpoint, payload: Any, shape: Shape) -> Any:
        """`payload` itself, or a masked copy of the same class. A rejection is raised."""
        if not checkpoint.rules:
            return payload
        body = as_json(_without_notes(payload) if isinstance(payload, Mapping) else payload)
        if (verdict := checkpoint.inspect(body, shape, rewrites=True)) is None:
            return payload
        self._enforce(verdict.rejection)
        return with_changes(payload, body, verdict.body)

    def _enforce(self, rejection: Rejection | None) -> None:
        if rejection is None:
            return
        status = rejection.status
        # Clients retry the gateway's own 502, and here no header can tell them not to.
        if status == 502 and all(rule.status != 502 for rule in self._policy.config.rules):
            status = 400
        raise GuardrailRaisedException(
            guardrail_name=self.guardrail_name,
            message=rejection.message,
            should_wrap_with_default_message=False,
            status_code=status,
            blocked_content=rejection.code != "plugin_error",
        )


async def _find_count_screens(model: str, caller: Any) -> list[Screen]:
    data = await _describe_count(model, caller)
    return [
        partial(guardrail._screen, guardrail._policy.checkpoints(_path(caller)).request)
        for guardrail in _guardrails()
        if guardrail._applies(data, GuardrailEventHooks.pre_call)
    ]


async def _screen_count_error(model: str, caller: Any, error: Exception) -> None:
    data = await _describe_count(model, caller)
    for guardrail in _guardrails():
        await guardrail.async_post_call_failure_hook(data, error, caller)


async def _describe_count(model: str, caller: Any) -> dict[str, Any]:
    """As much of a request as LiteLLM needs to tell which guardrails apply to it."""
    from litellm.proxy.litellm_pre_call_utils import move_guardrails_to_metadata

    data = {"model": model, "metadata": {"user_api_key_team_id": getattr(caller, "team_id", None)}}
    if caller is not None:
        await move_guardrails_to_metadata(data, "metadata", caller)
    return data


def _guardrails() -> list[Guardrail]:
    return [callback for callback in litellm.callbacks if isinstance(callback, Guardrail)]


def _path(caller: Any) -> str:
    return getattr(caller, "request_route", None) or CHAT


def _stamped_path(data: Mapping[str, Any]) -> str:
    """The path that the proxy noted in a call to a deployment. Empty outside the proxy."""
    notes = (data.get(name) for name in ("litellm_metadata", "metadata"))
    paths = (note.get(_ROUTE_STAMP) for note in notes if isinstance(note, dict))
    return next(filter(None, paths), "")


def _file_names(data: Mapping[str, Any]) -> list[object]:
    """Those of the audio and the images that came in a form."""
    values = (
        each for value in data.values() for each in (value if type(value) is list else [value])
    )
    return [getattr(value, "name", None) for value in values if isinstance(value, IOBase)]


def _without_notes(payload: Mapping[str, Any]) -> dict[str, Any]:
    """Where the proxy keeps its notes in `litellm_metadata`, `metadata` goes to the provider."""
    notes = payload.get("litellm_metadata")
    is_clients = isinstance(notes, dict) and _ROUTE_STAMP in notes
    return _without(payload, *(_PROXY_KEYS.keys() - {"metadata"} if is_clients else _PROXY_KEYS))


def _without(members: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in members.items() if name not in names}
