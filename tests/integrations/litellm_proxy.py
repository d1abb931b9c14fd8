"""A real LiteLLM proxy with the guardrail, and scripts for its upstream on loopback."""

import json
import os
import random
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

if find_spec("litellm") is None:
    pytest.skip("LiteLLM is not installed", allow_module_level=True)

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or importing it fetches a price list

from fastapi.testclient import TestClient
from litellm.proxy.proxy_server import app

KEY = "sk-" + "test" * 10
CHAT, MESSAGES, RESPONSES = "/v1/chat/completions", "/v1/messages", "/v1/responses"
# All but the first occur in the protocol, or in what the proxy adds, and must not be screened.
WORDS = ["badword", "assist", "testclient", "litellm_", "gpt"]
RULES = [
    {
        "id": "codenames",
        "name": "keyword-filter",
        "stage": ["before_request", "after_request"],
        "mode": "mask",
        "replacement": "[X]",
        "config": {"words": ["falcon"]},
    },
    {
        "id": "manners",
        "name": "word-filter",
        "stage": "before_request",
        "roles": ["user"],
        "turns": "last",
        "config": {"blocked_words": ["heck"]},
    },
    {
        "name": "word-filter",
        "stage": ["before_request", "after_request"],
        "message": "Please rephrase.",
        "status": 422,
        "config": {"blocked_words": ["darn"]},
    },
]


def guardrail(name, **params):
    dotted = "wordgate.integrations.litellm.Guardrail"
    defaults = {"guardrail": dotted, "mode": ["pre_call", "post_call"], "default_on": True}
    return {"guardrail_name": name, "litellm_params": defaults | params}


@contextmanager
def running_proxy(upstream, folder):
    plugins = [
        {"name": "word-filter", "stage": stage, "config": {"blocked_words": WORDS}}
        for stage in ("before_request", "after_request")
    ]
    plugins += RULES
    (folder / "gateway.yaml").write_text(json.dumps({"plugins": plugins}))
    local = {"api_base": upstream.url, "api_key": "unused"}
    models = {
        "m": "openai/gpt-4o",
        "claude": "anthropic/claude-sonnet-4-5",
        "ear": "openai/gpt-4o-transcribe",
        "painter": "openai/gpt-image-1",
        "ranker": "cohere/rerank-v3.5",
        "gem": "gemini/gemini-2.5-pro",
    }
    config = {
        "model_list": [
            {"model_name": name, "litellm_params": {"model": model, **local}}
            for name, model in models.items()
        ],
        "guardrails": [guardrail("wordgate", policy=str(folder / "gateway.yaml"))],
        "router_settings": {"num_retries": 0, "disable_cooldowns": True},
        "files_settings": [{"custom_llm_provider": "openai", **local}],
        "general_settings": {"master_key": KEY},
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    with pytest.MonkeyPatch.context() as patch:
        # Where LiteLLM ignores a model's own address, it must still stay on loopback.
        for provider in ("OPENAI", "ANTHROPIC", "GEMINI", "COHERE"):
            patch.setenv(f"{provider}_API_BASE", upstream.url)
        patch.setenv("CONFIG_FILE_PATH", str(folder / "config.yaml"))
        with TestClient(app, headers={"authorization": f"Bearer {KEY}"}) as client:
            yield client


def calls(upstream):
    """LiteLLM also asks for the list of models, at a time of its own."""
    return [call for call in upstream.calls if not call[0].endswith("/models")]


def chat(text="hello", **fields):
    return {"model": "m", "messages": [{"role": "user", "content": text}], **fields}


def completion(**message):
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": "stop"}
    return {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}


def sse(events):
    return [
        f"event: {event.get('type', 'message')}\ndata: {json.dumps(event)}\n\n".encode()
        for event in events
    ]


def chat_events(deltas):
    choices = [{"delta": delta} for delta in deltas] + [{"delta": {}, "finish_reason": "stop"}]
    envelope = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return [{**envelope, "choices": [{"index": 0, **choice}]} for choice in choices]


def tool_events(pieces):
    deltas = [{"id": "1", "type": "function", "function": {"name": "f", "arguments": '{"a":"'}}]
    deltas += [{"function": {"arguments": piece}} for piece in [*pieces, '"}']]
    return chat_events({"tool_calls": [{"index": 0, **call}]} for call in deltas)


def anthropic_events(pieces):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "1", "type": "message", "role": "assistant", "content": [], "model": "m"}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *(
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": p}}
            for p in pieces
        ),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses_events(pieces):
    response = {"id": "resp_1", "object": "response", "created_at": 1, "model": "m", "output": []}
    place = {"item_id": "msg_1", "output_index": 0, "content_index": 0}
    part = {"type": "output_text", "text": "".join(pieces), "annotations": []}
    output = [{"type": "message", "id": "msg_1", "role": "assistant", "content": [part]}]
    return [
        {"type": "response.created", "response": response},
        *({"type": "response.output_text.delta", "delta": piece, **place} for piece in pieces),
        {"type": "response.output_text.done", "text": part["text"], **place},
        {
            "type": "response.completed",
            "response": response | {"status": "completed", "output": output},
        },
    ]


