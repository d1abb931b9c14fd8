"""`wordgate serve`: prefixes, links back to an upstream, and upstreams that misbehave."""

import http.client
import json
import os
import signal
import socket
import socketserver
import sys
import threading
import time

import anthropic
import pytest

from wordgate import ConfigError, Policy

from .servers import Gateway, wait_until
from .support import BEFORE, CHAT, entry, prompt

OK = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: 2\r\n\r\n{}"
BATCHES = "/v1/messages/batches"


class RawUpstream(socketserver.ThreadingTCPServer):
    """Gives `answer` to each request, or hangs up if that is empty."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), RawHandler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.answer, self.idle_seconds, self.calls = OK, 30, []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class RawHandler(socketserver.BaseRequestHandler):
    def handle(self):
        try:
            self.request.settimeout(30)
            while self.request.recv(2**16):
                self.server.calls.append(self.request)
                if not self.server.answer:
                    return
                self.request.sendall(self.server.answer)
                self.request.settimeout(self.server.idle_seconds)
        except OSError:
            pass


@pytest.fixture(scope="module")
def raw():
    with RawUpstream() as server:
        yield server


@pytest.fixture(scope="module")
def mounted(upstream, raw, tmp_path_factory):
    plugins = [
        entry(["secret"], BEFORE) | {"paths": ["/v1/*"]},
        entry(["teamword"], BEFORE) | {"paths": ["/team/*"]},
    ]
    upstreams = {"/team": upstream.url, "/team/deep/": upstream.url + "/base/", "/raw": raw.url}
    config = {"plugins": plugins, "upstreams": upstreams}
    with Gateway(tmp_path_factory.mktemp("gateway"), config, upstream.url + "/rest") as gateway:
        yield gateway


@pytest.mark.parametrize(
    ("path", "forwarded"),
    [
        ("/team/v1/a?b=/team", "/v1/a?b=/team"),
        ("/team", "/"),
        ("/team/deep/v1/a", "/base/v1/a"),
        ("/team/health", "/health"),
        ("/teams/a", "/rest/teams/a"),
    ],
)
def test_the_longest_prefix_chooses_the_upstream_and_is_stripped(
    mounted, upstream, path, forwarded
):
    upstream.reply({})
    assert mounted.client.get(path).status_code == 200
    assert upstream.calls[0][0] == forwarded


@pytest.mark.parametrize(
    ("path", "word", "status"),
    [
        ("/team" + CHAT, "teamword", 400),
        (CHAT, "teamword", 200),
        ("/team" + CHAT, "secret", 400),
        ("/team/deep" + CHAT, "secret", 400),
        ("/team/deep/" + CHAT, "secret", 400),
        ("/team/deep/.." + CHAT, "secret", 400),
        ("/team/deep/%2e%2E" + CHAT, "secret", 400),
        ("/team/deep/..;a" + CHAT, "secret", 400),
    ],
)
def test_a_prefix_selects_rules_and_escapes_none(mounted, upstream, path, word, status):
    upstream.reply({})
    connection = http.client.HTTPConnection(mounted.url.removeprefix("http://"), timeout=10)
    connection.request("POST", path, json.dumps(prompt(word)))
    assert (connection.getresponse().status, len(upstream.calls)) == (status, status == 200)
    connection.close()


@pytest.mark.parametrize(
    ("upstreams", "cause"),
    [
        (["http://a"], "expected a mapping"),
        ({"openai": "http://a"}, "not a prefix"),
        ({"/": "http://a"}, "not a prefix"),
        ({"/a/..": "http://a"}, "not a prefix"),
        ({"/a": "http://a", "/a/": "http://b"}, "given twice"),
        ({"/a": "api.example"}, "must be a URL"),
        ({"/a": "http://a b"}, "must be a URL"),
        ({"/a": "http://user:key@a"}, "no credentials"),
    ],
)
def test_a_mistake_in_upstreams_is_named(upstreams, cause):
    with pytest.raises(ConfigError, match=cause):
        Policy.from_dict({"plugins": [], "upstreams": upstreams})


@pytest.mark.parametrize(
    ("name", "sent", "received"),
    [
        ("location", "https://{host}/base/a?b=1#c", "/team/deep/a?b=1#c"),
        ("location", "https://127.0.0.1/base/a", "/team/deep/a"),
        ("location", "HTTP://me@{host}/base//a", "/team/deep/a"),
        ("location", "//{host}/base/a", "/team/deep/a"),
        ("location", "/base/a", "/team/deep/a"),
        ("location", "other", "/team/deep/v1/other"),
        ("location", "/outside", "/team/outside"),
        ("location", "http://127.0.0.1:1/a", "http://127.0.0.1:1/a"),
        ("link", '<http://{host}/base/a>; rel="next"', '<{proxy}/team/deep/a>; rel="next"'),
        ("link", "<//{host}/base/a>", "<{proxy}/team/deep/a>"),
        ("x-goog-upload-url", "http://{host}/base/a?id=1", "{proxy}/team/deep/a?id=1"),
        ("alt-svc", 'h2="{host}"', ""),
    ],
)
def test_no_header_leads_around_the_proxy(mounted, upstream, name, sent, received):
    upstream.reply({}, 307, **{name: sent.format(host=upstream.url.removeprefix("http://"))})
    reply = mounted.client.get("/team/deep/v1/thing")
    assert reply.headers.get(name, "") == received.format(proxy=mounted.url)


@pytest.mark.parametrize("host", [None, "https://provider.invalid"])
def test_a_batchs_results_are_fetched_through_the_proxy(mounted, upstream, host):
    batch = {"id": "b1", "results_url": f"{host or upstream.url}{BATCHES}/b1/results"}
    expected = f"{mounted.url}/team{BATCHES}/b1/results"
    upstream.reply({"data": [batch]})
    assert mounted.client.get("/team" + BATCHES).json()["data"][0]["results_url"] == expected
    assert upstream.calls[0][1]["accept-encoding"] == "identity"
    upstream.reply(batch)
    secure = mounted.client.get(f"/team{BATCHES}/b1", headers={"x-forwarded-proto": "https"})
    assert secure.json()["results_url"] == expected.replace("http:", "https:")
    with anthropic.Anthropic(base_url=mounted.url + "/team", api_key="key") as client:
        assert client.messages.batches.retrieve("b1").results_url == expected
        before = mounted.metric('requests_total{status="200"}')
        list(client.messages.batches.results("b1"))
    assert mounted.metric('requests_total{status="200"}') == before + 2


def test_a_resources_links_are_rewritten_and_its_text_is_not(mounted, raw):
    def through(document):
        body = json.dumps(document, indent=1).encode()
        raw.answer = OK.replace(b"2\r\n\r\n{}", b"%d\r\n\r\n%s" % (len(body), body))
        return body, mounted.client.get("/raw/job")

    link = raw.url + "/job/1"
    assert through({"status_url": link})[1].json() == {"status_url": mounted.url + "/raw/job/1"}
    links = through({"urls": [link], "_links": {"self": {"href": link}}})[1].json()
    assert links["urls"][0] == links["_links"]["self"]["href"] == mounted.url + "/raw/job/1"
    body, reply = through({"text": link, "uri": link, "content": [{"input": {"url": link}}]})
    assert reply.content == body


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (b"HTTP/1.1 101 Switching\r\nconnection: upgrade\r\nupgrade: a\r\n\r\n", 502),
        (b"HTTP/1.1 101 Switching\r\n\r\n", 502),
        (OK.replace(b"200", b"600"), 502),
        (OK.replace(b"200", b"999"), 502),
        (OK.replace(b"OK\r\n", b"OK\r\nnote: a\x01b\r\n"), 502),
        (OK.replace(b"OK\r\n", b"OK\r\ncontent-length: 1\r\n"), 502),
        (OK.replace(b"OK\r\n", b"OK\r\nnote: " + b"a" * 2**20 + b"\r\n"), 502),
        (b"not HTTP\r\n\r\n", 502),
        (b"HTTP/1.1 200 OK\r\ntransfer-encoding: gzip, chunked\r\n\r\n0\r\n\r\n", 502),
        (b"HTTP/1.1 199 Wait\r\ncontent-length: 2\r\n\r\nab" + OK, 502),
        (OK.replace(b"OK\r\n", b"OK\r\nnote: " + b"a" * 30_000 + b"\r\n"), 200),
        (OK.replace(b"\r\n", b"\n"), 200),
        (b"HTTP/1.1 103 Hints\r\nlink: </a>\r\n\r\n" + OK, 200),
        (OK + OK.replace(b"200", b"418"), 200),
        (b"HTTP/1.1 304 Same\r\ncontent-length: 9\r\n\r\n", 304),
    ],
    ids=range(15),
)
def test_an_odd_reply_is_passed_on_or_is_a_502(mounted, raw, answer, status):
    raw.answer = answer
    reply = mounted.client.post("/raw/a", json={})
    assert reply.status_code == status
    assert status != 502 or reply.json()["error"]["code"] == "upstream_unavailable"
    raw.answer = OK
    assert mounted.client.post("/raw/a", json={}).status_code == 200


def test_a_reply_to_head_keeps_its_length(mounted, raw):
    raw.answer = OK.removesuffix(b"{}")
    assert mounted.client.head("/raw/a").headers["content-length"] == "2"
    assert mounted.client.head("/raw/%2e%2e/a").status_code == 400


def reused_connection(gateway, raw):
    """Make requests until the proxy trusts an idle connection for a good while."""
    raw.answer = OK
    for pause in (0.6, 0):
        gateway.client.get("/raw/a")
        time.sleep(pause)
    gateway.client.get("/raw/a")
    assert raw.calls[-1] is raw.calls[-2]
    connection = raw.calls[-1]
    raw.calls.clear()
    return connection


@pytest.mark.parametrize(("method", "calls"), [("POST", 1), ("GET", 2)])
def test_a_request_that_was_read_is_repeated_only_if_that_is_harmless(mounted, raw, method, calls):
    reused_connection(mounted, raw)
    raw.answer = b""
    assert mounted.client.request(method, "/raw/a").status_code == 502
    assert len(raw.calls) == calls


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells what was not delivered")
def test_a_request_that_crosses_the_upstreams_close_is_sent_again(mounted, raw):
    idle = reused_connection(mounted, raw)
    with mounted.connect(b"GET /health HTTP/1.1\r\n\r\n") as client:
        wait_until(lambda: client.recv(2**16).endswith(b"}"))  # its head may come alone
        # Both events then wait for the proxy, which meets the request first.
        mounted.process.send_signal(signal.SIGSTOP)
        try:
            os.waitpid(mounted.process.pid, os.WUNTRACED)
            client.sendall(b"POST /raw/a HTTP/1.1\r\ncontent-length: 2\r\n\r\n{}")
            idle.shutdown(socket.SHUT_RDWR)
            wait_until(lambda: idle.fileno() < 0)
        finally:
            mounted.process.send_signal(signal.SIGCONT)
        assert client.recv(2**16).startswith(b"HTTP/1.1 200")
    assert len(raw.calls) == 1


def test_requests_as_far_apart_as_the_upstreams_patience_all_succeed(tmp_path):
    with RawUpstream() as raw, Gateway(tmp_path, {"plugins": []}, raw.url) as gateway:
        raw.idle_seconds = 0.01
        for number in range(100):
            assert gateway.client.post(CHAT, json={}).status_code == 200
            time.sleep(0.007 + number % 20 * 0.0002)
        assert len(raw.calls) == 100
