"""`wordgate serve`: what a slow, greedy or malformed client gets, and that others are served."""

import http.client
import json
import select
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from .servers import HANG, Gateway, wait_until
from .support import AFTER, BEFORE, CHAT, MESSAGES, chat_text, completion, entry, prompt

CONFIG = {"plugins": [entry(["secret"], BEFORE), entry(["badword"], AFTER)]}


def head(path=CHAT, length=2, *lines):
    lines = [f"POST {path} HTTP/1.1", "host: a", f"content-length: {length}", *lines]
    return "\r\n".join([*lines, "\r\n"]).encode()


def reply_on(connection):
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    reply.json = json.loads(reply.read())
    return reply


def read_to_end(connection):
    return b"".join(iter(lambda: connection.recv(2**20), b""))


def is_answered(connection):
    return bool(select.select([connection], [], [], 0)[0])


@pytest.fixture(scope="module")
def impatient(upstream, tmp_path_factory):
    options = [f"--{name}-timeout=0.5" for name in ("header", "upload", "send", "idle")]
    with Gateway(tmp_path_factory.mktemp("gateway"), CONFIG, upstream.url, *options) as gateway:
        gateway.client.headers["connection"] = "close"
        yield gateway


@pytest.fixture(scope="module")
def small(upstream, tmp_path_factory):
    options = ["--max-connections=3", "--max-buffered-bytes=3000000"]
    with Gateway(tmp_path_factory.mktemp("gateway"), CONFIG, upstream.url, *options) as gateway:
        gateway.client.headers["connection"] = "close"
        yield gateway


def test_a_request_that_stalls_gets_a_408_in_its_apis_shape(impatient):
    stalled = [b"", head(MESSAGES)[:-9], head(MESSAGES, 100, "x-request-id: mine") + b"{"]
    with ExitStack() as stack:
        connections = [stack.enter_context(impatient.connect(sent)) for sent in stalled * 10]
        replies = [reply_on(connection) for connection in connections]
        assert {connection.recv(1) for connection in connections} == {b""}
    assert {reply.status for reply in replies} == {408}
    assert replies[0].json["error"]["code"] == "request_timeout"
    assert replies[1].json["type"] == replies[2].json["type"] == "error"
    assert replies[1].headers["x-request-id"]
    assert replies[2].headers["x-request-id"] == "mine"
    assert impatient.log.count("--header-timeout") == impatient.log.count("--upload-timeout") == 1


@pytest.mark.parametrize("start", [b"POST / HTTP/1.1\r\nnote: ", head(CHAT, 10_000)])
def test_a_trickle_does_not_put_off_the_deadline(impatient, start):
    with impatient.connect(start) as connection:
        wait_until(lambda: connection.sendall(b"a") or is_answered(connection), 5)
        assert reply_on(connection).status == 408


def test_a_slow_upload_that_makes_progress_is_served(impatient, upstream):
    upstream.reply({})
    with impatient.connect(head(CHAT, 200_002)) as connection:
        for _ in range(10):
            connection.sendall(b" " * 20_000)
            time.sleep(0.1)
        connection.sendall(b"{}")
        assert reply_on(connection).status == 200
        assert connection.recv(1) == b""  # then it is idle, and is closed with no error


def test_a_client_that_does_not_read_is_dropped(impatient, upstream):
    upstream.stream([b"\xff" * 2**20] * 50 + [HANG], label="audio/mpeg")
    with impatient.connect(head("/v1/audio/speech") + b"{}"):
        assert upstream.abandoned.wait(10)
    assert impatient.log.count("--send-timeout") == 1


def test_silent_connections_give_way_to_a_request(small, upstream):
    upstream.reply({})
    with ExitStack() as stack:
        silent = [stack.enter_context(small.connect()) for _ in range(100)]
        assert small.client.post(CHAT, json={}).status_code == 200
        assert reply_on(silent[0]).json["error"]["code"] == "overloaded"
        assert not is_answered(silent[-1])
    assert small.log.count("--max-connections") == 1


def test_a_request_past_the_limit_gets_a_503_until_another_ends(small, upstream):
    upstream.stream([HANG], status=None)
    with ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(small.connect(head() + b"{}"))
        wait_until(lambda: len(upstream.calls) == 3)
        reply = small.client.post(MESSAGES, json=prompt("x" * 5_000_000))
        assert (reply.status_code, reply.json()["type"]) == (503, "error")
        assert small.client.get("/health").status_code == 200
    upstream.reply({})
    wait_until(lambda: small.client.post(CHAT, json={}).status_code == 200)


def test_a_stalled_upload_gives_way_to_a_request(small, upstream):
    upstream.reply({})
    with ExitStack() as stack:
        stalled = [stack.enter_context(small.connect(head())) for _ in range(3)]

        def is_one_displaced():
            return small.client.post(CHAT, json={}).is_success and any(map(is_answered, stalled))

        wait_until(is_one_displaced, 10)
        assert reply_on(next(filter(is_answered, stalled))).status == 503


