"""The guardrail in a real LiteLLM proxy, in front of a scripted upstream on loopback."""

import asyncio
import base64
import json
import os
import random
import re
from importlib.util import find_spec

import pytest

if find_spec("litellm") is None:
    pytest.skip("LiteLLM is not installed", allow_module_level=True)

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or importing it fetches a price list

from fastapi.testclient import TestClient
from gateway.servers import Upstream
from litellm.proxy.guardrails.init_guardrails import init_guardrails_v2
from litellm.proxy.proxy_server import app

from wordgate.gateway import Policy
from wordgate.integrations.litellm_streams import ChunkScreen

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pydantic")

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


@pytest.fixture(scope="module")
def upstream():
    with Upstream() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def proxy(upstream, tmp_path_factory):
    folder = tmp_path_factory.mktemp("litellm")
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


def test_a_clean_call_passes(proxy, upstream):
    upstream.reply(completion(content="a bad day"))
    reply = proxy.post(CHAT, json=chat())
    assert reply.json()["choices"][0]["message"]["content"] == "a bad day"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (CHAT, chat("a BADWORD")),
        (CHAT, chat("a badword", stream=True)),
        (CHAT, chat(tools=[{"type": "function", "function": {"name": "badword"}}])),
        (
            CHAT,
            chat(messages=[{"role": "tool", "tool_call_id": "1", "content": '"b\\u0061dword"'}]),
        ),
        (CHAT, chat(litellm_system_prompt="badword")),
        ("/v1/completions", {"model": "m", "prompt": "badword"}),
        ("/v1/embeddings", {"model": "m", "input": ["fine", "badword"]}),
        ("/v1/embeddings", {"model": "m", "input": [1, 2, 3]}),
        ("/v1/images/generations", {"model": "m", "prompt": "badword"}),
        (RESPONSES, {"model": "m", "input": "badword"}),
        (MESSAGES, chat(model="claude", max_tokens=9, system="badword")),
    ],
)
def test_a_blocked_prompt_reaches_no_model(proxy, upstream, path, body):
    upstream.reply({})
    reply = proxy.post(path, json=body)
    assert (reply.status_code, calls(upstream)) == (400, [])
    assert "request blocked by content policy" in reply.text
    assert "badword" not in reply.text.lower()


@pytest.mark.parametrize(
    "message",
    [
        {"content": "a badword"},
        {"content": "fine", "reasoning_content": "a badword"},
        {"tool_calls": [{"id": "1", "function": {"name": "f", "arguments": '"b\\u0061dword"'}}]},
    ],
)
def test_a_blocked_reply_is_withheld(proxy, upstream, message):
    upstream.reply(completion(**message))
    reply = proxy.post(CHAT, json=chat())
    assert (reply.status_code, len(calls(upstream))) == (400, 1)
    assert "response blocked by content policy" in reply.text
    assert "dword" not in reply.text


@pytest.mark.parametrize("kind", STREAMS)
def test_a_clean_stream_arrives_whole(proxy, upstream, kind):
    text, raw = streamed(proxy, upstream, kind, "one bad day, badwor")
    assert text == "one bad day, badwor"
    assert "content policy" not in raw


@pytest.mark.parametrize("kind", STREAMS)
def test_no_letter_of_a_blocked_word_is_streamed(proxy, upstream, kind):
    text, raw = streamed(proxy, upstream, kind, "this is badword and more")
    assert text == "this is "
    assert "response blocked by content policy" in raw
    assert "badword" not in raw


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


@pytest.mark.parametrize("path", COUNTS)
def test_a_token_count_is_screened(proxy, upstream, path):
    upstream.reply({"input_tokens": 7, "totalTokens": 7})
    reply = proxy.post(path, json=COUNTS[path]("a badword"))
    assert (reply.status_code, calls(upstream)) == (400, [])
    assert "request blocked by content policy" in reply.text
    if "gem" not in path:  # to call Gemini, LiteLLM needs Google's SDK
        assert proxy.post(path, json=COUNTS[path]("a bad day")).status_code == 200
        assert b"a bad day" in sent(upstream)


def transcribe(proxy, **fields):
    form = {"model": "ear", **fields}
    return proxy.post("/v1/audio/transcriptions", data=form, files={"file": ("a.wav", NOISE)})


@pytest.mark.parametrize("fields", [{}, {"stream": "true"}])
def test_a_transcription_is_screened(proxy, upstream, fields):
    upstream.reply({"text": "a bad day"})
    assert "a bad day" in transcribe(proxy, **fields).text
    assert NOISE in sent(upstream)
    upstream.reply({"text": "a badword"})
    assert transcribe(proxy, prompt="badword").status_code == 400
    assert calls(upstream) == []
    reply = transcribe(proxy, **fields)
    assert reply.status_code == 400
    assert "response blocked by content policy" in reply.text


def test_a_reranking_is_screened(proxy, upstream):
    for text, status in [("fine", 200), ("badword", 400)]:
        result = {"index": 0, "relevance_score": 1, "document": {"text": text}}
        upstream.reply({"id": "1", "results": [result]})
        reply = proxy.post("/v1/rerank", json={"model": "ranker", "query": "a", "documents": ["b"]})
        assert reply.status_code == status


