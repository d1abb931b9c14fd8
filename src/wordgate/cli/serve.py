"""`wordgate serve`: run the gateway in front of one or more upstreams."""

import os
import queue
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from wordgate.cli.errors import CommandError


def _seconds(name: str, default: float, meaning: str) -> Callable[[Any], Any]:
    kind = click.FloatRange(0, min_open=True)
    return click.option(name, default=default, type=kind, metavar="SECONDS", help=meaning)


@click.command(context_settings={"show_default": True})
@click.option(
    "--config",
    "config_file",
    required=True,
    type=click.Path(path_type=Path),
    help="The policy, in YAML or JSON.",
)
@click.option("--upstream", metavar="URL", help="For paths that the config's `upstreams` leave.")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", default=8080, type=click.IntRange(0, 65535), help="0 takes a free port.")
@click.option("--workers", default=1, type=click.IntRange(1), help="Processes to run.")
@click.option("--watch", is_flag=True, help="Reload when the config or one of its lists changes.")
@click.option("--lenient", is_flag=True, help="Drop what Ferro's plugin drops, and log each.")
@click.option(
    "--log-format",
    default="text",
    type=click.Choice(["text", "json"]),
    help="With json, each line of the log is one object.",
)
@click.option(
    "--grace",
    default=30,
    type=click.IntRange(1),
    metavar="SECONDS",
    help="How long a stop waits for requests under way.",
)
@_seconds("--timeout", 600, "How long the upstream may stay silent.")
@_seconds("--header-timeout", 10, "How long a client may take to send a request's headers.")
@_seconds("--upload-timeout", 20, "How long a client may take to send each 16 KiB of a body.")
@_seconds("--send-timeout", 30, "How long a client may read none of a reply.")
@_seconds("--idle-timeout", 20, "How long a connection may wait for its next request.")
@click.option(
    "--max-connections",
    default=4096,
    type=click.IntRange(1),
    help="For each worker. It is lowered to fit the limit on open files.",
)
@click.option(
    "--max-buffered-bytes",
    type=click.IntRange(1),
    show_default="128 MiB, or the config's largest request and reply",
    help="What each worker may hold of all bodies together.",
)
def serve(**options: Any) -> None:
    """Screen the traffic between clients and their LLM providers.

    SIGHUP reloads the config. /health and /metrics are answered here, not forwarded.
    """
    hangups: queue.SimpleQueue[object] = queue.SimpleQueue()
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, lambda number, frame: hangups.put(number))
    try:
        from wordgate.gateway.proxy import server
        from wordgate.gateway.proxy.settings import Settings
    except ModuleNotFoundError as error:
        raise CommandError(f"serve needs {error.name}: install wordgate's `server` extra") from None
    settings = Settings(**options)
    try:
        server.serve(settings, hangups)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else str(error)
        raise CommandError(f"cannot serve on {settings.host}:{settings.port}: {cause}") from None
