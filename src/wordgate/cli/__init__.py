"""The `wordgate` command."""

from importlib import import_module

import click

from wordgate.cli.errors import CommandError
from wordgate.errors import ConfigError

# Each is the function of that name in the module of that name, imported only when it is run.
COMMANDS = ("scan", "serve", "validate")
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except ConfigError as error:
            raise CommandError(str(error)) from error
        except click.UsageError as error:
            raise CommandError(error.format_message()) from error
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)  # click's own status for this is 1, which means a match


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="wordgate")
def main() -> None:
    """Fast, rule-based text guardrails for LLM applications."""
