"""The `wordgate` command."""

import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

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

    def main(self, *args: Any, **kwargs: Any) -> Any:
        """No failure may end in Python's status 1, which means a match."""
        try:
            return super().main(*args, **kwargs)
        except Exception as error:
            with suppress(OSError):
                if isinstance(error, OSError):
                    CommandError(str(error)).show()
                else:
                    sys.excepthook(type(error), error, error.__traceback__)
            sys.exit(CommandError.exit_code)
        finally:
            _drop_unwritten()

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except ConfigError as error:
            raise CommandError(str(error)) from error
        except click.UsageError as error:
            raise CommandError(error.format_message()) from error
        except BrokenPipeError as error:  # click would exit with 1
            raise CommandError(str(error)) from error
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)  # click's own status for this is 1, which means a match


def _drop_unwritten() -> None:
    """Python would try to write it again as it exits, and change the status to 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="wordgate")
def main() -> None:
    """Fast, rule-based text guardrails for LLM applications."""
