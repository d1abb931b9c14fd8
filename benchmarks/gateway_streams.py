"""200 streams at once through `wordgate serve`, none lost or altered. Prints Markdown."""

import asyncio
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter

import aiohttp
from aiohttp import web
from traffic import PATH, config, prose

STREAMS = 200
EVENTS = 100
PIECE = 4  # characters an event
PAUSE = 0.03  # seconds between events, as a model writes


def events_of(text):
    deltas = [{"content": text[start : start + PIECE]} for start in range(0, len(text), PIECE)]
    chunks = [json.dumps({"choices": [{"index": 0, "delta": delta}]}) for delta in deltas]
    return [f"data: {data}\n\n".encode() for data in [*chunks, "[DONE]"]]


async def start_provider(scripts):
    """Each round's streams wait for one another, so that all of them are open at once."""
    all_open = asyncio.Event()
    open_streams = set()

    async def stream(request):
        number = (await request.json())["seed"]
        reply = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await reply.prepare(request)
        open_streams.add(number)
        if len(open_streams) == STREAMS:
            all_open.set()
        await all_open.wait()
        for event in scripts[number]:
            await reply.write(event)
            await asyncio.sleep(PAUSE)
        open_streams.remove(number)
        if not open_streams:
            all_open.clear()
        return reply

    app = web.Application()
    app.router.add_post(PATH, stream)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=STREAMS).start()
    return runner, f"http://127.0.0.1:{runner.addresses[0][1]}"


@contextmanager
def start_gateway(upstream):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "gateway.json")
        file.write_text(json.dumps(config()[0]))
        command = [sys.executable, "-m", "wordgate", "serve", "--port", "0"]
        command += ["--config", file, "--upstream", upstream]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                line = process.stderr.readline()
                yield (re.search(r"listening on (\S+),", line) or sys.exit(line))[1]
            finally:
                process.terminate()


async def run_round(session, url, scripts):
    """Return how many streams arrived byte for byte, and how long each took."""

    async def fetch(number):
        start = perf_counter()
        async with session.post(url + PATH, json={"seed": number}) as reply:
            return await reply.read() == b"".join(scripts[number]), perf_counter() - start

    intact, seconds = zip(*await asyncio.gather(*map(fetch, range(STREAMS))), strict=True)
    return sum(intact), seconds


async def main():
    rng = random.Random(0)
    scripts = [events_of(prose(rng, EVENTS * PIECE)) for _ in range(STREAMS)]
    provider, upstream = await start_provider(scripts)
    print(
        f"{STREAMS} streams open at once on loopback, each of {EVENTS} events {PAUSE * 1000:.0f} ms"
        " apart, through one worker with a word filter of 400 entries"
        " (`python benchmarks/gateway_streams.py`).\n"
    )
    print("| Route | Arrived byte for byte | Median stream | Slowest stream |\n|---|--:|--:|--:|")
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        with start_gateway(upstream) as gateway:
            (await session.get(gateway + "/health")).release()
            for name, url in [("Direct", upstream), ("Through `wordgate serve`", gateway)]:
                intact, seconds = await run_round(session, url, scripts)
                print(
                    f"| {name} | {intact} of {STREAMS} | {statistics.median(seconds):.2f} s"
                    f" | {max(seconds):.2f} s |"
                )
                if intact < STREAMS:
                    sys.exit("a stream was lost or altered")
    await provider.cleanup()


if __name__ == "__main__":
    asyncio.run(main())
