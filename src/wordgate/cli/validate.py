"""`wordgate validate`: say what a config enforces, or what is wrong with it."""

import warnings
from pathlib import Path

import click

from wordgate.cli.errors import printable
from wordgate.cli.list_summary import summary
from wordgate.gateway import Policy
from wordgate.guards.catalogue import KINDS
from wordgate.lists.tables import PossibleHeader


@click.command()
@click.argument("config", type=click.Path(path_type=Path))
@click.option("--lenient", is_flag=True, help="Drop what Ferro's plugin drops, and report each.")
def validate(config: Path, lenient: bool) -> None:
    """Say what the gateway config CONFIG enforces where, and what it skips.

    Exits 2, naming the mistake, if the config cannot be used.
    """
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore", UserWarning)  # the summary says it, with file and line
        warnings.simplefilter("always", PossibleHeader)
        policy = Policy.load(config, lenient=lenient)
    click.echo(printable(f"{config}: valid"))
    for line in policy.config.describe(lambda rule: summary(KINDS[rule.plugin], rule.settings)):
        click.echo(printable(f"  {line}"))
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        click.echo(printable(f"  warning: {message}"))
