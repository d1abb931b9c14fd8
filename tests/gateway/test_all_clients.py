"""Four official clients through a real `wordgate serve`, and every route of the main two."""

import base64
import inspect
import json
import random
import re
from pathlib import Path

import anthropic
import ollama
import openai
import pytest
from google import genai

from .servers import HANG
from .support import (
    chat_arguments,
    chat_text,
    completion,
    event,
    message_arguments,
    message_of,
    message_text,
    parts,
    policy_of,
)
from .test_middleware import Exchange

NOISE = random.Random(0).randbytes(3000)
IMAGE = NOISE + base64.b64decode("/secret/") + NOISE
DATA = base64.b64encode(IMAGE).decode()


class OpenAI:
    error, label = openai.APIError, "text/event-stream"

    def __init__(self, url):
        self.client = openai.OpenAI(base_url=url + "/v1", api_key="key")

    def ask(self, text, stream):
        image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{DATA}"}}
        messages = [{"role": "user", "content": [*parts(text), image]}]
        return self.client.chat.completions.create(model="m", messages=messages, stream=stream)

    def reply(self, text, is_call):
        call = {
            "id": "1",
            "type": "function",
            "function": {"name": "f", "arguments": f'["{text}"]'},
        }
        return completion(tool_calls=[call]) if is_call else completion(text)

    def events(self, pieces, is_call):
        return chat_arguments(['["', *pieces, '"]']) if is_call else chat_text(pieces)


class Anthropic:
    error, label = anthropic.APIError, "text/event-stream"

    def __init__(self, url):
        self.client = anthropic.Anthropic(base_url=url, api_key="key")

    def ask(self, text, stream):
        source = {"type": "base64", "media_type": "image/png", "data": DATA}
        messages = [
            {"role": "user", "content": [*parts(text), {"type": "image", "source": source}]}
        ]
        return self.client.messages.create(
            model="m", max_tokens=9, messages=messages, stream=stream
        )

    def reply(self, text, is_call):
        call = {"type": "tool_use", "id": "1", "name": "f", "input": {"q": text}}
        return message_of(call if is_call else parts(text)[0])

    def events(self, pieces, is_call):
        return message_arguments(['{"q":"', *pieces, '"}']) if is_call else message_text(pieces)


class Gemini:
    error, label = genai.errors.APIError, "text/event-stream"

    def __init__(self, url):
        self.client = genai.Client(vertexai=False, api_key="key", http_options={"base_url": url})

    def ask(self, text, stream):
        models = self.client.models
        image = genai.types.Part.from_bytes(data=IMAGE, mime_type="image/png")
        generate = models.generate_content_stream if stream else models.generate_content
        return generate(model="m", contents=[text, image])

    def reply(self, text, is_call):
        part = {"functionCall": {"name": "f", "args": {"q": text}}} if is_call else {"text": text}
        return {"candidates": [{"content": {"role": "model", "parts": [part]}}]}

    def events(self, pieces, is_call):
        pieces = ["".join(pieces)] if is_call else pieces
        return [event(self.reply(piece, is_call)) for piece in pieces]


class Ollama:
    error, label = ollama.ResponseError, "application/x-ndjson"

    def __init__(self, url):
        self.client = ollama.Client(url)

    def ask(self, text, stream):
        messages = [{"role": "user", "content": text, "images": [IMAGE]}]
        return self.client.chat("m", messages, stream=stream)

    def reply(self, text, is_call):
        call = {"function": {"name": "f", "arguments": {"q": text}}}
        message = {"content": "", "tool_calls": [call]} if is_call else {"content": text}
        return {"model": "m", "message": {"role": "assistant", **message}, "done": False}

    def events(self, pieces, is_call):
        pieces = ["".join(pieces)] if is_call else pieces
        return [json.dumps(self.reply(piece, is_call)).encode() + b"\n" for piece in pieces]


@pytest.fixture(scope="module", params=[OpenAI, Anthropic, Gemini, Ollama])
def api(request, gateway):
    api = request.param(gateway.url)
    with api.client:
        yield api


