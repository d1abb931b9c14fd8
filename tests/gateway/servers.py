"""A scripted upstream and a real `wordgate serve`, both on loopback."""

import json
import re
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

DIE, HANG = "die", "hang"
"""Steps of a script: drop the connection; wait until the gateway drops it."""

needs_signals = pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs POSIX signals")


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return result


class Upstream(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, handler=None, tls=None):
        super().__init__(("127.0.0.1", 0), handler or Handler)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        self.reply({})
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def reply(self, body, status=200, **headers):
        self.stream([json.dumps(body).encode()], status, "application/json", **headers)

    def stream(self, steps, status=200, label="text/event-stream", **headers):
        """A step is bytes, DIE, HANG or an Event to wait for. With no status, no head is sent."""
        self.script = (steps, status, {"content_type": label, **headers})
        self.calls = []
        self.abandoned = threading.Event()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.abandoned = threading.Event()
        try:
            super().handle()
        except OSError:  # the gateway hung up before the script had ended
            self.abandoned.set()

    def do_POST(self):
        self.abandoned = self.server.abandoned
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.calls.append((self.requestline.split()[1], self.headers, body))
        steps, status, headers = self.server.script
        is_chunked = headers.get("connection") != "close"
        if status:
            self.send_response(status)
            if is_chunked:
                self.send_header("transfer-encoding", "chunked")
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
        for step in [*steps, b""]:
            if step in (DIE, HANG):
                if step == HANG and select.select([self.connection], [], [], 30)[0]:
                    self.abandoned.set()
                self.close_connection = True
                return
            if isinstance(step, bytes):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(step), step) if is_chunked else step)
            else:
                step.wait(30)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


class Gateway:
    def __init__(self, folder, config, upstream_url, *options, **process_options):
        self.config_file, self._log_file = folder / "gateway.json", folder / "log"
        self.config_file.write_text(json.dumps(config))
        command = [sys.executable, "-m", "wordgate", "serve", "--port", "0", *options]
        command += ["--config", self.config_file]
        command += ["--upstream", upstream_url] if upstream_url else []
        with self._log_file.open("w") as log:
            self.process = subprocess.Popen(command, stderr=log, **process_options)

    def __enter__(self):
        try:
            self.url = wait_until(lambda: re.search(r"listening on (\S+),", self.log))[1]
            self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=30)
            assert self.client.get("/health").json() == {"status": "ok"}
        except BaseException:
            self.process.terminate()
            raise
        return self

    def __exit__(self, *error):
        self.client.close()
        self.process.terminate()
        self.process.wait(30)
        assert "Traceback" not in self.log, self.log

    @property
    def log(self):
        return self._log_file.read_text()

    def connect(self, data=b""):
        """A bare socket, on which `data` has been sent."""
        connection = socket.create_connection(("127.0.0.1", int(self.url.rpartition(":")[2])), 10)
        connection.sendall(data)
        return connection

    def metric(self, series):
        """The value of a series, named without `wordgate_`. 0 if there is none."""
        lines = self.client.get("/metrics").text.splitlines()
        values = dict(line.rsplit(" ", 1) for line in lines)
        return float(values.get(f"wordgate_{series}", 0))