def test_media_and_signatures_pass(proxy, upstream):
    data = base64.b64encode(NOISE).decode()
    assert "gpt" in data.lower()
    upstream.reply({"created": 1, "data": [{"b64_json": data}]})
    form = {"model": "painter", "prompt": "a hat"}
    reply = proxy.post("/v1/images/edits", data=form, files={"image": ("a.png", NOISE)})
    assert reply.status_code == 200
    assert NOISE in sent(upstream)

    blocks = [
        {"type": "redacted_thinking", "data": data},
        {"type": "thinking", "thinking": "hm", "signature": data},
        {"type": "text", "text": "fine"},
    ]
    upstream.reply(
        anthropic_events([])[0]["message"] | {"content": blocks, "stop_reason": "end_turn"}
    )
    body = chat(model="claude")
    answer = proxy.post(CHAT, json=body).json()["choices"][0]["message"]
    body["messages"] += [answer, {"role": "user", "content": "more"}]
    assert proxy.post(CHAT, json=body).status_code == 200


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


def test_an_upload_is_screened(proxy, upstream):
    assert upload(proxy, upstream, NOISE).status_code == 200
    assert NOISE in sent(upstream)
    assert (upload(proxy, upstream, "a badword").status_code, calls(upstream)) == (400, [])
    assert upload(proxy, upstream, batch("a bad day", "a badword"), "batch").status_code == 200
    assert b"a bad day" in sent(upstream)
    assert b"badword" not in sent(upstream)


def test_a_download_is_refused(proxy, upstream):
    upstream.reply({})
    reply = proxy.get("/v1/files/file-1/content")
    assert (reply.status_code, calls(upstream)) == (400, [])
    assert "not inspectable" in reply.text


FAILING = {kind: STREAMS[kind][:2] for kind in ("content", "responses", "messages")}
FAILING["images"] = ("/v1/images/generations", {"model": "painter", "prompt": "a hat"})
FAILING["count"] = ("/v1/messages/count_tokens", chat(model="claude"))


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("kind", FAILING)
def test_an_upstreams_error_is_screened(proxy, upstream, kind, stream):
    path, body = FAILING[kind]
    for text in ("a bad day", "a badword"):
        error = {"message": text, "type": "invalid_request_error", "param": text}
        upstream.reply({"type": "error", "error": error}, 400)
        reply = proxy.post(path, json={**body, "stream": stream})
        assert reply.status_code == 400
        assert "badword" not in reply.text
        assert ("a bad day" if text == "a bad day" else "blocked by content policy") in reply.text


PROMPTS = {
    CHAT: lambda text: chat([{"type": "text", "text": part} for part in (text[:5], text[5:])]),
    MESSAGES: lambda text: chat(model="claude", max_tokens=9, system=text),
    RESPONSES: lambda text: {"model": "m", "input": text},
    "/v1/completions": lambda text: {"model": "m", "prompt": text},
    "/v1/embeddings": lambda text: {"model": "m", "input": [text]},
    "/v1/images/generations": lambda text: {"model": "painter", "prompt": text},
} | {path: body for path, body in COUNTS.items() if "gem" not in path}


@pytest.mark.parametrize("path", PROMPTS)
def test_a_request_is_masked(proxy, upstream, path):
    upstream.reply(completion(content="fine") | {"input_tokens": 7})
    proxy.post(path, json=PROMPTS[path]("a Falcon flies"))
    assert b"a [X]" in sent(upstream)
    assert not re.search(rb"Fal|con\b", sent(upstream))


def test_a_batch_is_masked_and_another_file_refused(proxy, upstream):
    assert upload(proxy, upstream, batch("a Falcon flies"), "batch").status_code == 200
    assert b"a [X] flies" in sent(upstream)
    assert (upload(proxy, upstream, "a Falcon flies").status_code, calls(upstream)) == (400, [])


def test_a_reply_is_masked(proxy, upstream):
    text = "a Falcon flies"
    call = {"id": "1", "function": {"name": "f", "arguments": '{"a": "F\\u0061lcon"}'}}
    body = completion(content=text, tool_calls=[call])
    tokens = [{"token": t, "logprob": 0, "top_logprobs": []} for t in ("a Fal", "con flies")]
    body["choices"][0]["logprobs"] = {"content": tokens}
    upstream.reply(body)
    reply = proxy.post(CHAT, json=chat())
    message = reply.json()["choices"][0]["message"]
    assert message["content"] == "a [X] flies"
    assert json.loads(message["tool_calls"][0]["function"]["arguments"]) == {"a": "[X]"}
    assert "Fal" not in reply.text

    body = anthropic_events([])[0]["message"] | {"content": [{"type": "text", "text": text}]}
    upstream.reply(body | {"stop_reason": "end_turn"})
    reply = proxy.post(MESSAGES, json=chat(model="claude", max_tokens=9))
    assert reply.json()["content"][0]["text"] == "a [X] flies"

    upstream.reply(responses_events([text])[-1]["response"])
    reply = proxy.post(RESPONSES, json={"model": "m", "input": "hello"})
    assert reply.json()["output"][0]["content"][0]["text"] == "a [X] flies"

    upstream.reply({"text": text})
    assert transcribe(proxy).json()["text"] == "a [X] flies"
    upstream.reply({"error": {"message": text}}, 400)
    assert "a [X] flies" in proxy.post(CHAT, json=chat()).json()["error"]["message"]


