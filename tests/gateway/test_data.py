"""Encoded data passes on any route, and a text file is screened however it is sent."""

import base64
import json
import random

import httpx
import pytest

from .support import CHAT, GUARDS, MESSAGES, RESPONSES, masking, parts, policy_of, prompt
from .test_bodies import verdict
from .test_middleware import Exchange

GEMINI = "/v1beta/models/m:generateContent"
VERTEX = "/v1/projects/p/locations/l/publishers/anthropic/models/m:rawPredict"


def b64(content):
    return base64.b64encode(content).decode()


def anthropic_image(data):
    source = {"type": "base64", "media_type": "image/png", "data": data}
    return prompt([{"type": "image", "source": source}])


def gemini_file(data, label="image/png"):
    return {"contents": [{"parts": [{"inline_data": {"mime_type": label, "data": data}}]}]}


def tool_output(text):
    return {"input": [{"type": "function_call_output", "output": text}]}


IMAGE_REQUESTS = [
    (
        CHAT,
        lambda d: prompt(
            [{"type": "image_url", "image_url": {"url": f"data:image/png;base64,{d}"}}]
        ),
    ),
    (CHAT, lambda d: prompt(json.dumps({"screenshot": d}).replace("/", "\\/"), "tool")),
    (CHAT, lambda d: prompt(d, "tool")),
    (RESPONSES, lambda d: tool_output(repr({"shot": d}))),
    (RESPONSES, lambda d: tool_output(json.dumps(json.dumps([f"data:image/png;base64,{d}"])))),
    (MESSAGES, anthropic_image),
    (MESSAGES + "/batches", lambda d: {"requests": [{"params": anthropic_image(d)}]}),
    (VERTEX, anthropic_image),
    (GEMINI, gemini_file),
    ("/api/chat", lambda d: {"model": "m", "messages": [{"content": "hi", "images": [d]}]}),
    ("/api/generate", lambda d: {"model": "m", "prompt": "hi", "images": [d]}),
    ("/v1/conversations", lambda d: {"items": tool_output(json.dumps({"a": d}))["input"]}),
    ("/own", lambda d: {"photo": d, "signature": d[:300]}),
]
IMAGE = b64(random.Random(0).randbytes(3000))
IMAGE = IMAGE[:200] + "/heck/aa" + IMAGE[200:]


@pytest.mark.parametrize("name", GUARDS)
@pytest.mark.parametrize(("path", "request_of"), IMAGE_REQUESTS)
def test_an_image_passes(name, path, request_of):
    assert verdict(policy_of("heck", name=name), request_of(IMAGE), path) == "pass"


def test_data_is_screened_in_prose_and_hides_nothing_beside_it():
    policy = policy_of("heck")
    assert verdict(policy, prompt(IMAGE)) == "block"
    assert verdict(policy, prompt(json.dumps([IMAGE, "heck"]), "tool")) == "block"
    assert verdict(policy, {"photo": IMAGE + " heck"}, "/own") == "block"
    assert verdict(policy, {"name": "what_the_heck_is_this_long_name_" * 4}, "/own") == "block"


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        ("text/plain", "utf-8"),
        ("application/octet-stream", "utf-8"),
        ("application/pdf", "utf-8"),
        ("text/csv", "utf-16"),
        ("text/plain;charset=cp1251", "cp1251"),
    ],
)
def test_a_text_file_is_decoded(label, encoding):
    for text, expected in [("мой пароль", "block"), ("мой пароход", "pass")]:
        data = b64(text.encode(encoding))
        uri = f"data:{label};base64,{data}"
        requests = [
            (CHAT, prompt([{"type": "file", "file": {"file_data": uri}}])),
            (RESPONSES, {"input": [{"content": [{"type": "input_file", "file_data": uri}]}]}),
            (CHAT, prompt(json.dumps({"attachment": uri}), "tool")),
            ("/own", {"attachment": uri}),
        ]
        if encoding != "cp1251":
            requests.append((GEMINI, gemini_file(data, label)))
        for path, body in requests:
            assert verdict(policy_of("пароль"), body, path) == expected


def test_other_data_uris():
    policy = policy_of("password")
    assert verdict(policy, {"file": "data:text/plain,pass%77ord"}, "/own") == "block"
    nested = "fine"
    for _ in range(5):
        nested = "data:text/plain;base64," + b64(nested.encode())
    assert verdict(policy, {"file": nested}, "/own") == "uninspectable"


def form(data=None, **files):
    request = httpx.Request("POST", "http://localhost", data=data, files=files)
    return request.read(), request.headers["content-type"]


