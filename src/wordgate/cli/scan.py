"""`wordgate scan`: screens files or standard input."""

import errno
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePath
from typing import Any

import click

from wordgate.cli.errors import CommandError
from wordgate.cli.finders import Finder
from wordgate.cli.guard_options import GuardOptions, guard_options, text_encoding
from wordgate.cli.json_strings import find_in_json
from wordgate.cli.reading import STANDARD_INPUT, Block, read_blocks
from wordgate.cli.report import Report

DEFAULT_PATH = "/v1/chat/completions"
FORMAT_OF_SUFFIX = {".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl"}

Screen = Callable[[str, Iterator[Block], Report], None]


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@guard_options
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
    callback=text_encoding,
    help="The encoding of the files. Default: UTF-8.",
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
    **guard_values: Any,
) -> None:
    """Screen files, or standard input, line by line.

    Prints FILE:LINE:COLUMN and the entry for each match. In .json and .jsonl files it screens
    the decoded strings. Exits 0 when clean, 1 on a match and 2 on an error.
    """
    options = GuardOptions(guard_values)
    screen: Screen
    if mask and as_json:
        raise CommandError("--mask does not go with --json")
    if config is not None:
        options.refuse_all("--config")
        if mask or input_format:
            raise CommandError("--mask and --format do not go with --config")
        from wordgate.cli.replay import Replay

        screen = Replay(config, path or DEFAULT_PATH, lenient=lenient)
    else:
        if path or lenient:
            raise CommandError("--path and --lenient go only with --config")
        guard = options.build()
        if mask and guard._judges_tone:
            raise CommandError("--mask does not go with --guard tone-validator")
        screen = partial(_screen_with_guard, Finder(guard, mask), input_format)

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
    finder: Finder, input_format: str | None, file: str, blocks: Iterator[Block], report: Report
) -> None:
    input_format = input_format or FORMAT_OF_SUFFIX.get(PurePath(file).suffix.lower(), "text")
    if input_format == "text":
        for block in blocks:
            report.hits(block, finder.in_lines(block))
    else:
        for block, hits in find_in_json(finder, blocks, by_line=input_format == "jsonl"):
            report.hits(block, hits)
