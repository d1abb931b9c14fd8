"""`wordgate serve`: run the gateway in front of one upstream."""

import os
from pathlib import Path
from typing import Any

import click

from wordgate.cli.errors import CommandError


@click.command(context_settings={"show_default": True})
@click.option(
    "--config",
    "config_file",
    required=True,
    type=click.Path(path_type=Path),
    help="The policy, in YAML or JSON.",
)
@click.option("--upstream", required=True, metavar="URL", help="Each path is appended to this.")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", default=8080, type=click.IntRange(0, 65535), help="0 takes a free port.")
@click.option("--workers", default=1, type=click.IntRange(1), help="Processes to run.")
@click.option(
    "--timeout",
    default=600.0,
    type=click.FloatRange(0, min_open=True),
    help="Seconds that the upstream may stay silent.",
)
@click.option(
    "--grace",
    default=30,
    type=click.IntRange(1),
    help="Seconds that a stop waits for requests under way.",
)
@click.option("--lenient", is_flag=True, help="Drop what Ferro's plugin drops, and log each.")
def serve(**options: Any) -> None:
    """Screen the traffic between clients and one OpenAI or Anthropic compatible upstream.

    SIGHUP reloads the config. /health and /metrics are answered here, not forwarded.
    """
    try:
        from wordgate.gateway.proxy import server
    except ModuleNotFoundError as error:
        raise CommandError(f"serve needs {error.name}: install wordgate's `server` extra") from None
    settings = server.Settings(**options)
    try:
        server.serve(settings)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else str(error)
        raise CommandError(f"cannot serve on {settings.host}:{settings.port}: {cause}") from None