def send_form(body, label, path="/v1/files"):
    exchange = Exchange(policy_of("secret", "1234")).request(body, path=path, content_type=label)
    if exchange.status == 200:
        assert exchange.app_got == body
        return "pass"
    return "uninspectable" if "inspectable" in exchange.error["message"] else "block"


def batch(body, url=CHAT):
    line = json.dumps({"custom_id": "1234", "method": "POST", "url": url, "body": body})
    return ("batch.jsonl", f"{line}\n{line}\n".encode(), "application/octet-stream")


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        (("a.png", b"\x89PNG\r\n\x1a\n\0secret", "image/png"), "pass"),
        (("a.pdf", b"%PDF-1.4 secret", "application/pdf"), "pass"),
        (("a.png", b"my secret", "image/png"), "block"),
        (("secret.png", b"\0", "image/png"), "block"),
        (("a.txt", "my secret".encode("utf-16"), "text/plain"), "block"),
        (("a.jsonl", b'{"messages": [{"content": "s\\u0065cret"}]}\n', None), "block"),
        (("a.bin", b"\xff\xfb\x90d", "application/octet-stream"), "pass"),
        (("a.bin", b"\xffsecret", "application/octet-stream"), "block"),
        (("a.bin", "пароход,".encode("cp1251") * 16, "application/octet-stream"), "uninspectable"),
        (batch(prompt("fine")), "pass"),
        (batch(prompt(parts("sec", "ret"))), "block"),
        (batch({"prompt": [7]}, "/v1/completions"), "uninspectable"),
        (batch({"q": "secret"}, "/v1/new"), "block"),
    ],
)
def test_the_files_of_a_form(file, expected):
    assert send_form(*form({"purpose": "batch"}, file=file)) == expected


def test_the_fields_of_a_form_are_read_by_the_routes_table():
    for fields, expected in [({"model": "secret"}, "pass"), ({"prompt": "secret"}, "block")]:
        assert send_form(*form(fields, image=b"\0"), path="/v1/images/edits") == expected


def test_a_form_that_another_parser_might_read_differently_is_refused():
    body, label = form({"a": "fine"}, file=b"\0")
    for changed in [
        (body[:-20], label),
        (body + body, label),
        (body, label + "x"),
        (body, label + "; boundary=x"),
        (body, "application/x-www-form-urlencoded"),
        (body.replace(b'name="a"', b'name="a"\r\nContent-Transfer-Encoding: base64'), label),
    ]:
        assert send_form(*changed) == "uninspectable"


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis", "utf-16-le"])
def test_a_text_file_that_does_not_decode_is_refused_with_the_cause(encoding):
    content, policy = "мой old пароход".encode(encoding), policy_of("пароль")
    uri = f"data:text/plain;base64,{b64(content)}"
    requests = [("/v1/files", form(file=("a.txt", content))[0]), ("/own", {"file": uri})]
    if "16" not in encoding:
        requests += [("/v1/files", form(file=content)[0]), (GEMINI, gemini_file(b64(content)))]
    for path, body in requests:
        assert "a text file is neither UTF-8" in policy.check_request(body, path).message


def test_a_part_of_an_upload_may_be_cut_inside_a_character():
    assert send_form(*form(part="я и я".encode()[1:-1])) == "pass"
    assert send_form(*form(part="я secret я".encode()[1:-1])) == "block"


def test_parts_of_mixed_types_are_joined():
    content = [*parts("sec", kind="input_text"), *parts("ret")]
    policy = policy_of("secret")
    assert verdict(policy, {"input": [{"role": "user", "content": content}]}, RESPONSES) == "block"
    assert verdict(policy, prompt(content)) == verdict(policy, prompt(content), "/own") == "block"
    masked = masking("secret").inspect_request(prompt(content)).body
    assert [part["text"] for part in masked["messages"][0]["content"]] == ["***", "***"]


def test_the_parts_in_a_line_for_fine_tuning_are_joined_and_its_roles_are_no_text():
    policy = policy_of("secret", "assist")
    for records, expected in [
        ([prompt(parts("sec", "ret"))], "block"),
        ([{"contents": [{"parts": [{"text": "sec"}, {"text": "ret"}]}]}], "block"),
        ([{"text": "fine", "secret": 1}], "block"),
        ([prompt(parts("sec")), prompt(parts("ret"), "assistant")], "pass"),
    ]:
        file = "\n".join(map(json.dumps, records)).encode()
        assert bool(policy.check_request(form(file=file)[0], "/v1/files")) == (expected == "block")
