"""Starts servers on loopback, and puts a bounded load on them."""

import http.client
import json
import random
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from threading import Event

import psutil

from .traffic import PATH, prose

PEERS = Path(__file__).with_name("proxy_peers.py")
# What OpenAI's SDK sends, give or take.
HEADERS = {"content-type": "application/json", "authorization": "Bearer " + "k" * 50} | {
    f"x-client-{number}": "some value" for number in range(10)
}
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
  access_log off; keepalive_requests 1000000;
  client_body_temp_path .; proxy_temp_path .;
  fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  upstream provider { server 127.0.0.1:%d; keepalive 32; keepalive_requests 1000000; }
  server {
    listen 127.0.0.1:%d;
    location / {
      proxy_pass http://provider; proxy_http_version 1.1; proxy_set_header Connection "";
    }
  }
}
"""


def chat(text):
    return json.dumps({"messages": [{"role": "user", "content": text}]}).encode()


REQUEST = chat(prose(random.Random(1), 2000))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)


class Server:
    def __init__(self, process, port, log_file):
        self.process, self.port, self.log_file = psutil.Process(process.pid), port, log_file
        self.url = f"http://127.0.0.1:{port}"

    @property
    def log(self):
        return self.log_file.read_text()

    @property
    def cpu_seconds(self):
        return sum(self.process.cpu_times()[:2])

    @property
    def megabytes(self):
        return self.process.memory_info().rss / 1e6

    def is_listening(self):
        assert self.process.status() != psutil.STATUS_ZOMBIE, self.log
        return any(each.status == psutil.CONN_LISTEN for each in self.process.net_connections())

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30))

    def post(self, body=REQUEST):
        with self.connect() as connection:
            return post(connection, body)


def post(connection, body=REQUEST):
    connection.request("POST", PATH, body, HEADERS)
    return finish(connection)


def finish(connection):
    reply = connection.getresponse()
    reply.read()
    return reply.status


class Rig(ExitStack):
    """Its servers are stopped when it is closed."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.config_file = folder / "gateway.json"
        self.provider = self._start(lambda port: [sys.executable, PEERS, "provider", port])

    def configure(self, config):
        self.config_file.write_text(json.dumps(config))

    def wordgate(self, *options, **process_options):
        command = [sys.executable, "-m", "wordgate", "serve", "--config", self.config_file]
        command += ["--upstream", self.provider.url, *options]
        server = self._start(lambda port: [*command, "--port", port], **process_options)
        assert server.post() == 200
        return server

    def bare_forwarder(self):
        arguments = [self.provider.url, self.config_file]
        return self._start(lambda port: [sys.executable, PEERS, "bare", port, *arguments])

    def nginx(self):
        def command(port):
            (self.folder / "nginx.conf").write_text(NGINX % (self.provider.port, port))
            return ["nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]

        return self._start(command)

    def _start(self, command, **process_options):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        log_file = self.folder / f"{port}.log"
        with log_file.open("w") as log:
            process = subprocess.Popen(list(map(str, command(port))), stderr=log, **process_options)
        self.enter_context(process)
        self.callback(process.terminate)
        server = Server(process, port, log_file)
        wait_until(server.is_listening)
        return server


def cpu_per_request(server, requests, clients=16):
    """In microseconds, with `clients` requests under way at a time."""
    with ExitStack() as stack:
        connections = [stack.enter_context(server.connect()) for _ in range(clients)]
        before = server.cpu_seconds
        for _ in range(requests // clients):
            for connection in connections:
                connection.request("POST", PATH, REQUEST, HEADERS)
            assert set(map(finish, connections)) == {200}
        return (server.cpu_seconds - before) / (requests // clients * clients) * 1e6


@contextmanager
def bystanders(server, clients=4, pause=0.01, body=REQUEST):
    """Ordinary clients, each of whose requests must succeed. Gives their times, in milliseconds."""
    times, done = [], Event()

    def keep_asking():
        with server.connect() as connection:
            while not done.wait(pause):
                start = time.perf_counter()
                assert post(connection, body) == 200
                times.append((time.perf_counter() - start) * 1000)

    with ThreadPoolExecutor(clients) as pool:
        futures = [pool.submit(keep_asking) for _ in range(clients)]
        try:
            yield times
        finally:
            done.set()
        for future in futures:
            future.result()
