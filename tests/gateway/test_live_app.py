"""The middleware in a FastAPI app, where time passes and connections can break."""

import asyncio
import json
import threading
from contextlib import contextmanager

import httpx
import pytest
import uvicorn
from fastapi import FastAPI, WebSocket
from fastapi.responses import StreamingResponse
from fastapi.testclient import TestClient
from starlette.testclient import WebSocketDenialResponse

from wordgate.asgi import GuardMiddleware
from wordgate.gateway import checkpoint

from .servers import wait_until
from .support import AFTER, CHAT, RESPONSES, event, policy_of
from .test_middleware import EVENTS, Exchange

AZURE_REALTIME = "/openai/deployments/voice/realtime"
VERTEX_LIVE = "/ws/google.cloud.aiplatform.v1.LlmBidiService/BidiGenerateContent"


def create_app(policy):
    app = FastAPI()

    @app.api_route("/feed", methods=["GET", "POST"])
    def feed(q: str = "", label: str = EVENTS, stays_open: bool = False):
        async def pieces():
            for piece in q.split("|"):
                yield piece if label == "text/plain" else event({"v": piece})
            while stays_open:
                await asyncio.sleep(0.2)
                yield ": ping\n\n"

        return StreamingResponse(pieces(), media_type=label)

    @app.websocket("/v1/realtime")
    @app.websocket(AZURE_REALTIME)
    @app.websocket(RESPONSES)
    @app.websocket(VERTEX_LIVE)
    async def socket(websocket: WebSocket):
        await websocket.accept()

    app.add_middleware(GuardMiddleware, policy=policy)

    @app.middleware("http")
    async def outer(request, call_next):
        return await call_next(request)

    return app


@contextmanager
def serving(app):
    server = uvicorn.Server(uvicorn.Config(app, port=0, log_level="critical", ws="none"))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        wait_until(lambda: server.started)
        yield server.servers[0].sockets[0].getsockname()[1]
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def client():
    with (
        serving(create_app(policy_of("password"))) as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client,
    ):
        yield client


def test_a_get_feed_is_screened_both_ways(client):
    assert client.get("/feed?q=my+pass%77ord", headers={"accept": EVENTS}).status_code == 400
    for label in (EVENTS, "application/json"):
        text = client.get("/feed", params={"q": "so.|pass|word", "label": label}).text
        assert text.startswith(event({"v": "so."}).decode() + "event: error")


def test_a_feed_that_stays_open_delivers_its_last_event(client):
    with client.stream("GET", "/feed?q=Happy+to+help&stays_open=1") as reply:
        lines = reply.iter_lines()
        assert 'data: {"v": "Happy to help"}' in (next(lines) for _ in range(100))


def test_a_blocked_text_stream_does_not_look_complete(client):
    with pytest.raises(httpx.RemoteProtocolError):
        client.post("/feed?q=so.|pass|word&label=text/plain", json={})


@pytest.mark.parametrize("path", ["/v1/realtime", AZURE_REALTIME, RESPONSES, VERTEX_LIVE])
def test_a_websocket_is_refused_under_any_rule_that_blocks(path):
    client = TestClient(create_app(policy_of("password", stages=[AFTER])))
    with pytest.raises(WebSocketDenialResponse), client.websocket_connect(path):
        pass
    with TestClient(create_app(policy_of("password", mode="monitor"))).websocket_connect(path):
        pass


def test_a_large_body_is_screened_in_a_thread_until_its_client_leaves(monkeypatch):
    body = json.dumps({"messages": [{"content": "x" * 1000}] * 100}).encode()
    has_left, outcomes = threading.Event(), []
    inspect = checkpoint.Checkpoint.inspect

    def slow_inspect(*arguments):
        has_left.wait(10)
        try:
            outcomes.append(inspect(*arguments))
        except BaseException as error:
            outcomes.append(type(error).__name__)
            raise

    monkeypatch.setattr(checkpoint.Checkpoint, "inspect", slow_inspect)
    exchange = Exchange(policy_of("password")).request(body, path=CHAT)
    has_left.set()
    assert (exchange.app_got, exchange.sent) == (None, [])
    assert wait_until(lambda: outcomes) == ["Abandoned"]
