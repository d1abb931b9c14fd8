"""`wordgate scan`: screens files or standard input."""

import errno
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePath
from typing import Any

import click

from wordgate import Guard, Tone, WordGuard
from wordgate.cli.errors import CommandError
from wordgate.cli.finders import find_in_lines
from wordgate.cli.guard_options import DEFAULT_GUARD, GUARD_OPTIONS, GuardOptions
from wordgate.cli.json_strings import find_in_json
from wordgate.cli.reading import STANDARD_INPUT, Block, read_blocks
from wordgate.cli.report import Report

DEFAULT_PATH = "/v1/chat/completions"
FORMAT_OF_SUFFIX = {".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl"}

Screen = Callable[[str, Iterator[Block], Report], None]


class _GuardName(click.Choice[str]):
    """A plugin's name, or its first word: `keyword` is `keyword-filter`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        full_names = {name.partition("-")[0]: name for name in self.choices}
        return super().convert(full_names.get(value, value), param, ctx)


def _text_encoding(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, UnicodeError):
        raise click.BadParameter(f"{name} is not a text encoding") from None
    return name


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--words", metavar="FILE", multiple=True, help="A list, one entry a line.")
@click.option("--word", metavar="WORD", multiple=True, help="One entry.")
@click.option("--guard", type=_GuardName(GUARD_OPTIONS), help=f"Default: {DEFAULT_GUARD}.")
@click.option(
    "--allow", metavar="PHRASE", multiple=True, help="A phrase that keyword-filter excuses."
)
@click.option(
    "--tone",
    type=click.Choice([tone.value for tone in Tone], case_sensitive=False),
    multiple=True,
    help="A tone that tone-validator allows.",
)
@click.option("--case-sensitive", is_flag=True, help="Tell capitals from small letters.")
@click.option("--no-normalize", is_flag=True, help="Let word-filter fold case and nothing else.")
@click.option("--no-disguises", is_flag=True, help="Let keyword-filter pass disguised words.")
@click.option("--config", metavar="CONFIG", help="Replay JSONL request bodies against a policy.")
@click.option(
    "--path", metavar="PATH", help=f"The route of those requests. Default: {DEFAULT_PATH}."
)
@click.option("--lenient", is_flag=True, help="Load the policy as `validate --lenient` does.")
@click.option(
    "--format",
    "input_format",
    type=click.Choice(["text", "json", "jsonl"]),
    help="How to read the files. Default: by their names.",
)
@click.option(
    "--encoding",
    metavar="NAME",
    default="utf-8",
    callback=_text_encoding,
    help="The encoding of the files. Default: UTF-8.",
)
@click.option(
    "--words-encoding",
    metavar="NAME",
    callback=_text_encoding,
    help="The encoding of the lists. Default: UTF-8.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each match.")
@click.option("--mask", is_flag=True, help="Print the input with each match masked.")
def scan(
    files: tuple[str, ...],
    config: str | None,
    path: str | None,
    lenient: bool,
    input_format: str | None,
    encoding: str,
    as_json: bool,
    mask: bool,
    **guard_options: Any,
) -> None:
    """Screen files, or standard input, line by line.

    Prints FILE:LINE:COLUMN and the entry for each match. In .json and .jsonl files it screens
    the decoded strings. Exits 0 when clean, 1 on a match and 2 on an error.
    """
    options = GuardOptions(**guard_options)
    screen: Screen
    if mask and as_json:
        raise CommandError("--mask does not go with --json")
    if config is not None:
        options.refuse_all_but((), "--config")
        if mask or input_format:
            raise CommandError("--mask and --format do not go with --config")
        from wordgate.cli.replay import Replay

        screen = Replay(config, path or DEFAULT_PATH, lenient=lenient)
    else:
        if path or lenient:
            raise CommandError("--path and --lenient go only with --config")
        guard = options.build()
        if mask and not isinstance(guard, WordGuard):
            raise CommandError("--mask does not go with --guard tone-validator")
        screen = partial(_screen_with_guard, guard, input_format)

    files = files or (STANDARD_INPUT,)
    report = Report(files, as_json=as_json, mask_encoding=encoding if mask else None)
    for file in files:
        try:
            screen(file, read_blocks(file, encoding, report.advance), report)
        except CommandError as error:
            report.error(error)
        except MemoryError:
            report.error(CommandError(f"{file}: a line is too long for the memory available"))
        except OSError as error:
            if error.errno == errno.EPIPE:  # the reader has seen enough, as `head` does
                raise
            raise CommandError(f"standard output: {error.strerror}") from error
    raise click.exceptions.Exit(report.close())


def _screen_with_guard(
    guard: Guard, input_format: str | None, file: str, blocks: Iterator[Block], report: Report
) -> None:
    input_format = input_format or FORMAT_OF_SUFFIX.get(PurePath(file).suffix.lower(), "text")
    if input_format == "text":
        for block in blocks:
            report.findings(block, find_in_lines(guard, block))
    else:
        for block, findings in find_in_json(guard, blocks, by_line=input_format == "jsonl"):
            report.findings(block, findings)
