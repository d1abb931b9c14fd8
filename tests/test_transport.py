"""GuardTransport and AsyncGuardTransport, under the official SDKs and both HTTP libraries."""

import asyncio
import gzip
import json
import logging
import os
import threading
import zlib

import anthropic
import httpx
import httpx2
import ollama
import openai
import pytest
from gateway.servers import DIE, HANG, Upstream, wait_until
from gateway.support import (
    AFTER,
    BEFORE,
    CHAT,
    break_guards,
    chat_text,
    completion,
    entry,
    event,
    message_of,
    message_text,
    parts,
    policy_of,
    prompt,
)
from google import genai

from wordgate import Policy
from wordgate.transport import AsyncGuardTransport, GuardTransport

BLOCK = policy_of("secret")
MONITOR = policy_of("secret", mode="monitor", max_request_bytes=100)
MASK = Policy.from_dict(
    {"plugins": [entry(["secret"], [BEFORE, AFTER], mode="mask", replacement="[X]")]}
)


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def upstream():
    with Upstream() as server:
        yield server
        server.shutdown()


@pytest.fixture(params=["sync", "async"])
def side(request):
    side = Side(request.param == "async")
    yield side
    for close in side.closers:
        side.run(close())
    side.run(side.loop.shutdown_asyncgens())
    side.loop.close()


class Side:
    """Lets one test drive a sync client or an async one."""

    def __init__(self, is_async):
        self.is_async = is_async
        self.loop = asyncio.new_event_loop()
        self.closers = []

    def run(self, value):
        return self.loop.run_until_complete(value) if hasattr(value, "__await__") else value

    def each(self, stream):
        stream = self.run(stream)
        if not self.is_async:
            yield from stream
            return
        items = aiter(stream)
        while (item := self.run(anext(items, None))) is not None:
            yield item

    def guard(self, policy, inner=None):
        return (AsyncGuardTransport if self.is_async else GuardTransport)(policy, inner)

    def pick(self, module, name):
        return getattr(module, "Async" * self.is_async + name)

    def client(self, library, policy, inner=None, **options):
        client = self.pick(library, "Client")(transport=self.guard(policy, inner), **options)
        self.closers.append(client.aclose if self.is_async else client.close)
        return client

    def open(self, client, url):
        response = self.run(client.send(client.build_request("GET", url), stream=True))
        if self.is_async:
            return self.each(response.aiter_bytes()), response.aclose
        return response.iter_bytes(), response.close

    def body(self, chunks):
        async def later():
            for chunk in chunks:
                yield chunk

        return later() if self.is_async else iter(chunks)


class OpenAI:
    error, label = openai.APIError, "text/event-stream"
    reply, events = staticmethod(completion), staticmethod(chat_text)

    def __init__(self, side, policy, url):
        options = {"base_url": url + "/v1", "http_client": side.client(httpx2, policy)}
        self.client = side.pick(openai, "OpenAI")(api_key="key", **options)

    def ask(self, text, stream=False):
        return self.client.chat.completions.create(**prompt(text), stream=stream)

    def text(self, reply):
        choice = reply.choices[0]
        return (getattr(choice, "delta", None) or choice.message).content or ""


class Anthropic:
    error, label = anthropic.APIError, "text/event-stream"
    events = staticmethod(message_text)

    def __init__(self, side, policy, url):
        options = {"base_url": url, "http_client": side.client(httpx2, policy)}
        self.client = side.pick(anthropic, "Anthropic")(api_key="key", **options)

    def ask(self, text, stream=False):
        return self.client.messages.create(**prompt(text), max_tokens=9, stream=stream)

    def reply(self, text):
        return message_of(*parts(text))

    def text(self, reply):
        if reply.type == "message":
            return reply.content[0].text
        return reply.delta.text if reply.type == "content_block_delta" else ""


class Gemini:
    error, label = genai.errors.APIError, "text/event-stream"

    def __init__(self, side, policy, url):
        key = "httpx_async_client" if side.is_async else "httpx_client"
        options = {"base_url": url, key: side.client(httpx, policy)}
        self.client = genai.Client(vertexai=False, api_key="key", http_options=options)
        self.models = (self.client.aio if side.is_async else self.client).models

    def ask(self, text, stream=False):
        generate = self.models.generate_content_stream if stream else self.models.generate_content
        return generate(model="m", contents=text)

    def reply(self, text):
        return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}]}

    def events(self, pieces):
        return [event(self.reply(piece)) for piece in pieces]

    def text(self, reply):
        return reply.text or ""


