"""The official clients, through a real `wordgate serve`."""

import anthropic
import openai
import pytest

from .servers import DIE, HANG
from .support import (
    ARGUMENT_STREAMS,
    CHAT,
    COMPLETIONS,
    DONE,
    MESSAGES,
    RESPONSES,
    TEXT_STREAMS,
    chunk,
    completion,
    message_of,
    parts,
    prompt,
    response_of,
)

pytestmark = pytest.mark.filterwarnings("ignore:deprecated")  # the SDK on /v1/completions

API_ERRORS = (openai.APIError, anthropic.APIError)
STREAMS = [*TEXT_STREAMS.items(), *ARGUMENT_STREAMS.items()]


def call_item(arguments):
    return {"type": "function_call", "call_id": "c", "name": "f", "arguments": arguments}


REPLIES = [
    (CHAT, completion),
    (CHAT, lambda text: {"choices": completion("a")["choices"] + completion(text)["choices"]}),
    (CHAT, lambda text: completion(tool_calls=[{"function": {"arguments": f'["{text}"]'}}])),
    (COMPLETIONS, lambda text: {"choices": [{"text": text}]}),
    (
        RESPONSES,
        lambda text: response_of({"type": "message", "content": parts(text, kind="output_text")}),
    ),
    (RESPONSES, lambda text: response_of(call_item(f'["{text}"]'))),
    (MESSAGES, lambda text: message_of(*parts(text))),
    (MESSAGES, lambda text: message_of({"type": "tool_use", "input": {"q": text}})),
]


@pytest.fixture(scope="module")
def gpt(gateway):
    with openai.OpenAI(base_url=gateway.url + "/v1", api_key="private-key") as client:
        yield client


@pytest.fixture(scope="module")
def ask(gateway, gpt):
    def ask(path, text="hello", **options):
        if path == CHAT:
            return gpt.chat.completions.create(**prompt(text), **options)
        if path == COMPLETIONS:
            return gpt.completions.create(model="m", prompt=text, **options)
        if path == RESPONSES:
            return gpt.responses.create(model="m", input=text, **options)
        return claude.messages.create(**prompt(text), max_tokens=9, **options)

    with anthropic.Anthropic(base_url=gateway.url, api_key="private-key") as claude:
        yield ask


def read_until_error(stream, message):
    received = []
    with pytest.raises(API_ERRORS, match=message):
        received.extend(map(repr, stream))
    return "".join(received)


@pytest.mark.parametrize("path", TEXT_STREAMS)
def test_a_blocked_prompt_reaches_no_upstream(ask, upstream, gateway, path):
    upstream.reply({})
    with pytest.raises((openai.BadRequestError, anthropic.BadRequestError)) as error:
        ask(path, "private: a SECRET")
    assert "request blocked by content policy" in error.value.message
    assert "secret" not in error.value.response.text.lower()
    assert upstream.calls == []
    assert "blocked request matched_word='secret' location=" in gateway.log
    assert "private" not in gateway.log


@pytest.mark.parametrize(("path", "reply"), REPLIES)
def test_a_blocked_reply_costs_one_call(ask, upstream, path, reply):
    upstream.reply(reply("no secret here"))
    assert "no secret here" in repr(ask(path))
    assert "private-key" in str(upstream.calls[0][1])
    upstream.reply(reply("a badword"))
    with pytest.raises(API_ERRORS, match="response blocked by content policy") as error:
        ask(path)
    assert (error.value.status_code, len(upstream.calls)) == (502, 1)


def test_embeddings(gpt, upstream):
    upstream.reply({"data": [{"embedding": [0.5], "index": 0}]})
    assert gpt.embeddings.create(model="m", input="hello").data[0].embedding == [0.5]
    with pytest.raises(openai.BadRequestError, match="not inspectable"):
        gpt.embeddings.create(model="m", input=[1820])


@pytest.mark.parametrize(("path", "stream"), STREAMS)
def test_a_clean_stream_arrives_byte_for_byte(ask, upstream, gateway, path, stream):
    events = stream(['["a bad', 'ge, no secret"]'])
    upstream.stream(events)
    assert gateway.client.post(path, json={}).content == b"".join(events)
    assert len(list(ask(path, stream=True))) == len([raw for raw in events if raw != DONE])


@pytest.mark.parametrize(("path", "stream"), STREAMS)
def test_a_blocked_stream_raises_and_cancels_the_upstream(ask, upstream, path, stream):
    upstream.stream([*stream(['["fine ', "BAD", 'WORD"]']), HANG])
    received = read_until_error(ask(path, stream=True), "response blocked by content policy")
    assert "fine" in received
    assert "BAD" not in received
    assert upstream.abandoned.wait(10)
    assert len(upstream.calls) == 1


def test_two_choices(ask, upstream):
    upstream.stream([chunk(0, content="bad"), chunk(1, content="word"), DONE])
    assert len(list(ask(CHAT, stream=True, n=2))) == 2
    upstream.stream([chunk(1, content="BAD"), chunk(0, content="x"), chunk(1, content="WORD")])
    assert read_until_error(ask(CHAT, stream=True, n=2), "blocked") == ""


@pytest.mark.parametrize("path", TEXT_STREAMS)
def test_an_upstream_that_dies_mid_stream_raises(ask, upstream, path):
    events = TEXT_STREAMS[path](["fine ", "BAD"])
    held = next(n for n, raw in enumerate(events) if b"BAD" in raw)
    upstream.stream([*events[: held + 1], DIE])
    received = read_until_error(ask(path, stream=True), "connection to the upstream failed")
    assert "BAD" not in received