@pytest.mark.parametrize("is_call", [False, True])
def test_whole_replies(api, upstream, is_call):
    upstream.reply(api.reply("a badge", is_call))
    assert "a badge" in api.ask("hello", False).model_dump_json()
    upstream.reply(api.reply("a badword", is_call))
    with pytest.raises(api.error, match="response blocked by content policy"):
        api.ask("hello", False)
    assert len(upstream.calls) == 1


@pytest.mark.parametrize("is_call", [False, True])
def test_streams(api, upstream, is_call):
    upstream.stream(api.events(["so. ", "BAD", "GE"], is_call), label=api.label)
    received = [item.model_dump_json() for item in api.ask("hello", True)]
    assert re.search(r"so\. .*BAD.*GE", "".join(received))
    upstream.stream([*api.events(["so. ", "BAD", "WORD"], is_call), HANG], label=api.label)
    received = []
    with pytest.raises(api.error, match="response blocked by content policy"):
        received.extend(item.model_dump_json() for item in api.ask("hello", True))
    assert "BAD" not in "".join(received)


@pytest.mark.parametrize("stream", [False, True])
def test_a_blocked_prompt(api, upstream, stream):
    upstream.reply({})
    with pytest.raises(api.error, match="request blocked by content policy"):
        list(api.ask("a secret", stream))
    assert upstream.calls == []


@pytest.fixture(scope="module")
def gpt(gateway):
    with OpenAI(gateway.url).client as client:
        yield client


def test_forms_of_the_sdk(gpt, upstream):
    calls = [
        lambda prompt: gpt.images.edit(image=("a.png", IMAGE), prompt=prompt).data[0].url,
        lambda prompt: (
            gpt.audio.transcriptions.create(
                file=("a.mp3", IMAGE + b"secret"), model="m", prompt=prompt
            ).text
        ),
    ]
    for call in calls:
        upstream.reply({"text": "fine", "created": 1, "data": [{"url": "fine"}]})
        assert call("hello") == "fine"
        with pytest.raises(openai.BadRequestError, match="blocked by content policy"):
            call("a secret")


def test_a_session_stream_is_not_stalled_and_raises_when_blocked(gpt, upstream):
    def delta(text):
        return event({"type": "agent.session.turn.output_text.delta", "delta": text})

    upstream.stream([delta("Not so bad"), event({"type": "agent.session.idle"}), HANG])
    with gpt.beta.agents.sessions.events.stream("s", timeout=10) as stream:
        assert [next(stream).type for _ in range(2)][1] == "agent.session.idle"
    upstream.stream([delta("bad"), delta("word"), HANG])
    received = []
    with pytest.raises(openai.APIError):
        received.extend(gpt.beta.agents.sessions.events.stream("s"))
    assert [item.error.code for item in received] == ["response_rejected"]


def paths_of(sdk):
    sources = (Path(inspect.getfile(sdk)).parent / "resources").rglob("*.py")
    call = re.compile(r'self\._post\(\s*(?:path_template\(\s*)?"(/[^"?]*)')
    paths = {path for source in sources for path in call.findall(source.read_text("utf-8"))}
    return {"/v1" + re.sub(r"{\w+}", "id_1", path).removeprefix("/v1") for path in paths}


@pytest.mark.parametrize("sdk", [openai, anthropic])
def test_every_route_that_takes_a_body_is_screened_both_ways(sdk):
    policy, paths = policy_of("secret"), paths_of(sdk)
    assert len(paths) > 50
    for path in sorted(paths):
        for field in ("input", "content", "description", "name", "title"):
            for text, status in [("fine", 200), ("a secret", 400)]:
                body = json.dumps({field: text, "attachment": DATA}).encode()
                assert Exchange(policy).request(body, path=path).status == status, (path, field)
        assert policy.check_response({"description": "a secret"}, path), path
        stream = policy.screen_events(path)
        sent = stream.feed(event({"delta": "sec"}) + event({"delta": "ret"}))
        assert sent == stream.rejection.as_event(), path