class Ollama:
    error, label = ollama.ResponseError, "application/x-ndjson"

    def __init__(self, side, policy, url):
        self.client = side.pick(ollama, "Client")(url, transport=side.guard(policy))
        side.closers.append(self.client.close)

    def ask(self, text, stream=False):
        return self.client.chat(**prompt(text), stream=stream)

    def reply(self, text):
        return {"model": "m", "message": {"role": "assistant", "content": text}, "done": False}

    def events(self, pieces):
        return [json.dumps(self.reply(piece)).encode() + b"\n" for piece in pieces]

    def text(self, reply):
        return reply.message.content


each_sdk = pytest.mark.parametrize("sdk", [OpenAI, Anthropic, Gemini, Ollama])
each_library = pytest.mark.parametrize("library", [httpx2, httpx], ids=["httpx2", "httpx"])


@each_sdk
def test_whole_bodies_are_blocked_once_and_clean_ones_pass(sdk, side, upstream):
    api = sdk(side, BLOCK, upstream.url)
    upstream.reply(api.reply("a section"))
    with pytest.raises(api.error, match="request blocked by content policy"):
        side.run(api.ask("a secret"))
    assert not upstream.calls
    assert api.text(side.run(api.ask("hello"))) == "a section"
    upstream.reply(api.reply("a secret"))
    with pytest.raises(api.error, match="response blocked by content policy"):
        side.run(api.ask("hello"))
    assert len(upstream.calls) == 1


@each_sdk
def test_a_stream_flows_until_a_match_and_then_the_upstream_is_dropped(sdk, side, upstream):
    api = sdk(side, BLOCK, upstream.url)
    events, go_on = api.events(["a ", "sec", "ret", "!"]), threading.Event()
    held = next(number for number, each in enumerate(events) if b'"sec"' in each)
    upstream.stream([*events[:held], go_on, *events[held : held + 3], HANG], label=api.label)
    texts = filter(None, map(api.text, side.each(api.ask("hello", stream=True))))
    assert next(texts) == "a "
    go_on.set()
    with pytest.raises(api.error, match="response blocked by content policy"):
        next(texts)
    assert upstream.abandoned.wait(10)


@each_sdk
def test_whole_bodies_are_masked(sdk, side, upstream):
    api = sdk(side, MASK, upstream.url)
    upstream.reply(api.reply("your secret!"))
    assert api.text(side.run(api.ask("my secret?"))) == "your [X]!"
    ((_, _, sent),) = upstream.calls
    assert '"my [X]?"' in json.dumps(json.loads(sent))


@each_sdk
def test_streams_are_masked(sdk, side, upstream):
    api = sdk(side, MASK, upstream.url)
    upstream.stream(api.events(["a s", "ec", "ret sec", "tion"]), label=api.label)
    assert "".join(map(api.text, side.each(api.ask("hello", stream=True)))) == "a [X] section"


@each_library
def test_a_chunked_request_is_masked_after_a_redirect_too(library, side):
    def answer(request):
        seen.append((json.loads(request.content), request.headers["content-length"]))
        assert seen[-1] == (prompt("a [X]"), str(len(request.content)))
        assert "transfer-encoding" not in request.headers
        if request.url.host == "old.test":
            return library.Response(307, headers={"location": "http://new.test" + CHAT})
        data = gzip.compress(json.dumps(completion("the secret")).encode())
        return library.Response(200, headers={"content-encoding": "gzip"}, content=data)

    class Body:
        def __aiter__(self):
            return side.body(chunks)

    seen, body = [], json.dumps(prompt("a secret")).encode()
    chunks = [body[:-7], body[-7:]]
    client = side.client(library, MASK, library.MockTransport(answer), follow_redirects=True)
    content = Body() if side.is_async else chunks
    response = side.run(client.post("http://old.test" + CHAT, content=content))
    assert (len(seen), response.json()) == (2, completion("the [X]"))


