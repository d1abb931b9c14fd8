"""`wordgate serve` on loopback: its cost, and what one client or a reload does to the others."""

import json
import random
import shutil
import signal
import socket
import statistics
import string
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial

import pytest

from .proxy_rig import Rig, bystanders, chat, cpu_per_request, wait_until
from .traffic import PATH, config

resource = pytest.importorskip("resource")

COST = "The proxy's CPU for each request"
HOLDING_UP = "The proxy under strain"
SIZE = 10_000_000
MANY = 99_000  # just under the cap on a request's values


def repeated(text):
    return chat(text * (SIZE // (len(json.dumps(text)) - 2)))


def encoded(value):
    return json.dumps(value, separators=(",", ":")).encode()


WORST_BODIES = {
    "`$`": lambda: repeated("$"),
    "`\\|` and an entry": lambda: chat("|" * SIZE + " illegal"),
    "near misses": lambda: repeated("|||||||!||| ||||||||i|||||||||-|||||||||"),
    "accents and ligatures": lambda: repeated("e\u0301\ufdfa"),
    "escapes within escapes": lambda: repeated('{"a":"\\\\n\\u0041"}'),
    "700,000 keys": lambda: encoded({f"k{n}": 1 for n in range(700_000)}),
    "long keys, under the cap": lambda: encoded({f"{n:>190}": 1 for n in range(MANY // 2)}),
    "strings, under the cap": lambda: encoded({"a": [f"é {n} " * 7 for n in range(MANY)]}),
    "half an emoji": lambda: encoded({"a": ["\ud83d", *[{"a": "b " * 90}] * (MANY // 3)]}),
    "numbers and half an emoji": lambda: b'[%s"\\ud83d"]' % (b"1.234e-300," * (SIZE // 11)),
    "long numbers": lambda: b"[%s]" % b",".join([b"7" * 4000] * (SIZE // 4001)),
}
WORST_FRAMINGS = {
    "chunks of one byte": b"transfer-encoding: chunked\r\n\r\n%s0\r\n\r\n"
    % (b"1\r\na\r\n" * 500_000),
    "empty headers": b"a:\r\n" * 500_000,
}


def rule(plugin, **settings):
    return {"plugins": [{"name": plugin, "stage": "before_request", "config": settings}]}


def percentile_99(times):
    return statistics.quantiles(times, n=100, method="inclusive")[-1]


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as rig:
        yield rig


def test_cpu_for_each_request(rig, record, pytestconfig):
    settings, entry = config()
    rig.configure(settings)
    servers = {"wordgate": rig.wordgate(), "bare": rig.bare_forwarder()}
    assert [server.post(chat(entry)) for server in servers.values()] == [400, 400]
    if shutil.which("nginx"):
        servers["nginx"] = rig.nginx()
    costs = {name: [] for name in servers}
    for _ in range(1 if pytestconfig.option.short else 5):
        for name, server in servers.items():
            costs[name].append(cpu_per_request(server, 4000))
    cost = {name: statistics.median(values) for name, values in costs.items()}
    add = partial(record, COST, ("a 2 KB request, screened both ways",), cost["wordgate"], "µs")
    add({"a bare forwarder on aiohttp and uvloop": cost["bare"]}, goal=1 / 1.25)
    if "nginx" in cost:
        add({"nginx, which screens nothing": cost["nginx"]})


@pytest.mark.slow
def test_others_while_one_client_sends_the_worst_bodies(rig, record):
    rig.configure(rule("keyword-filter", words=["illegal"], builtin="en"))
    server = rig.wordgate()
    for name, make in WORST_BODIES.items():
        body, end = make(), time.monotonic() + 1.2
        with bystanders(server) as times:
            while time.monotonic() < end:
                assert server.post(body) in (200, 400)
        case = ("the others' 99th percentile", f"10 MB of {name}")
        record(HOLDING_UP, case, percentile_99(times), "ms", limit=100)


@pytest.mark.slow
def test_long_requests_while_several_clients_send_bad_bodies(rig, record):
    rig.configure(rule("keyword-filter", words=["illegal"], builtin="en"))
    server = rig.wordgate()
    bodies = [WORST_BODIES["accents and ligatures"]()] * 8
    with bystanders(server, body=chat("fine " * 8000)) as times, ThreadPoolExecutor(8) as pool:
        assert set(pool.map(server.post, bodies)) == {200}
    case = ("the slowest request of 40 KB", "eight times 10 MB of accents and ligatures at once")
    record(HOLDING_UP, case, max(times), "ms")


@pytest.mark.slow
@pytest.mark.parametrize("name", WORST_FRAMINGS)
def test_others_while_one_client_sends_the_worst_framing(rig, record, name):
    rig.configure(config()[0])
    server = rig.wordgate()
    sent, end = f"POST {PATH} HTTP/1.1\r\n".encode() + WORST_FRAMINGS[name], time.monotonic() + 1
    with bystanders(server) as times:
        while time.monotonic() < end:
            with socket.create_connection(("127.0.0.1", server.port), 30) as connection:
                connection.sendall(sent)
                assert connection.recv(10) == b"HTTP/1.1 4"
    record(HOLDING_UP, ("the others' 99th percentile", name), percentile_99(times), "ms", limit=100)


@pytest.mark.slow
def test_two_thousand_silent_and_slow_connections(rig, record):
    rig.configure(config()[0])
    few_files = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (1024, 1024))
    server = rig.wordgate("--header-timeout=2", "--upload-timeout=2", preexec_fn=few_files)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))
    head = f"POST {PATH} HTTP/1.1\r\ncontent-length: 1000\r\n\r\n".encode()
    with ExitStack() as stack:
        connections = []
        for sent in [b"", head[:20], head, head + b"{"] * 500:
            connection = socket.create_connection(("127.0.0.1", server.port), 30)
            connections.append(stack.enter_context(connection))
            with suppress(ConnectionError):  # it has been refused already
                connection.sendall(sent)
        start = time.monotonic()
        wait_until(lambda: server.post() == 200)
        waited = time.monotonic() - start
        assert {each.recv(12) for each in connections} == {b"HTTP/1.1 408", b"HTTP/1.1 503"}
        assert server.post() == 200
    assert "Traceback" not in server.log
    case = "2,000 silent and slow connections, 1,024 files, timeouts of 2 s"
    record(HOLDING_UP, (case, "until a request succeeds"), waited, "s", limit=2.5)
    record(HOLDING_UP, (case, "log"), server.log.count("WARNING"), "warnings", limit=10)


@pytest.mark.slow
def test_stalled_uploads(rig, record):
    rig.configure(config()[0])
    server = rig.wordgate()
    before = most = server.megabytes
    start = f"POST {PATH} HTTP/1.1\r\ncontent-length: {SIZE + 1}\r\n\r\n".encode() + b" " * SIZE
    with ExitStack() as stack:
        for _ in range(40):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port))).sendall(start)
            assert server.post() == 200
            most = max(most, server.megabytes)
    record(HOLDING_UP, ("40 stalled uploads of 10 MB", "memory"), most - before, "MB", limit=200)


@pytest.mark.slow
@pytest.mark.parametrize(("entries", "reloads"), [(100_000, 100), (1_000_000, 1)])
def test_reloads_under_load(rig, record, entries, reloads):
    rng = random.Random(0)
    words = "\n".join("".join(rng.choices(string.ascii_lowercase, k=9)) for _ in range(1, entries))
    file = rig.folder / "words.txt"
    file.write_text(f"{words}\nedition0x")
    rig.configure(rule("word-filter", words_file=file.name))
    server = rig.wordgate()
    one_policy = server.megabytes
    with bystanders(server) as times:
        for number in range(1, reloads + 1):
            file.write_text(f"{words}\nedition{number}x")
            server.process.send_signal(signal.SIGHUP)
            wait_until(lambda number=number: server.log.count("reloaded the config") == number)
            assert server.post(chat(f"edition{number}x")) == 400
        time.sleep(0.5)  # the old policy's memory is given back after the switch
    case = f"{entries:,} entries, reloads: {reloads}"
    rivals = {"before the first": one_policy}
    record(HOLDING_UP, (case, "memory"), server.megabytes, "MB", rivals, goal=1 / 2)
    record(HOLDING_UP, (case, "slowest request"), max(times), "ms", limit=100)