def text_events(field):
    return lambda pieces: chat_events({field: piece} for piece in pieces)


STREAMS = {
    "content": (CHAT, chat(), text_events("content")),
    "reasoning": (CHAT, chat(), text_events("reasoning_content")),
    "tool call": (CHAT, chat(), tool_events),
    "responses": (RESPONSES, {"model": "m", "input": "hello"}, responses_events),
    "messages": (MESSAGES, chat(model="claude", max_tokens=9), anthropic_events),
    "chat from anthropic": (CHAT, chat(model="claude"), anthropic_events),
}


def streamed(proxy, upstream, kind, text):
    """What the client got of a text that was sent one character at a time, and the raw reply."""
    path, body, events = STREAMS[kind]
    upstream.stream(sse(events(text)))
    raw = proxy.post(path, json={**body, "stream": True}).text
    pieces = []

    def collect(members):
        fields = ("content", "reasoning_content", "arguments", "text", "delta")
        values = [members.get(key) for key in fields]
        pieces.extend(v for v in values if isinstance(v, str) and (len(v) == 1 or v == "[X]"))
        return members

    for line in raw.splitlines():
        if line.startswith("data: {"):
            json.loads(line.removeprefix("data: "), object_hook=collect)
    return "".join(pieces), raw


COUNTS = {
    "/v1/messages/count_tokens": lambda text: chat(text, model="claude"),
    "/v1/responses/input_tokens": lambda text: {"model": "m", "input": "a", "instructions": text},
    "/utils/token_counter?call_endpoint=true": lambda text: chat(text, model="claude"),
    "/v1beta/models/gem:countTokens": lambda text: {"contents": [{"parts": [{"text": text}]}]},
}
NOISE = b"\x89PNG\r\n\x1a\n\0" + random.Random(1).randbytes(100_000) + b"badword"
FILE = {"id": "file-1", "object": "file", "bytes": 1, "created_at": 1, "filename": "a"}
FILE |= {"purpose": "batch", "status": "uploaded"}


def sent(upstream):
    [(_, _, body)] = calls(upstream)
    return body


def transcribe(proxy, **fields):
    form = {"model": "ear", **fields}
    return proxy.post("/v1/audio/transcriptions", data=form, files={"file": ("a.wav", NOISE)})


def upload(proxy, upstream, content, purpose="user_data"):
    upstream.reply(FILE)
    name = "a.jsonl" if purpose == "batch" else "a.txt"
    return proxy.post("/v1/files", data={"purpose": purpose}, files={"file": (name, content)})


def batch(*texts):
    messages = [[{"role": "assistant", "content": text}] for text in texts]
    return "\n".join(
        json.dumps(
            {"custom_id": f"{n}", "method": "POST", "url": CHAT, "body": chat(messages=each)}
        )
        for n, each in enumerate(messages)
    )
