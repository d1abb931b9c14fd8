"""An ordinary FastAPI app keeps working behind the middleware."""

from contextlib import asynccontextmanager
from typing import Annotated

import pytest
from fastapi import FastAPI, Form, UploadFile, WebSocket
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import Response, StreamingResponse
from fastapi.testclient import TestClient
from starlette.testclient import WebSocketDenialResponse

from wordgate import Policy
from wordgate.asgi import GuardMiddleware

from .support import BEFORE, CHAT, RESPONSES, chunk, completion, entry, policy_of, prompt

ORIGIN = "https://app.example"


def create_app(policy):
    @asynccontextmanager
    async def lifespan(app):
        yield {"answer": "a secret " * 100}

    app = FastAPI(title="secret", lifespan=lifespan)

    @app.post(CHAT)
    def chat(body: dict):
        if body.get("stream"):
            events = (chunk(content=piece) for piece in ["a ", "sec", "ret", *["more"] * 1000])
            return StreamingResponse(events, media_type="text/event-stream")
        return completion(body.get("answer", "fine " * 200))

    @app.post("/notes")
    def notes(body: dict):
        return {"note": body["note"][::-1]}

    @app.post("/export")
    def export(body: dict):
        return Response(b"%PDF\xff", media_type="application/pdf")

    @app.post("/form")
    def form(note: Annotated[str, Form()]):
        return note

    @app.post("/upload")
    async def upload(file: UploadFile):
        return len(await file.read())

    @app.websocket("/socket")
    @app.websocket(RESPONSES)
    async def socket(websocket: WebSocket):
        await websocket.accept()
        await websocket.send_text(websocket.state.answer)

    app.add_middleware(GZipMiddleware)
    app.add_middleware(GuardMiddleware, policy=policy)
    app.add_middleware(CORSMiddleware, allow_origins=[ORIGIN], allow_methods=["*"])
    return app


@pytest.fixture
def client():
    app = create_app(policy_of("secret", max_request_bytes=1000))
    with TestClient(app, headers={"origin": ORIGIN}) as client:
        yield client


def test_docs_forms_uploads_downloads_and_sockets_are_left_alone(client):
    assert "secret" in client.get("/docs").text
    assert (
        "secret" in client.get("/openapi.json", headers={"content-type": "application/json"}).text
    )
    assert client.post("/form", data={"note": "secret"}).json() == "secret"
    assert client.post("/upload", files={"file": b"secret" * 1000}).json() == 6000
    assert client.post("/export", json={}).content == b"%PDF\xff"
    with client.websocket_connect("/socket") as socket:
        assert "secret" in socket.receive_text()


def test_the_apps_own_json_routes_are_screened_both_ways(client):
    statuses = [
        client.post("/notes", json={"note": n}).status_code for n in ("ok", "secret", "terces")
    ]
    assert statuses == [200, 400, 502]


def test_rejections_keep_the_cors_headers(client):
    preflight = client.options(CHAT, headers={"access-control-request-method": "POST"})
    bodies = [prompt("fine"), prompt("secret"), prompt("x" * 1000), {"answer": "sec"}]
    replies = [preflight, *(client.post(CHAT, json=body) for body in bodies)]
    replies.append(client.post("/notes", json={"note": "terces"}))
    assert [reply.status_code for reply in replies] == [200, 200, 400, 413, 200, 502]
    assert {reply.headers["access-control-allow-origin"] for reply in replies} == {ORIGIN}


def test_a_streaming_response_is_stopped(client):
    text = client.post(CHAT, json={"stream": True}).text
    assert text.startswith(chunk(content="a ").decode() + "event: error\n")
    assert "more" not in text


def test_a_websocket_on_an_api_route_is_refused(client):
    with pytest.raises(WebSocketDenialResponse) as denial, client.websocket_connect(RESPONSES):
        pass
    assert denial.value.json()["error"]["code"] == "request_rejected"


@pytest.mark.parametrize("pattern", ["/notes", "/api/notes"])
def test_paths_may_leave_out_the_mount(pattern):
    outer = FastAPI()
    plugins = [entry(["secret"], BEFORE, paths=[pattern])]
    outer.mount("/api", create_app(Policy.from_dict({"plugins": plugins})))
    assert TestClient(outer).post("/api/notes", json={"note": "secret"}).status_code == 400
