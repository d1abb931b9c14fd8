"""The servers around the proxy's benchmarks: `provider PORT`, or `bare PORT UPSTREAM CONFIG`."""

import asyncio
import json
import random
import sys

import aiohttp
import httptools
import uvloop
from aiohttp import web
from traffic import prose

from wordgate import Policy

ANSWER = {"choices": [{"message": {"role": "assistant", "content": prose(random.Random(0), 1000)}}]}
BODY = json.dumps(ANSWER).encode()
REPLY = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%s" % (
    len(BODY),
    BODY,
)


class Provider(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport = transport
        self.parser = httptools.HttpRequestParser(self)

    def data_received(self, data):
        self.parser.feed_data(data)

    def on_message_complete(self):
        self.transport.write(REPLY)


async def provider():
    return Provider


async def bare(upstream, config_file):
    """The least that screens both ways: no limits, no streams, no metrics, one header."""
    policy, session = Policy.load(config_file), aiohttp.ClientSession()

    async def forward(request):
        body = await request.read()
        if policy.check_request(body, request.path):
            return web.Response(status=400)
        headers = {"content-type": "application/json"}
        async with session.post(upstream + request.path, data=body, headers=headers) as reply:
            body = await reply.read()
        if policy.check_response(body, request.path):
            return web.Response(status=502)
        return web.Response(body=body, headers=headers)

    return web.Server(forward, access_log=None)


async def main(role, port, *arguments):
    protocol = await {"provider": provider, "bare": bare}[role](*arguments)
    server = await asyncio.get_running_loop().create_server(protocol, "127.0.0.1", int(port))
    await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
