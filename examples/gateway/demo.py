"""Sends four prompts through `wordgate serve` to a local stand-in. It needs no API key."""

import json
import re
import subprocess
import sys
import threading
from http.client import HTTPConnection
from http.server import ThreadingHTTPServer
from pathlib import Path

from provider import Provider


def ask(port, text, stream=False):
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    request = {"model": "m", "messages": [{"role": "user", "content": text}], "stream": stream}
    connection.request("POST", "/v1/chat/completions", json.dumps(request))
    reply = connection.getresponse()
    documents = re.findall(r"\{.*\}", reply.read().decode())
    connection.close()

    answer, error = "", ""
    for document in map(json.loads, documents):
        error = document.get("error", {}).get("code", "")
        for choice in document.get("choices", []):
            answer += choice["delta" if stream else "message"]["content"]
    print(f"{text!r}{', streamed' * stream} -> {reply.status} {answer!r} {error}".rstrip())


def main():
    provider = ThreadingHTTPServer(("127.0.0.1", 0), Provider)
    threading.Thread(target=provider.serve_forever, daemon=True).start()
    command = [sys.executable, "-m", "wordgate", "serve", "--port", "0"]
    command += ["--config", Path(__file__).with_name("gateway.yaml")]
    command += ["--upstream", f"http://127.0.0.1:{provider.server_port}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as gateway:
        try:
            first_line = gateway.stderr.readline()
            address = re.search(r"listening on \S+:(\d+),", first_line) or sys.exit(first_line)
            port = int(address[1])
            ask(port, "Hello there", stream=True)
            ask(port, "My password is swordfish")
            ask(port, "News of Project Falcon")
            ask(port, "News of Project Falcon", stream=True)
        finally:
            gateway.terminate()


if __name__ == "__main__":
    main()