def test_a_refused_request_is_not_retried_whatever_its_status(side, monkeypatch):
    policy = policy_of("secret")
    break_guards(monkeypatch, policy)
    sent = []
    inner = httpx2.MockTransport(lambda request: pytest.fail("it was sent"))

    async def note(request):
        sent.append(request)

    hooks = {"request": [note if side.is_async else sent.append]}
    http_client = side.client(httpx2, policy, inner, event_hooks=hooks)
    client = side.pick(openai, "OpenAI")(api_key="key", http_client=http_client)
    with pytest.raises(openai.InternalServerError):
        side.run(client.chat.completions.create(**prompt("hello")))
    assert len(sent) == 1


@each_library
def test_clean_traffic_is_unchanged(library, side, upstream):
    events = chat_text(["a sec", "tion"])
    upstream.stream([bytes([byte]) for byte in b"".join(events)], x_request_id="7")
    body = b'{ "messages" : [] }'
    client = side.client(library, BLOCK)
    response = side.run(client.post(upstream.url + CHAT + "?v=1", content=body))
    assert (response.content, response.headers["x-request-id"]) == (b"".join(events), "7")
    assert [(path, sent) for path, _, sent in upstream.calls] == [(CHAT + "?v=1", body)]


@each_library
@pytest.mark.parametrize("coding", ["gzip", "deflate"])
@pytest.mark.parametrize("is_sized", [False, True])
def test_compressed_replies_are_read(library, side, coding, is_sized):
    def ask(text, label):
        data = (gzip if coding == "gzip" else zlib).compress(text)
        headers = {"content-encoding": coding, "content-type": label}
        content = data if is_sized else side.body([data[:20], data[20:]])
        inner = library.MockTransport(
            lambda request: library.Response(200, headers=headers, content=content)
        )
        client = side.client(library, BLOCK, inner)
        return side.run(client.post("http://upstream.test" + CHAT, json=prompt("hello")))

    clean = json.dumps(completion("hello " * 9000)).encode()
    response = ask(clean, "application/json")
    assert response.content == clean
    assert "content-encoding" not in response.headers
    assert response.headers.get("content-length") in (None, str(len(clean)))
    assert ask(json.dumps(completion("a secret")).encode(), "application/json").status_code == 502
    blocked = ask(b"".join(chat_text(["a ", "sec", "ret"])), "text/event-stream").text
    assert "response_rejected" in blocked
    assert '"sec"' not in blocked


def test_uploads_are_read(side, upstream):
    files = OpenAI(side, BLOCK, upstream.url).client.files
    upstream.reply({"id": "file-1"})
    line = {"url": CHAT, "body": prompt(parts("sec", "ret"))}
    with pytest.raises(openai.BadRequestError):
        side.run(files.create(file=("a.jsonl", json.dumps(line).encode()), purpose="batch"))
    assert not upstream.calls
    image = b"\x89PNG\0secret" + bytes(range(256)) * 1000
    assert side.run(files.create(file=("a.png", image), purpose="vision")).id == "file-1"
    assert image in upstream.calls[0][2]


@each_library
def test_an_endless_upload_is_refused_at_the_limit(library, side):
    inner = library.MockTransport(lambda request: pytest.fail("it was sent"))
    client = side.client(library, policy_of("secret", max_request_bytes=1000), inner)
    endless = side.body(iter(lambda: b" " * 100, None))
    assert side.run(client.post("http://upstream.test", content=endless)).status_code == 413


@each_library
@pytest.mark.parametrize("padding", [0, 50])
def test_a_monitor_logs_and_changes_nothing(library, side, padding, caplog):
    def echo(request):
        return library.Response(200, content=request.content)

    chunks = [b'{"a":', *[b"    "] * padding, b'"secret"}']
    client = side.client(library, MONITOR, library.MockTransport(echo))
    with caplog.at_level(logging.INFO, "wordgate"):
        response = side.run(client.post("http://upstream.test", content=side.body(chunks)))
    assert response.content == b"".join(chunks)
    assert "would have blocked response" in caplog.text
    assert ("would have blocked request" in caplog.text) or padding


def test_a_blocked_text_reply_raises_and_is_not_retried(side, upstream):
    upstream.stream([b"a long text ", b"with a secret", HANG], label="text/plain")
    transcriptions = OpenAI(side, BLOCK, upstream.url).client.audio.transcriptions
    with pytest.raises(httpx2.StreamError, match="blocked by content policy"):
        side.run(transcriptions.create(file=b"\0", model="m", response_format="text"))
    assert len(upstream.calls) == 1


