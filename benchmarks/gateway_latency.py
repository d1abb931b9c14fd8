"""The latency that GuardMiddleware adds to a chat completion. Prints Markdown."""

import asyncio
import json
import random
import statistics
import sys
from time import perf_counter_ns

from traffic import PATH, config, prose

from wordgate import Policy
from wordgate.asgi import GuardMiddleware

CALLS = 10_000
DISTINCT_BODIES = 200
SIZES = [(1, 100), (30, 1000)]  # messages, and characters in each
REPLY_CHARACTERS = 1000
HEADERS = [(b"content-type", b"application/json")]


def chat_bodies(rng, messages, length):
    request = [{"role": "user", "content": prose(rng, length)} for _ in range(messages)]
    reply = [{"message": {"role": "assistant", "content": prose(rng, REPLY_CHARACTERS)}}]
    return json.dumps({"messages": request}).encode(), json.dumps({"choices": reply}).encode()


async def echo(scope, receive, send):
    await receive()
    await send({"type": "http.response.start", "status": 200, "headers": HEADERS})
    await send({"type": "http.response.body", "body": scope["reply"]})


async def call(app, request, reply):
    """Return the nanoseconds taken, the status and the body."""
    sent = []

    async def receive():
        return {"type": "http.request", "body": request}

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "POST", "path": PATH, "headers": HEADERS, "reply": reply}
    start = perf_counter_ns()
    await app(scope, receive, send)
    return perf_counter_ns() - start, sent[0]["status"], sent[1]["body"]


async def main():
    settings, entry = config()
    guarded = GuardMiddleware(echo, Policy.from_dict(settings))
    dirty = json.dumps({"note": entry}).encode()
    if [(await call(guarded, *pair))[1] for pair in [(dirty, b"{}"), (b"{}", dirty)]] != [400, 502]:
        sys.exit("a blocked word was let through")

    print(
        f"Latency that the middleware adds: {CALLS:,} calls in one process, each less the same call"
        " to the bare app, with a word filter of 400 entries on the request and on a reply of"
        f" {REPLY_CHARACTERS:,} characters (`python benchmarks/gateway_latency.py`).\n"
    )
    print("| Messages × characters | Median | 99th percentile |\n|---|--:|--:|")
    rng = random.Random(0)
    for messages, length in SIZES:
        bodies = [chat_bodies(rng, messages, length) for _ in range(DISTINCT_BODIES)]
        added = []
        for request, reply in bodies * (CALLS // DISTINCT_BODIES):
            bare, _, _ = await call(echo, request, reply)
            taken, status, body = await call(guarded, request, reply)
            if (status, body) != (200, reply):
                sys.exit("a clean exchange was altered")
            added.append((taken - bare) / 1000)
        median, worst = statistics.median(added), statistics.quantiles(added, n=100)[-1]
        print(f"| {messages} × {length:,} | {median:.0f} µs | {worst:.0f} µs |")


if __name__ == "__main__":
    asyncio.run(main())
