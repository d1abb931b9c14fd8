"""`wordgate serve`: forwarding, faults, reloading and stopping."""

import gzip
import http.client
import json
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from .servers import DIE, HANG, Gateway, needs_signals, wait_until
from .support import (
    BEFORE,
    CHAT,
    MESSAGES,
    TEXT_STREAMS,
    chat_text,
    chunk,
    completion,
    entry,
    prompt,
)


def config_of(word):
    return {"plugins": [entry([word], BEFORE)]}


def assert_still_works(gateway, upstream):
    upstream.reply(completion("fine"))
    assert gateway.client.post(CHAT, json=prompt("hello")).json() == completion("fine")


def test_the_upstream_gets_the_callers_request_and_nothing_else(gateway, upstream):
    upstream.reply({}, set_cookie="session=1", connection="x-hop", x_hop="1", x_request_id="7")
    headers = {"authorization": "Bearer private", "connection": "x-hop", "x-hop": "1", "te": "x"}
    for _ in range(2):
        gateway.client.cookies.clear()
        target = CHAT + "?key=private%2F&a=+"
        reply = gateway.client.post(target, content=iter([b'{"a" ', b":1}"]), headers=headers)
    gateway.client.cookies.clear()
    path, got, body = upstream.calls[1]
    assert (path, body) == (target, b'{"a" :1}')
    assert {name.lower(): value for name, value in got.items()} == {
        "host": upstream.url.removeprefix("http://"),
        "authorization": "Bearer private",
        "accept": "*/*",
        "accept-encoding": "identity",
        "user-agent": gateway.client.headers["user-agent"],
        "content-length": "8",
    }
    assert reply.headers["x-request-id"] == "7"
    assert "x-hop" not in reply.headers
    assert "private" not in gateway.log


@pytest.mark.parametrize("chunked", [False, True])
def test_an_upload_passes_through_with_its_length(gateway, upstream, chunked):
    upstream.reply({"name": "badword"})
    body = b"secret\xff" * 300_000
    reply = gateway.client.post("/v1/files", content=iter([body]) if chunked else body)
    assert reply.json() == {"name": "badword"}
    assert upstream.calls[0][2] == body


def test_a_redirect_is_not_followed_and_does_not_lead_around_the_gateway(gateway, upstream):
    elsewhere = "https://elsewhere.invalid/a"
    for location, expected in [(upstream.url + "/v2/a?b=1", "/v2/a?b=1"), (elsewhere, elsewhere)]:
        upstream.reply({}, 307, location=location)
        reply = gateway.client.post(CHAT, json={})
        assert (reply.status_code, reply.headers["location"]) == (307, expected)
        assert len(upstream.calls) == 1


def test_no_request_target_names_another_host(gateway, upstream):
    upstream.reply({})
    with socket.create_server(("127.0.0.1", 0)) as bystander:
        other = f"127.0.0.1:{bystander.getsockname()[1]}"
        for target in (f"//{other}/a", f"http://{other}/a", f"@{other}/a"):
            connection = http.client.HTTPConnection(gateway.url.removeprefix("http://"), timeout=10)
            connection.request("GET", target, headers={"host": other})
            assert connection.getresponse().status in (200, 400)
            connection.close()
        bystander.setblocking(False)
        with pytest.raises(BlockingIOError):
            bystander.accept()
    assert upstream.calls[0][0] == f"//{other}/a"


@pytest.mark.parametrize(
    ("body", "headers", "status", "code"),
    [
        (b" " * 100_001, {}, 413, "request_too_large"),
        (gzip.compress(b"{}", mtime=0), {"content-encoding": "gzip"}, 400, "request_rejected"),
        (b"[" * 5000, {}, 400, "invalid_request"),
        (b'{"a":"secret","a":1}', {}, 400, "invalid_request"),
        (
            b"a=secret",
            {"content-type": "application/x-www-form-urlencoded"},
            400,
            "invalid_request",
        ),
    ],
    ids=["oversize", "compressed", "deep", "duplicate", "form"],
)
def test_a_bad_body_is_refused_on_any_path(gateway, upstream, body, headers, status, code):
    upstream.reply({})
    reply = gateway.client.post("/any/path", content=body, headers=headers)
    assert (reply.status_code, reply.json()["error"]["code"], upstream.calls) == (status, code, [])
    assert_still_works(gateway, upstream)


@pytest.mark.parametrize(("steps", "status"), [([DIE], None), ([b'{"private', DIE], 200)])
def test_an_upstream_that_dies_before_its_reply_is_whole_is_a_502(gateway, upstream, steps, status):
    upstream.stream(steps, status, "application/json")
    reply = gateway.client.post(MESSAGES, json={})
    assert (reply.status_code, reply.json()["error"]["type"]) == (502, "api_error")
    assert len(upstream.calls) == 1
    assert_still_works(gateway, upstream)


@pytest.mark.parametrize(
    ("target", "headers", "status"),
    [
        ("/v1/embeddings#", {}, 400),
        (CHAT, {"note": "a\x01"}, 400),
        (CHAT, {"upgrade": "h2c", "connection": "upgrade"}, 200),
    ],
)
def test_unusual_requests(gateway, upstream, target, headers, status):
    upstream.reply({})
    connection = http.client.HTTPConnection(gateway.url.removeprefix("http://"), timeout=10)
    connection.request("POST", target, b'{"input":[1]}', headers)
    assert connection.getresponse().status == status
    connection.close()
    assert [body for _, _, body in upstream.calls] == [b'{"input":[1]}'] * (status == 200)


