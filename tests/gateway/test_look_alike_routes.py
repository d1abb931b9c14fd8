"""An application's route that ends as a provider's does."""

import json

import pytest

from .support import EMBEDDINGS, event, message_of, parts, policy_of, response_of
from .test_middleware import EVENTS, Exchange
from .test_own_routes import FILE, IMAGE

POLICY = policy_of("secret", "assist")


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/survey/responses", {"model": "m", "input": "x", "user": "secret"}),
        ("/api/responses", {"input": [{"id": "secret"}]}),
        ("/survey/responses", {"input": [{"content": [{"file_data": "secret"}]}]}),
        ("/docs/embeddings", {"input": "x", "model": "secret"}),
        ("/course/completions", {"prompt": "x", "user": "secret"}),
        ("/support/conversations", {"items": [{"status": "secret"}]}),
        ("/shop/images/edits", {"prompt": "x", "style": "secret"}),
    ],
)
def test_nothing_in_a_request_is_skipped(path, body):
    assert POLICY.check_request(body, path) is not None
    assert POLICY.check_request(json.dumps(body).replace("secret", "fine").encode(), path) is None


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/survey/responses", {"output": ["a"], "status": "secret"}),
        ("/survey/responses", {"object": "response", "prompt": "secret"}),
        ("/survey/responses", {"id": "resp_1", "instructions": "secret"}),
        ("/api/v1/responses", {"output": [], "model": "secret"}),
        ("/api/v1/messages", {"content": [], "id": "secret"}),
        ("/docs/embeddings", {"object": "list", "model": "secret"}),
        ("/docs/embeddings", b'{"embedding": [%s1], "model": "secret"}' % (b"1," * 200_000)),
        ("/api/chat", {"done": True, "image": "secret"}),
        ("/own", {"type": "message", "content": [], "model": "secret"}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_nothing_in_a_reply_is_skipped(path, body):
    assert POLICY.check_response(body, path) is not None


@pytest.mark.parametrize("path", ["/survey/responses", "/own"])
def test_nothing_in_an_error_is_skipped(path):
    error = {"type": "error", "code": "secret", "error": {"code": "secret"}}
    for reply in [
        Exchange(POLICY, [json.dumps(error).encode()], 400),
        Exchange(POLICY, [event(error)], content_type=EVENTS),
    ]:
        assert b"secret" not in reply.request(path=path).body


def test_a_providers_bodies_still_pass_there():
    message = {"type": "message", "role": "assistant", "content": parts("hi", kind="output_text")}
    assert POLICY.check_request({"input": [message]}, "/llm/responses") is None
    reply = response_of(message) | {"instructions": "secret"}
    assert POLICY.check_response(reply, "/llm/responses") is None
    assert POLICY.check_response(message_of() | {"model": "secret"}, "/llm/v1/messages") is None
    for path in ("/llm/v1/responses", "/openai/responses", "/responses"):
        assert POLICY.check_request({"input": "x", "user": "secret"}, path) is None


@pytest.mark.parametrize("path", ["/classify", "/score", "/report/generate", "/invocations"])
def test_numbers_are_token_ids_only_where_a_model_server_would_take_them(path):
    for body in ({"input": [1, 2]}, {"inputs": [[1, 2]]}, {"inputs": IMAGE}):
        assert POLICY.check_request(body, path) is None
    for body in ({"model": "m", "input": [1, 2]}, {"prompt": [1, 2]}, {"input_ids": [1]}):
        assert POLICY.check_request(body, path) is not None


@pytest.mark.parametrize("path", [EMBEDDINGS, "/embed"])
def test_an_image_may_be_embedded(path):
    for value, passes in [
        (f"data:image/png;base64,{IMAGE}", True),
        (f"data:text/plain;base64,{FILE}", False),
        ("data: my secret", False),
    ]:
        for given in (value, [value]):
            assert (POLICY.check_request({"input": given}, path) is None) == passes
