"""A stand-in for a model provider. Its chat completions shout the last message back."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        answer = request["messages"][-1]["content"].upper()
        streamed = request.get("stream")
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if streamed else "application/json")
        self.end_headers()
        if not streamed:
            self.wfile.write(reply("message", answer, "stop"))
            return
        pieces = [answer[start : start + 4] for start in range(0, len(answer), 4)]
        chunks = [reply("delta", piece) for piece in pieces] + [reply("delta", "", "stop")]
        for data in [*chunks, b"[DONE]"]:
            self.wfile.write(b"data: " + data + b"\n\n")

    def handle(self):
        with suppress(ConnectionError):  # the gateway hangs up on a reply that it blocks
            super().handle()

    def log_message(self, *arguments):
        pass


def reply(field, text, finish_reason=None):
    choice = {"index": 0, field: {"role": "assistant", "content": text}}
    return json.dumps({"choices": [choice | {"finish_reason": finish_reason}]}).encode()


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", 8000), Provider).serve_forever()