@each_library
def test_silence_frees_an_event_and_closing_drops_the_upstream(library, side, upstream):
    idle, go_on = event({"note": "it is"}), threading.Event()
    upstream.stream([idle, HANG])
    chunks, close = side.open(side.client(library, BLOCK), upstream.url + "/feed")
    assert next(chunks) == idle
    side.run(close())
    assert upstream.abandoned.wait(3)
    wait_until(lambda: not any(each.name == "wordgate" for each in threading.enumerate()), 3)
    assert not asyncio.all_tasks(side.loop)

    upstream.stream([idle, go_on, event({"note": "ecret"})])
    chunks, close = side.open(side.client(library, BLOCK), upstream.url + "/feed")
    assert next(chunks) == idle
    go_on.set()
    assert b"".join(chunks).startswith(b"event: error")


@each_library
@pytest.mark.parametrize("label", ["text/event-stream", "application/json"])
@pytest.mark.parametrize("start", [b"", b'data: {"note": "it is"}\n\n'])
def test_cancelling_drops_the_upstream(library, upstream, label, start):
    async def ask():
        async with library.AsyncClient(transport=AsyncGuardTransport(BLOCK)) as client:
            task = asyncio.create_task(client.get(upstream.url + "/feed"))
            await asyncio.to_thread(wait_until, lambda: upstream.calls)
            await asyncio.sleep(0.05)
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            assert await asyncio.to_thread(upstream.abandoned.wait, 3)
            assert len(asyncio.all_tasks()) == 1

    upstream.stream([start, HANG] if start else [HANG], label=label)
    asyncio.run(ask())


@each_library
@pytest.mark.parametrize("path", [CHAT, "/feed"])
def test_a_broken_stream_raises_and_what_was_held_is_dropped(library, side, upstream, path):
    upstream.stream([chat_text(["sec"])[1] if path == CHAT else event({"note": "sec"}), DIE])
    chunks, _ = side.open(side.client(library, BLOCK), upstream.url + path)
    with pytest.raises(library.RemoteProtocolError):
        next(chunks)


@each_library
def test_one_connection_serves_blocked_and_clean_replies_in_turn(library, side, upstream):
    inner = side.pick(library, "HTTPTransport")(limits=library.Limits(max_connections=1))
    client = side.client(library, BLOCK, inner, timeout=3)
    for text, status in [("a secret", 502), ("hello", 200)] * 2:
        upstream.reply(completion(text))
        assert side.run(client.post(upstream.url + CHAT, json=prompt("hi"))).status_code == status


@each_library
def test_queries_for_events_and_websockets_are_screened(library, side):
    inner = library.MockTransport(lambda request: pytest.fail("it was sent"))
    client = side.client(library, BLOCK, inner, base_url="http://upstream.test")
    events = client.get("/chat?q=a+secret", headers={"accept": "text/event-stream"})
    assert side.run(events).status_code == 400
    assert side.run(client.get("/v1/realtime", headers={"upgrade": "websocket"})).status_code == 400


@each_library
def test_the_environments_proxy_is_used(library, side, upstream, monkeypatch):
    upstream.reply({})
    with Upstream() as proxy:
        try:
            monkeypatch.setenv("HTTP_PROXY", proxy.url)
            side.run(side.client(library, BLOCK).get(upstream.url + "/a"))
            monkeypatch.setenv("NO_PROXY", "127.0.0.1")
            side.run(side.client(library, BLOCK).get(upstream.url + "/b"))
        finally:
            proxy.shutdown()
    assert [call[0] for call in proxy.calls] == [upstream.url + "/a"]
    assert upstream.calls[-1][0] == "/b"


def test_closing_the_client_closes_the_inner_transport(side):
    class Inner(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
        is_closed = False

        def close(self):
            self.is_closed = True

        async def aclose(self):
            self.close()

    side.client(httpx2, BLOCK, inner := Inner())
    side.run(side.closers.pop()())
    assert inner.is_closed


def test_wrong_arguments_are_named():
    with pytest.raises(TypeError, match="policy must be a Policy, not str"):
        GuardTransport("gateway.yaml")
    with pytest.raises(TypeError, match="like AsyncHTTPTransport, not HTTPTransport"):
        AsyncGuardTransport(BLOCK, httpx2.HTTPTransport())
