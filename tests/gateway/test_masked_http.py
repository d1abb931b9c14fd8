"""Masking through the middleware, and through `wordgate serve` with the official clients."""

import json
import random

import anthropic
import httpx
import openai
import pytest

from wordgate.gateway.multipart import find_boundary, read_form

from .servers import Gateway
from .support import (
    AFTER,
    BEFORE,
    CHAT,
    MESSAGES,
    RESPONSES,
    TEXT_STREAMS,
    completion,
    cut,
    entry,
    masking,
    message_of,
    parts,
    policy_of,
    prompt,
    random_text,
    response_of,
)
from .test_all_clients import Gemini, Ollama
from .test_middleware import TEXT, Exchange, encoded

POLICY = masking("heck", replacement="[hidden]")


def test_the_app_gets_the_masked_request_with_true_headers():
    body = encoded(prompt("heck"))
    exchange = Exchange(POLICY).request(body, content_length=len(body), content_digest="d", a="b")
    assert json.loads(exchange.app_got) == prompt("[hidden]")
    assert dict(exchange.scope["headers"]) == {
        b"a": b"b",
        b"content-length": b"%d" % len(exchange.app_got),
        b"accept-encoding": b"identity",
    }


@pytest.mark.parametrize(
    ("label", "status", "write"),
    [
        ("application/json", 200, lambda text: b'{"a":"%s"}' % text),
        ("application/json", 429, lambda text: b'{"error":"%s"}' % text),
        (TEXT, 200, lambda text: b"oh %s" % text),
        (TEXT, 500, lambda text: b"oh %s" % text),
    ],
)
def test_only_a_changed_reply_loses_its_validators(label, status, write):
    for text, expected in [(b"heck", b"[hidden]"), (b"fine", b"fine")]:
        headers = {"content_type": label, "content_length": len(write(text)), "etag": "e"}
        exchange = Exchange(POLICY, [write(text)], status, **headers).request()
        assert (exchange.status, exchange.body) == (status, write(expected))
        assert int(exchange.headers[b"content-length"]) == len(exchange.body)
        assert (b"etag" in exchange.headers) == (text == expected)


def test_a_stream_announces_no_length_that_a_mask_might_change():
    chunks = [b'{"a":"oh "}\n{"a":"he"}\n', b'{"a":"ck"}\n']
    exchange = Exchange(POLICY, chunks, content_length=len(b"".join(chunks)), etag="e").request()
    assert exchange.body == b'{"a":"oh "}\n{"a":"[hidden]"}\n{"a":""}\n'
    assert exchange.headers.keys() == {b"content-type"}


def test_a_forms_fields_are_masked_and_its_files_are_not():
    def send(file):
        form = httpx.Request("POST", "/", data={"prompt": "oh heck"}, files={"image": file})
        label = form.headers["content-type"]
        return Exchange(POLICY).request(form.read(), path="/v1/images/edits", content_type=label)

    got = send(b"\x00\x01\r\n").app_got
    contents = [content for _, content in read_form(got, find_boundary(got)).parts]
    assert contents == [b"oh [hidden]", b"\x00\x01\r\n"]
    assert send(b"heck").status == 400


def test_a_function_picks_each_requests_policy():
    policies = {b"masks": POLICY, b"blocks": policy_of("heck"), b"none": None}

    def send(team):
        exchange = Exchange(lambda scope: policies[dict(scope["headers"])[b"team"]])
        return exchange.request(encoded(prompt("heck")), team=team)

    assert (send("masks").status, send("blocks").status) == (200, 400)
    with pytest.raises(TypeError, match="must return a Policy"):
        send("none")


# Through the proxy

GUARD = masking("falcon", name="keyword-filter").config.rules[0].guard


@pytest.fixture(scope="module")
def proxy(upstream, tmp_path_factory):
    keys = {"id": "codenames", "mode": "mask", "replacement": "[PROJECT]"}
    config = {"plugins": [entry(["falcon"], [BEFORE, AFTER], "keyword-filter", **keys)]}
    with Gateway(tmp_path_factory.mktemp("masking"), config, upstream.url) as server:
        yield server


@pytest.fixture(scope="module")
def ask(proxy):
    def ask(path, messages, stream):
        """The answer, as the official client assembles it."""
        if path == CHAT and stream:
            with gpt.chat.completions.stream(model="m", messages=messages) as events:
                return events.get_final_completion().choices[0].message.content
        if path == CHAT:
            reply = gpt.chat.completions.create(model="m", messages=messages)
            return reply.choices[0].message.content
        if path == RESPONSES and stream:
            with gpt.responses.stream(model="m", input=messages) as events:
                deltas = [e.delta for e in events if e.type == "response.output_text.delta"]
                assert "".join(deltas) == events.get_final_response().output_text
                return "".join(deltas)
        if path == RESPONSES:
            return gpt.responses.create(model="m", input=messages).output_text
        if stream:
            with claude.messages.stream(model="m", max_tokens=9, messages=messages) as events:
                return events.get_final_text()
        return claude.messages.create(model="m", max_tokens=9, messages=messages).content[0].text

    with (
        openai.OpenAI(base_url=proxy.url + "/v1", api_key="key") as gpt,
        anthropic.Anthropic(base_url=proxy.url, api_key="key") as claude,
    ):
        yield ask


REPLIES = {
    CHAT: completion,
    RESPONSES: lambda text: response_of(
        {"type": "message", "content": parts(text, kind="output_text")}
    ),
    MESSAGES: lambda text: message_of(*parts(text)),
}


@pytest.mark.parametrize("path", REPLIES)
def test_twenty_turns_that_keep_naming_a_code_name(ask, upstream, proxy, path):
    def said():
        return f"{random_text(rng, ['falcon', 'f4lcon'])} Falcon {random_text(rng, ['falcon'])}"

    def masked(text):
        return GUARD.mask(text, replacement="[PROJECT]")

    rng, history = random.Random(path), []
    for turn in range(20):
        history.append({"role": "user", "content": said()})
        answer, is_streamed = said(), turn % 2
        if is_streamed:
            upstream.stream(TEXT_STREAMS[path](cut(rng, answer)))
        else:
            upstream.reply(REPLIES[path](answer))
        assert ask(path, history, is_streamed) == masked(answer)
        ((_, _, body),) = upstream.calls
        got = json.loads(body)["input" if path == RESPONSES else "messages"]
        assert got == [each | {"content": masked(each["content"])} for each in history]
        assert not any(GUARD.blocks(each["content"]) for each in got)
        history.append({"role": "assistant", "content": masked(answer)})
    assert "codenames: masked request matched_word='falcon'" in proxy.log


@pytest.mark.parametrize("client", [Gemini, Ollama])
def test_geminis_and_ollamas_clients_get_the_mask_of_the_text(upstream, proxy, client):
    def text_of(reply):
        return (reply.text if client is Gemini else reply.message.content) or ""

    api, rng = client(proxy.url), random.Random(3)
    with api.client:
        for _ in range(10):
            text = random_text(rng, ["falcon"]) + " falcon"
            expected = GUARD.mask(text, replacement="[PROJECT]")
            upstream.reply(api.reply(text, False))
            assert text_of(api.ask(text, False)) == expected
            assert json.dumps(expected, ensure_ascii=False).encode() in upstream.calls[0][2]
            upstream.stream(api.events(cut(rng, text), False), label=api.label)
            assert "".join(map(text_of, api.ask(text, True))) == expected
