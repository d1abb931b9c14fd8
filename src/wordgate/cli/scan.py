"""`wordgate scan`: screens files, folders or standard input."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import click

from wordgate.cli.copies import clean_records, masked, matching_records
from wordgate.cli.errors import CommandError
from wordgate.cli.formats import FORMATS, Screener
from wordgate.cli.guard_options import GuardOptions, guard_options, text_encoding
from wordgate.cli.reading import STANDARD_INPUT, Block, NotText, read_blocks
from wordgate.cli.report import OutputError, Report

DEFAULT_PATH = "/v1/chat/completions"
KEPT = {"clean": clean_records, "matching": matching_records}

Screen = Callable[[str, Iterator[Block], Report], None]


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE|FOLDER]...")
@guard_options
@click.option("--config", metavar="CONFIG", help="Replay JSONL request bodies against a policy.")
@click.option(
    "--path", metavar="PATH", help=f"The route of those requests. Default: {DEFAULT_PATH}."
)
@click.option("--lenient", is_flag=True, help="Load the policy as `validate --lenient` does.")
@click.option(
    "--format",
    "input_format",
    type=click.Choice(FORMATS),
    help="How to read the files. Default: by their names and content.",
)
@click.option(
    "--encoding",
    metavar="NAME",
    callback=text_encoding,
    help="The encoding of the files. Default: UTF-8, or UTF-16 with its byte-order mark.",
)
@click.option(
    "--field", "fields", metavar="NAME", multiple=True, help="Screen only this key or column."
)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each result.")
@click.option("--stats", is_flag=True, help="Rank the entries by hits, with an example of each.")
@click.option("--mask", is_flag=True, help="Print the input with each match masked.")
@click.option("--keep", type=click.Choice(KEPT), help="Print these records, unchanged.")
def scan(
    files: tuple[str, ...],
    config: str | None,
    path: str | None,
    lenient: bool,
    input_format: str | None,
    encoding: str | None,
    fields: tuple[str, ...],
    as_json: bool,
    stats: bool,
    mask: bool,
    keep: str | None,
    **guard_values: Any,
) -> None:
    """Screen files, folders or standard input: text by line, JSON by string and CSV by cell.

    Prints FILE:LINE:COLUMN and the entry for each match. Exits 0 when clean, 1 on a match and 2
    on an error.
    """
    options = GuardOptions(guard_values)
    _refuse_mixing(mask=mask, keep=keep, stats=stats, config=config)
    _refuse_mixing(mask=mask, keep=keep, json=as_json)
    _refuse_mixing(format=input_format, config=config)
    _refuse_mixing(field=fields, config=config)
    files = files or (STANDARD_INPUT,)
    copy = masked if mask else KEPT[keep] if keep else None
    report = Report(files, as_json=as_json, stats=stats, copy=copy)
    if config is not None:
        options.refuse_all("--config")
        from wordgate.cli.replay import Replay

        _screen_all(files, encoding, Replay(config, path or DEFAULT_PATH, lenient=lenient), report)
    else:
        if path or lenient:
            raise CommandError("--path and --lenient go only with --config")
        guard = options.build()
        if mask and guard._judges_tone:
            raise CommandError("--mask does not go with --guard tone-validator")
        screener = Screener(
            guard,
            input_format,
            fields,
            masks=mask,
            describes=report.describes,
            needs_records=keep is not None,
        )
        _screen_all(files, encoding, partial(_screen_with_guard, screener), report)
        for field in screener.missing_fields():
            remedy = "a table that is piped, or not named .csv, needs --format csv"
            report.error(CommandError(f"--field: no JSON or CSV record has {field!r}; {remedy}"))
    raise click.exceptions.Exit(report.close())


def _refuse_mixing(**options: object) -> None:
    given = [name for name, value in options.items() if value]
    if len(given) > 1:
        raise CommandError(f"--{given[0]} does not go with --{given[1]}")


def _screen_all(
    paths: tuple[str, ...], encoding: str | None, screen: Screen, report: Report
) -> None:
    for file, is_named in _files(paths, report):
        report.files += 1
        try:
            screen(file, read_blocks(file, encoding, report.advance), report)
        except OutputError:
            raise
        except CommandError as error:
            if isinstance(error, NotText) and not is_named:
                report.files_skipped += 1
            else:
                report.error(error)
        except MemoryError:
            report.error(CommandError(f"{file}: a line is too long for the memory available"))


def _files(paths: tuple[str, ...], report: Report) -> Iterator[tuple[str, bool]]:
    """Each with whether it was named, and not found in a folder."""
    for path in paths:
        if path != STANDARD_INPUT and os.path.isdir(path):
            from wordgate.cli.folders import files_in

            found = files_in(path, report.error)
            yield from ((file, False) for file in found if not report.is_written_to(file))
        else:
            yield path, True


def _screen_with_guard(
    screener: Screener, file: str, blocks: Iterator[Block], report: Report
) -> None:
    for screened in screener.screen(blocks):
        report.results(screened)