def test_the_largest_body_gives_way_when_too_much_is_buffered(small, upstream):
    upstream.reply({})
    with small.connect(head(CHAT, 5_000_000) + b" " * 2_900_000) as hoarder:

        def crowd():
            assert small.client.post(CHAT, json=prompt("x " * 200_000)).status_code == 200
            return is_answered(hoarder)

        wait_until(crowd)
        assert reply_on(hoarder).status == 503
    for _ in range(5):  # what has been sent on no longer counts
        assert small.client.post(CHAT, json=prompt("x " * 1_000_000)).status_code == 200
    upstream.reply(completion("x " * 2_000_000))
    assert small.client.post(CHAT, json={}).status_code == 503


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"\x16\x03\x01 not HTTP", 400),
        (b"CONNECT a:1 HTTP/1.1\r\n\r\n", 400),
        (head("/é") + b"{}", 400),
        (head(CHAT, 2, "content-length: 3") + b"{}", 400),
        (head(CHAT, 2, "transfer-encoding: chunked") + b"0\r\n\r\n", 400),
        (b"POST / HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n1\r\n{\r\nzz\r\n", 400),
        (head(CHAT, 2, "note: " + "a" * 70_000) + b"{}", 431),
        (b"GET / HTTP/1.1\r\nnote: " + b"a" * 1_000_000, 431),
        (head(CHAT, 2, *["a: b"] * 2000) + b"{}", 431),
    ],
    ids=range(9),
)
def test_a_malformed_request_gets_an_api_error(gateway, upstream, sent, status):
    upstream.reply({})
    with gateway.connect(sent) as connection:
        reply = reply_on(connection)
        assert (reply.status, reply.json["error"]["code"]) == (status, "invalid_request")
        assert connection.recv(1) == b""
    assert upstream.calls == []


def test_pipelined_requests_are_each_screened_up_to_a_limit(gateway, upstream):
    upstream.reply({})
    dirty = json.dumps(prompt("secret")).encode()
    offer = ["upgrade: h2c", "connection: upgrade"]
    pair = head() + b"{}" + head(CHAT, len(dirty), *offer) + dirty
    with gateway.connect(pair * 100) as connection:
        statuses = [reply[:3] for reply in read_to_end(connection).split(b"HTTP/1.1 ")[1:]]
    assert statuses[:16] == [b"200", b"400"] * 8
    assert {body for _, _, body in upstream.calls} == {b"{}"}


def test_large_pipelined_bodies_wait_their_turn_and_are_served(impatient, upstream):
    upstream.stream([turn := threading.Event(), b"{}"], label="application/json")
    request = head(CHAT, 500_002) + b" " * 500_000 + b"{}"
    with impatient.connect(head() + b"{}") as connection, ThreadPoolExecutor() as pool:
        sending = pool.submit(connection.sendall, request * 10)
        wait_until(lambda: upstream.calls)
        turn.set()
        assert read_to_end(connection).count(b"HTTP/1.1 200") == 11
        sending.result()


def test_an_http_1_0_client_gets_no_chunks(gateway, upstream):
    events = chat_text(["fine ", "day"])
    upstream.stream(events)
    with gateway.connect(head().replace(b"1.1", b"1.0") + b"{}") as connection:
        headers, body = read_to_end(connection).split(b"\r\n\r\n", 1)
    assert (b"chunked" in headers, body) == (False, b"".join(events))


def test_a_body_in_chunks_of_one_byte_arrives_whole(small, upstream):
    upstream.reply({})
    body = json.dumps(prompt(" ".join(map(str, range(30_000))))).encode()
    chunks = b"".join(b"1\r\n%c\r\n" % byte for byte in body)
    request = b"POST / HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n%s0\r\n\r\n" % chunks
    with small.connect() as connection:
        for _ in range(2):
            connection.sendall(request)
            assert reply_on(connection).status == 200
    assert [call[2] for call in upstream.calls] == [body, body]


def test_trailers_do_not_become_headers(gateway, upstream):
    upstream.reply({})
    sent = b"POST / HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\nlate: 1\r\n\r\n"
    with gateway.connect(sent) as connection:
        assert reply_on(connection).status == 200
    assert "late" not in upstream.calls[0][1]


def test_a_client_that_expects_100_is_asked_only_for_a_body_that_fits(gateway, upstream):
    upstream.reply({})
    with gateway.connect(head(CHAT, 2, "expect: 100-continue")) as connection:
        assert connection.recv(25) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(b"{}")
        assert reply_on(connection).status == 200
        connection.sendall(head(CHAT, 200_000, "expect: 100-continue"))
        assert read_to_end(connection).startswith(b"HTTP/1.1 413")


def test_a_client_that_leaves_after_a_large_upload_frees_the_upstream(impatient, upstream):
    upstream.stream([HANG], status=None)
    body = json.dumps(prompt("x " * 500_000)).encode()
    with impatient.connect(head(CHAT, len(body)) + body) as connection:
        wait_until(lambda: upstream.calls)
        connection.shutdown(socket.SHUT_RDWR)
    assert upstream.abandoned.wait(10)