@pytest.mark.parametrize("stream", [False, True])
def test_signed_thinking_is_refused_and_not_masked(proxy, upstream, stream):
    block = {"type": "thinking", "thinking": "a Falcon flies", "signature": "c2ln"}
    events = anthropic_events(["x", "y"])
    events[1]["content_block"] = block | {"thinking": "", "signature": ""}
    events[2]["delta"] = {"type": "thinking_delta", "thinking": block["thinking"]}
    events[3]["delta"] = {"type": "signature_delta", "signature": block["signature"]}
    if stream:
        upstream.stream(sse(events))
    else:
        upstream.reply(events[0]["message"] | {"content": [block], "stop_reason": "end_turn"})
    reply = proxy.post(CHAT, json=chat(model="claude", stream=stream))
    assert "response blocked by content policy" in reply.text
    assert "Falcon" not in reply.text


@pytest.mark.parametrize("kind", STREAMS)
def test_a_stream_is_masked(proxy, upstream, kind):
    text, raw = streamed(proxy, upstream, kind, "a Falcon, falconry and F-a-l-c-o-n")
    assert text == "a [X], falconry and [X]"
    assert "content policy" not in raw
    assert "Falcon" not in raw
    assert raw.count(text) == (2 if kind == "responses" else 0)


@pytest.mark.parametrize("path", [CHAT, MESSAGES, RESPONSES, "/v1/messages/count_tokens"])
def test_a_rule_applies_to_its_roles_and_turns(proxy, upstream, path, caplog):
    caplog.set_level("INFO", "wordgate")

    def is_refused(*texts):
        upstream.reply(completion(content="fine"))
        roles = ["user", "assistant"] * 2
        messages = [
            {"role": role, "content": text} for role, text in zip(roles, texts, strict=False)
        ]
        if path == RESPONSES:
            body = {"model": "m", "input": messages, "instructions": "never say heck"}
        else:
            body = chat(model="claude", max_tokens=9, messages=messages, system="never say heck")
        if path == CHAT:
            body["messages"].insert(0, {"role": "system", "content": body.pop("system")})
        return "content policy" in proxy.post(path, json=body).text and not calls(upstream)

    assert is_refused("fine", "fine", "heck")
    assert "manners: blocked request" in caplog.messages
    assert not is_refused("heck", "heck", "fine")


def test_a_rule_sets_its_message_and_status(proxy, upstream):
    upstream.reply(completion(content="darn"))
    for text in ("darn", "fine"):
        reply = proxy.post(CHAT, json=chat(text))
        assert (reply.status_code, reply.json()["error"]["message"]) == (422, "Please rephrase.")
    assert "Please rephrase." in streamed(proxy, upstream, "content", "oh darn")[1]


def test_silence_frees_a_chunk_of_no_known_protocol():
    async def receive():
        arrived = asyncio.Event()

        async def chunks():
            yield {"note": "so bad"}
            await arrived.wait()
            yield {"note": "word"}

        rule = {"name": "word-filter", "stage": "after_request", "config": {"blocked_words": WORDS}}
        screen, received = ChunkScreen(Policy.from_dict({"plugins": [rule]}), "/feed"), []
        async for chunk in screen.safe(chunks()):
            received.append(chunk)
            arrived.set()
        return received, screen.rejection.code

    outcome = asyncio.run(asyncio.wait_for(receive(), 30))
    assert outcome == ([{"note": "so bad"}], "response_rejected")


def test_the_endpoint_for_trying_a_guardrail(proxy):
    def status(text):
        body = {"guardrail_name": "wordgate", "text": text}
        return proxy.post("/guardrails/apply_guardrail", json=body).status_code

    assert (status("fine"), status("badword")) == (200, 400)
    body = {"guardrail_name": "wordgate", "text": "a Falcon"}
    assert proxy.post("/guardrails/apply_guardrail", json=body).json()["response_text"] == "a [X]"


def test_a_websocket_is_refused(proxy, upstream):
    upstream.reply({})
    with proxy.websocket_connect("/v1/realtime?model=m") as socket:
        assert "not inspectable" in socket.receive_text()
    assert calls(upstream) == []


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({}, "policy"),
        ({"policy": "absent.yaml"}, "absent.yaml"),
        ({"policy": "empty.yaml", "mode": "during_call"}, "during_call"),
    ],
)
def test_a_mistake_stops_the_proxy_from_starting(tmp_path, monkeypatch, params, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.yaml").write_text("plugins: [{name: word-filter, stage: before_request}]")
    with pytest.raises(RuntimeError, match=cause):
        init_guardrails_v2([guardrail("mistaken", **params)], config_file_path="config.yaml")
