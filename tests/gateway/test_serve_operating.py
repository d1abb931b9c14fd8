"""`wordgate serve`: its log and metrics, watching its files, and the life of its processes."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from .servers import HANG, Gateway, needs_signals, wait_until
from .support import AFTER, BEFORE, CHAT, chat_text, chunk, completion, entry, prompt

CONFIG = {"plugins": [entry(["secret"], BEFORE), entry(["badword"], AFTER)]}
LISTED = {"plugins": [{"name": "word-filter", "stage": BEFORE, "config": {"words_file": "a.txt"}}]}
CLOSE = {"connection": "close"}

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def status_of(gateway, text):
    return gateway.client.post(CHAT, json=prompt(text), headers=CLOSE).status_code


def hashes_of(gateway):
    return re.findall(r'policy_info\{hash="(\w+)"\} (\d+)', gateway.client.get("/metrics").text)


def workers_of(gateway):
    pid = gateway.process.pid
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [int(n) for n in children if b"spawn_main" in Path(f"/proc/{n}/cmdline").read_bytes()]


def is_listening(gateway):
    try:
        gateway.connect().close()
    except ConnectionError:
        return False
    return True


@pytest.mark.parametrize(
    ("offered", "is_kept"), [(b"a-1", True), (b"", False), (b"a" * 129, False), (b"\xe9\ta", False)]
)
def test_a_refusal_and_its_log_line_share_an_id(gateway, offered, is_kept):
    reply = gateway.client.post(CHAT, json=prompt("secret"), headers={"x-request-id": offered})
    name = reply.headers["x-request-id"]
    assert (name.encode() == offered) == is_kept
    assert f"location=messages[0].content request_id={name}\n" in gateway.log


def test_the_upstreams_id_is_kept_except_on_a_refusal(gateway, upstream):
    def ids(body, status):
        upstream.reply(body, status, x_request_id="theirs")
        headers = gateway.client.post(CHAT, json={}, headers={"x-request-id": "ours"}).headers
        return headers["x-request-id"], headers.get("x-wordgate-request-id")

    assert ids(completion("fine"), 200) == ids({"error": "busy"}, 429) == ("theirs", "ours")
    assert ids(completion("badword"), 200) == ids({"error": "badword"}, 429) == ("ours", None)


def test_the_json_log_and_the_metrics(upstream, tmp_path):
    upstream.reply(completion("fine"))
    with Gateway(tmp_path, CONFIG, upstream.url, "--log-format", "json") as gateway:
        for padding in (0, 500_000):  # a large body is screened in a thread
            body = prompt("private " * padding + "private secret")
            gateway.client.post(CHAT + "?key=private", json=body, headers={"x-request-id": "a"})
        gateway.client.post(CHAT, content=b"{private")
        assert status_of(gateway, "fine") == 200
        labels = 'outcome="blocked",rule="word-filter",stage="before_request"'
        assert gateway.metric(f"rule_verdicts_total{{{labels}}}") == 2
        assert gateway.metric('screening_seconds_count{stage="before_request"}') == 4
        assert gateway.metric('screening_seconds_count{stage="after_request"}') == 1
        assert gateway.metric('screening_seconds_sum{stage="after_request"}') > 0
    records = [json.loads(line) for line in gateway.log.splitlines()]
    *matches, unreadable = [record for record in records if "action" in record]
    expected = {
        "request_id": "a",
        "path": CHAT,
        "rule": "word-filter",
        "action": "blocked",
        "category": None,
        "entry": "secret",
        "location": "messages[0].content",
    }
    assert [{key: record[key] for key in expected} for record in matches] == [expected] * 2
    assert unreadable["action"] == "unreadable"
    assert unreadable["request_id"] not in ("", "a")
    assert "private" not in gateway.log


@pytest.mark.parametrize("workers", [1, 2])
def test_masking_is_counted_and_logged_under_the_rules_id(upstream, tmp_path, workers):
    config = {"plugins": [entry(["secret"], [BEFORE, AFTER], id="é", mode="mask", replacement="#")]}
    options = ["--log-format=json", f"--workers={workers}"]
    with Gateway(tmp_path, config, upstream.url, *options) as gateway:
        gateway.client.headers["x-request-id"] = "ours"
        for text in ("a ", "a " * 200_000):
            upstream.reply(completion(text + "secret"), x_request_id="theirs")
            body = json.dumps(prompt(text + "secret")).encode()
            reply = gateway.client.post(CHAT, content=iter([body]))
            assert json.loads(upstream.calls[0][2]) == prompt(text + "#")
            assert reply.json() == completion(text + "#")
            assert reply.headers["x-request-id"] == "theirs"
        upstream.stream(chat_text(["a sec", "ret"]))
        assert "#" in gateway.client.post(CHAT, json={}).text
        for stage, count in ((BEFORE, 2), (AFTER, 3)):
            labels = f'{{outcome="masked",rule="é",stage="{stage}"}}'
            assert gateway.metric("rule_verdicts_total" + labels) == count
            labels = labels.replace('rule="é"', 'plugin="word-filter"')
            assert gateway.metric("verdicts_total" + labels) == count
    findings = [json.loads(line) for line in gateway.log.splitlines() if '"action"' in line]
    told = [(each["rule"], each["action"], each["entry"], each["request_id"]) for each in findings]
    assert told == [("é", "masked", "secret", "ours")] * 5


@needs_signals
@pytest.mark.parametrize("workers", [1, 2])
def test_watching_follows_lists_links_and_files_that_come_late(upstream, tmp_path, workers):
    def publish(word):
        """As Kubernetes updates a ConfigMap."""
        (tmp_path / word).mkdir()
        (tmp_path / word / "a.txt").write_text(word)
        (tmp_path / "..new").symlink_to(word)
        (tmp_path / "..new").replace(tmp_path / "..data")

    def await_reload(number):
        wait_until(lambda: gateway.log.count("reloaded the config") == number * workers)

    upstream.reply({})
    publish("first")
    (tmp_path / "a.txt").symlink_to("..data/a.txt")
    with Gateway(tmp_path, LISTED, upstream.url, "--watch", f"--workers={workers}") as gateway:
        wait_until(lambda: [count for _, count in hashes_of(gateway)] == [str(workers)])
        first = hashes_of(gateway)
        publish("second")
        await_reload(1)
        assert (status_of(gateway, "first"), status_of(gateway, "second")) == (200, 400)
        assert hashes_of(gateway) != first

        gateway.config_file.write_text(json.dumps(LISTED).replace("a.txt", "b.txt"))
        wait_until(lambda: gateway.metric("reload_failures_total") == 1)
        assert status_of(gateway, "second") == 400
        (tmp_path / "b.txt").write_text("# the same list again\nfirst\n")
        await_reload(2)
        assert hashes_of(gateway) == first


@needs_signals
def test_sighup_while_the_config_is_first_read_is_a_reload(upstream, tmp_path):
    os.mkfifo(tmp_path / "a.txt")
    gateway = Gateway(tmp_path, LISTED, upstream.url)
    with (tmp_path / "a.txt").open("w") as fifo:  # this waits for the proxy to open it
        gateway.config_file.write_text(json.dumps(CONFIG))
        gateway.process.send_signal(signal.SIGHUP)
        fifo.write("older\n")
    with gateway:
        wait_until(lambda: status_of(gateway, "secret") == 400)


@needs_signals
def test_sighup_while_the_command_is_imported_is_ignored(upstream, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import signal, sys\n"
        "def hang_up(event, details):\n"
        "    if event == 'import' and details[0] == 'click':\n"
        "        print('hanging up', file=sys.stderr)\n"
        "        signal.raise_signal(signal.SIGHUP)\n"
        "sys.addaudithook(hang_up)"
    )
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    with Gateway(tmp_path, CONFIG, upstream.url, env=os.environ | {"PYTHONPATH": path}) as gateway:
        assert "hanging up" in gateway.log
        assert status_of(gateway, "secret") == 400


@needs_proc
def test_workers_outlive_their_folder_and_each_other_but_not_their_supervisor(upstream, tmp_path):
    upstream.reply({})
    folder = tmp_path / "temporary"
    folder.mkdir()
    options = {"env": os.environ | {"TMPDIR": str(folder)}, "start_new_session": True}
    config = CONFIG | {"pass_through": ["/upload"]}
    with Gateway(tmp_path, config, upstream.url, "--workers=2", **options) as gateway:

        def upload():
            return gateway.client.post("/upload", content=iter([b"a" * 2**21])).status_code

        assert upload() == 200
        shutil.rmtree(folder)
        assert upload() == 200
        assert gateway.metric('requests_total{status="200"}') == 2

        wait_until(lambda: gateway.log.count("screening every path") == 2)
        os.killpg(gateway.process.pid, signal.SIGHUP)
        wait_until(lambda: gateway.log.count("reloaded the config") == 2)
        gateway.config_file.write_text("{")
        for pid in workers_of(gateway):
            os.kill(pid, signal.SIGKILL)
            wait_until(lambda pid=pid: f"worker {pid} died (signal 9)" in gateway.log)
        assert status_of(gateway, "secret") == 400
        assert gateway.metric('requests_total{status="200"}') == 2

        upstream.stream([chunk(content="fine "), HANG])
        with gateway.client.stream("POST", CHAT, json={}) as reply:
            gateway.process.kill()
            assert b'"code":"shutting_down"' in reply.read()
        wait_until(lambda: not is_listening(gateway))


@needs_signals
@pytest.mark.parametrize("workers", [1, 2])
def test_the_end_of_the_grace_period_is_an_error_for_each_client(upstream, tmp_path, workers):
    request = b"POST /v1/messages HTTP/1.1\r\ncontent-length: 2\r\n\r\n{}"
    with Gateway(tmp_path, CONFIG, upstream.url, "--grace=1", f"--workers={workers}") as gateway:
        upstream.stream([HANG], status=None)
        with gateway.connect(request) as waiting:
            wait_until(lambda: upstream.calls)
            upstream.stream([chunk(content="fine "), chunk(content="bad"), HANG])
            with gateway.client.stream("POST", CHAT, json={}) as reply:
                gateway.process.terminate()
                body = reply.read()
            assert body.startswith(chunk(content="fine "))
            assert b'"code":"shutting_down"' in body
            assert b'"bad"' not in body
            assert waiting.recv(12, socket.MSG_WAITALL) == b"HTTP/1.1 503"
        assert gateway.process.wait(30) == 0


def test_with_no_upstream_at_all_it_does_not_start(gateway):
    command = [sys.executable, "-m", "wordgate", "serve", "--config", gateway.config_file]
    result = subprocess.run([*command, "--port=0"], capture_output=True, text=True, timeout=30)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "give --upstream" in result.stderr
