"""The guardrail in a real LiteLLM proxy, in front of a scripted upstream on loopback."""

import asyncio
import base64

import pytest
from litellm_proxy import (
    CHAT,
    COUNTS,
    MESSAGES,
    NOISE,
    RESPONSES,
    STREAMS,
    WORDS,
    anthropic_events,
    batch,
    calls,
    chat,
    completion,
    guardrail,
    sent,
    streamed,
    transcribe,
    upload,
)

from wordgate.gateway import Policy
from wordgate.integrations.litellm_streams import ChunkScreen

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pydantic")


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


@pytest.mark.parametrize("path", COUNTS)
def test_a_token_count_is_screened(proxy, upstream, path):
    upstream.reply({"input_tokens": 7, "totalTokens": 7})
    reply = proxy.post(path, json=COUNTS[path]("a badword"))
    assert (reply.status_code, calls(upstream)) == (400, [])
    assert "request blocked by content policy" in reply.text
    if "gem" not in path:  # to call Gemini, LiteLLM needs Google's SDK
        assert proxy.post(path, json=COUNTS[path]("a bad day")).status_code == 200
        assert b"a bad day" in sent(upstream)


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
    from litellm.proxy.guardrails.init_guardrails import init_guardrails_v2

    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.yaml").write_text("plugins: [{name: word-filter, stage: before_request}]")
    with pytest.raises(RuntimeError, match=cause):
        init_guardrails_v2([guardrail("mistaken", **params)], config_file_path="config.yaml")