def test_a_reply_that_cannot_carry_an_error_is_broken_off(gateway, upstream):
    upstream.stream([b"fine ", b"bad", b"word", HANG], label="text/plain")
    received = []
    try:
        with gateway.client.stream("POST", CHAT, json={}) as reply:
            received.extend(reply.iter_bytes())
        assert reply.status_code == 502  # all of it had arrived before any was sent on
    except httpx.RemoteProtocolError:
        assert received == [b"fine "]
    assert upstream.abandoned.wait(10)


@pytest.mark.parametrize("path", TEXT_STREAMS)
def test_a_stream_that_ends_by_closing_must_have_run_to_its_end(gateway, upstream, path):
    events = TEXT_STREAMS[path](["fine ", "bad"])
    whole = b"".join(events)
    upstream.stream([bytes([byte]) for byte in whole], connection="close")
    assert gateway.client.post(path, json={}).content == whole
    held = next(position for position, event in enumerate(events) if b'"bad"' in event)
    upstream.stream(events[: held + 1], connection="close")
    sent, error = gateway.client.post(path, json={}).content.split(b"event: error\n")
    assert sent == b"".join(events[:held])
    assert b'"code":"upstream_unavailable"' in error


def test_json_lines_that_are_cut_short_end_with_an_error(gateway, upstream):
    resume = threading.Event()
    line = b'{"message":{"role":"assistant","content":"fine "},"done":false}\n'
    upstream.stream([line, resume, DIE], label="application/x-ndjson")
    with gateway.client.stream("POST", "/api/chat", json={}) as reply:
        resume.set()
        first, last = reply.read().splitlines(keepends=True)
    assert (first, list(json.loads(last))) == (line, ["error"])


def test_a_client_that_leaves_frees_the_upstream(gateway, upstream):
    upstream.stream([chunk(content="fine "), HANG])
    with gateway.client.stream("POST", CHAT, json={}) as reply:
        assert next(reply.iter_bytes()) == chunk(content="fine ")
    assert upstream.abandoned.wait(10)
    upstream.stream([HANG], status=None)
    with pytest.raises(httpx.ReadTimeout):
        gateway.client.post(CHAT, json={}, timeout=0.5)
    assert upstream.abandoned.wait(10)
    assert_still_works(gateway, upstream)


def test_a_slow_upstream_is_a_504_and_a_dead_one_a_502(upstream, tmp_path):
    upstream.stream([HANG], status=None)
    with Gateway(tmp_path, config_of("secret"), upstream.url, "--timeout", "0.3") as gateway:
        reply = gateway.client.post(CHAT, json={})
        assert (reply.status_code, reply.json()["error"]["code"]) == (504, "upstream_timeout")
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        with Gateway(tmp_path, config_of("secret"), url, "--timeout", "5") as gateway:
            reply = gateway.client.post(CHAT + "?key=private", json={})
            assert (reply.status_code, reply.json()["error"]["type"]) == (502, "upstream_error")
            assert "private" not in gateway.log


def test_an_upstream_that_never_reads_the_request_is_a_504(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with Gateway(tmp_path, config_of("secret"), url, "--timeout", "0.5") as gateway:
            assert gateway.client.post(CHAT, json=prompt("x" * 10_000_000)).status_code == 504


@needs_signals
@pytest.mark.parametrize("workers", [1, 2])
def test_reloading_under_load_then_stopping(upstream, tmp_path, workers):
    upstream.reply({})
    done = threading.Event()

    def status_of(text):
        headers = {"connection": "close"}  # so that every worker gets some
        return gateway.client.post(CHAT, json=prompt(text), headers=headers).status_code

    def load():
        seen = []
        while not done.is_set():
            seen.append((status_of("fine"), status_of("older newer")))
        return seen

    def reload(content, message, times):
        gateway.config_file.write_text(content)
        gateway.process.send_signal(signal.SIGHUP)
        wait_until(lambda: gateway.log.count(message) == times)

    with (
        Gateway(tmp_path, config_of("older"), upstream.url, "--workers", str(workers)) as gateway,
        ThreadPoolExecutor() as pool,
    ):
        wait_until(lambda: gateway.log.count("screening every path") == workers)
        loads = [pool.submit(load) for _ in range(3)]
        try:
            reload(json.dumps(config_of("newer")), "reloaded the config", workers)
            reload("{", "the old policy stays", 1)
        finally:
            done.set()
        seen = [pair for future in loads for pair in future.result()]
        assert set(seen) == {(200, 400)}
        assert {(status_of("older"), status_of("newer")) for _ in range(10)} == {(200, 400)}

        metrics = gateway.client.get("/metrics").text
        labels = 'outcome="blocked",plugin="word-filter",stage="before_request"'
        assert f"wordgate_verdicts_total{{{labels}}} {len(seen) + 10}.0" in metrics
        assert "newer" not in metrics

        first, *rest = chat_text(["fine"])
        resume = threading.Event()
        upstream.stream([first, resume, *rest])
        with gateway.client.stream("POST", CHAT, json={}) as reply:
            gateway.process.terminate()
            with pytest.raises(subprocess.TimeoutExpired):
                gateway.process.wait(1)
            resume.set()
            assert reply.read() == first + b"".join(rest)
        assert gateway.process.wait(30) == 0


def test_a_mistake_at_start_up_is_one_line(gateway, upstream, tmp_path):
    taken = gateway.url.rpartition(":")[2]
    for config, address, port, cause in [
        (tmp_path / "gone.yaml", upstream.url, "0", "gone.yaml"),
        (gateway.config_file, "127.0.0.1:8000", "0", "must be a URL"),
        (gateway.config_file, upstream.url, taken, "cannot serve on"),
    ]:
        options = ["--config", config, "--upstream", address, "--port", port]
        command = [sys.executable, "-m", "wordgate", "serve", *options]
        result = subprocess.run(command, capture_output=True, text=True, timeout=30)
        assert (result.returncode, result.stderr.count("\n")) == (2, 1)
        assert cause in result.stderr
