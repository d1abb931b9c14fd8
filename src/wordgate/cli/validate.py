"""`wordgate validate`: say what a config enforces, or what is wrong with it."""

import warnings
from pathlib import Path

import click

from wordgate.cli.errors import printable
from wordgate.gateway import Policy


@click.command()
@click.argument("config", type=click.Path(path_type=Path))
@click.option("--lenient", is_flag=True, help="Drop what Ferro's plugin drops, and report each.")
def validate(config: Path, lenient: bool) -> None:
    """Say what the gateway config CONFIG enforces where, and what it skips.

    Exits 2, naming the mistake, if the config cannot be used.
    """
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        policy = Policy.load(config, lenient=lenient)
    click.echo(printable(f"{config}: valid"))
    for line in policy.config.describe():
        click.echo(f"  {line}")
    for warning in caught:
        click.echo(printable(f"  warning: {warning.message}"))
