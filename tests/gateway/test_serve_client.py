"""`wordgate serve` as its upstreams' client, with TLS and without."""

import os
import random
import shutil
import socket
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from .servers import Gateway, Handler, Upstream

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")


def sized(body, status=200):
    return b"HTTP/1.1 %d A\r\ncontent-length: %d\r\n\r\n%s" % (status, len(body), body)


class Acting(Handler):
    """Leaves all but the request's head to the server's `act`."""

    def do_POST(self):
        self.server.calls.append(self)
        self.server.act(self)

    do_GET = do_DELETE = do_POST

    def read_body(self):
        return self.rfile.read(int(self.headers.get("content-length", 0)))


def echo(call):
    call.wfile.write(sized(call.read_body() or call.path.encode()))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It holds an authority's certificate, and one for 127.0.0.1 that the authority signed."""
    folder = tmp_path_factory.mktemp("tls")
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for command in (
        f"{new} -subj /CN=ca -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign",
        f"{new} -subj /CN=a -keyout a.key -out a.pem -addext subjectAltName=IP:127.0.0.1"
        " -addext basicConstraints=CA:FALSE -CA ca.pem -CAkey ca.key",
    ):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def servers(folder):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "a.pem", folder / "a.key")
    with Upstream(Acting) as plain, Upstream(Acting, context) as secure:
        yield {"/plain": plain, "/secure": secure}
        plain.shutdown()
        secure.shutdown()


@pytest.fixture(scope="module")
def proxy(folder, servers):
    upstreams = {prefix: server.url for prefix, server in servers.items()}
    upstreams["/misnamed"] = upstreams["/secure"].replace("127.0.0.1", "localhost")
    upstreams["/not-tls"] = upstreams["/plain"].replace("http:", "https:")
    trusting = os.environ | {"SSL_CERT_FILE": str(folder / "ca.pem")}
    with Gateway(folder, {"plugins": [], "upstreams": upstreams}, None, env=trusting) as gateway:
        yield gateway


@pytest.fixture(params=["/plain", "/secure"])
def peer(request, proxy, servers):
    """An upstream to which the proxy holds an idle connection that it trusts."""
    server = servers[request.param]
    server.prefix, server.act, server.calls = request.param, echo, []
    while len(server.calls) < 2 or server.calls[-1] is not server.calls[-2]:
        assert len(server.calls) < 50, "no connection is reused"
        assert proxy.client.get(server.prefix).status_code == 200
    server.calls = []
    return server


def test_a_certificate_must_be_trusted_and_name_the_host(proxy, servers, tmp_path):
    assert proxy.client.get("/misnamed").status_code == 502
    assert "not valid for 'localhost'" in proxy.log
    assert proxy.client.get("/not-tls").status_code == 502
    assert proxy.client.get("/neither").json()["error"]["code"] == "no_upstream"
    with Gateway(tmp_path, {"plugins": []}, servers["/secure"].url) as distrusting:
        assert distrusting.client.get("/").status_code == 502
        assert "its certificate" in distrusting.log


@pytest.mark.parametrize("is_sized", [True, False])
def test_a_long_reply_is_whole_though_the_upstream_closes_at_once(proxy, peer, is_sized):
    body = random.Random(0).randbytes(3_000_000)

    def act(call):
        length = b"content-length: %d\r\n" % len(body) if is_sized else b""
        call.wfile.write(b"HTTP/1.1 200 OK\r\nconnection: close\r\n%s\r\n%s" % (length, body))
        call.close_connection = True

    peer.act = act
    for _ in range(5):
        assert proxy.client.get(peer.prefix).content == body


def test_a_client_that_pauses_slows_the_upstream(proxy, peer):
    size, is_written = 2**26, threading.Event()
    peer.act = lambda call: (call.wfile.write(sized(bytes(size))), is_written.set())
    with proxy.client.stream("GET", peer.prefix) as reply:
        assert not is_written.wait(0.3)
        assert sum(map(len, reply.iter_raw())) == size


def test_a_reply_may_begin_before_the_request_is_read(proxy, peer):
    def act(call):
        call.wfile.write(sized(b"ok").removesuffix(b"ok"))
        call.read_body()
        call.wfile.write(b"ok")

    peer.act = act
    assert proxy.client.post(peer.prefix, content=bytes(2**25)).text == "ok"


def test_a_post_that_was_read_is_not_sent_again(proxy, peer):
    peer.act = lambda call: (call.read_body(), call.connection.shutdown(socket.SHUT_RDWR))
    assert proxy.client.post(peer.prefix, content=b"a").status_code == 502
    assert len(peer.calls) == 1


@pytest.mark.parametrize("status", [204, 304])
def test_a_body_that_must_not_come_is_not_the_next_reply(proxy, peer, status):
    late = sized(b"for another client")

    def act(call):
        peer.act = echo
        call.wfile.write(sized(late, status).removesuffix(late))
        call.rfile.peek(1)  # the next request, or the close
        call.wfile.write(late)

    peer.act = act
    assert proxy.client.get(peer.prefix).status_code == status
    assert proxy.client.get(peer.prefix + "/mine").text == "/mine"


@pytest.mark.parametrize(("method", "status"), [("GET", 200), ("DELETE", 200), ("POST", 404)])
def test_a_body_that_the_upstream_ignores_is_not_answered_to_another(proxy, peer, method, status):
    def act(call):
        if call.path == "/inner":
            call.rfile.peek(1)
        call.wfile.write(sized(call.path.encode(), status))

    peer.act = act
    proxy.client.request(method, peer.prefix, content=b"GET /inner HTTP/1.1\r\n\r\n")
    assert proxy.client.get(peer.prefix + "/mine").text == "/mine"
    assert method == "POST" or "/inner" not in [call.path for call in peer.calls]


def test_each_client_gets_its_own_reply_while_others_leave(proxy, peer):
    def ask(seed):
        rng = random.Random(seed)
        with httpx.Client(base_url=proxy.url, trust_env=False, timeout=30) as client:
            for _ in range(15):
                body = rng.randbytes(rng.choice([10, 100_000, 600_000]))
                head = f"POST {peer.prefix} HTTP/1.1\r\ncontent-length: {len(body)}\r\n\r\n"
                with proxy.connect(head.encode() + body[: rng.choice([5, None])]):
                    time.sleep(rng.random() / 500)
                assert client.post(peer.prefix, content=body[::-1]).content == body[::-1]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ask, range(4)))
