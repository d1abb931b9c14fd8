"""The options of `wordgate scan` that describe a guard, and the guard that they ask for.

Each option is stored under its key in the catalogue, which says what guards take it.
"""

import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import click

from wordgate import Guard, Tone
from wordgate.cli.errors import CommandError, printable
from wordgate.guards.catalogue import KINDS, Kind, Settings, kinds_with
from wordgate.lists.reading import read_list
from wordgate.lists.word_list import WordList

Command = TypeVar("Command", bound=Callable[..., Any])

DEFAULT_GUARD = "word-filter"
# These three are no keys of their own, and go with the guards that read files of words.
_GOES_WITH = dict.fromkeys(("word", "words_column", "words_encoding"), "words_file")


class _GuardName(click.Choice[str]):
    """A plugin's name, or its first word: `keyword` is `keyword-filter`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        full_names = {name.partition("-")[0]: name for name in self.choices}
        return super().convert(full_names.get(value, value), param, ctx)


def text_encoding(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, UnicodeError):
        raise click.BadParameter(f"{name} is not a text encoding") from None
    return name


def _repeated(option: str, key: str, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(option, key, metavar=metavar, multiple=True, help=help)


def _flag(option: str, key: str, value: bool, help: str) -> Callable[[Command], Command]:
    """The key is None unless the option is given."""
    return click.option(
        option, key, is_flag=True, callback=lambda _, __, given: value if given else None, help=help
    )


def guard_options(command: Command) -> Command:
    options: list[Callable[[Command], Command]] = [
        _repeated("--builtin", "builtin", "LANGUAGE", "A built-in list, such as en."),
        _repeated("--category", "categories", "NAME", "Look only for entries of this category."),
        _repeated("--words", "words_file", "FILE", "A list: CSV, TSV, JSON, YAML or plain lines."),
        _repeated("--word", "word", "WORD", "One entry."),
        click.option("--words-column", metavar="NAME", help="The column that holds the entries."),
        click.option(
            "--words-encoding",
            metavar="NAME",
            callback=text_encoding,
            help="The encoding of the lists. Default: UTF-8, or UTF-16 with its byte-order mark.",
        ),
        click.option(
            "--guard",
            type=_GuardName(KINDS),
            help=f"Default: {DEFAULT_GUARD}, or keyword-filter with --builtin.",
        ),
        _repeated("--allow", "allow", "PHRASE", "A phrase that keyword-filter excuses."),
        _repeated("--allow-file", "allow_file", "FILE", "A list of such phrases."),
        click.option(
            "--tone",
            "allowed_tones",
            type=click.Choice([tone.value for tone in Tone], case_sensitive=False),
            multiple=True,
            help="A tone that tone-validator allows.",
        ),
        _flag("--case-sensitive", "case_sensitive", True, "Tell capitals from small letters."),
        _flag("--no-normalize", "normalize", False, "Let word-filter fold case and nothing else."),
        _flag("--no-disguises", "disguises", False, "Let keyword-filter pass disguised words."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


class GuardOptions:
    def __init__(self, values: dict[str, Any]) -> None:
        self._given = {key: value for key, value in values.items() if value not in (None, ())}
        command = click.get_current_context().command
        self._spellings = {param.name: param.opts[0] for param in command.params}

    def refuse_all(self, chosen: str) -> None:
        for key in self._given:
            raise CommandError(f"{self._spellings[key]} does not go with {chosen}")

    def build(self) -> Guard:
        kind = self._kind()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            settings = self._tones() if kind.guard._judges_tone else self._lists(kind)
            guard = kind.build(settings)
        for warning in caught:
            click.echo(f"Warning: {printable(settings.located(str(warning.message)))}", err=True)
        if not (guard._judges_tone or guard.entries):
            raise CommandError(
                "no words to look for: give --builtin en, --words FILE or --word WORD"
            )
        return guard

    def _kind(self) -> Kind:
        """An option that the guard would not read is refused: ignoring it would mislead."""
        default = kinds_with("builtin")[0] if "builtin" in self._given else DEFAULT_GUARD
        name = self._given.get("guard", default)
        for key in self._given:
            if key != "guard" and name not in (takers := kinds_with(_GOES_WITH.get(key, key))):
                raise CommandError(
                    f"{self._spellings[key]} does not go with --guard {name}; "
                    f"use --guard {' or '.join(takers)}"
                )
        return KINDS[name]

    def _tones(self) -> Settings:
        if "allowed_tones" not in self._given:
            raise CommandError("no allowed tone: give --tone TONE")
        return Settings(self._typed("allowed_tones"))

    def _lists(self, kind: Kind) -> Settings:
        given = self._given
        if "words_column" in given and "words_file" not in given:
            raise CommandError("--words-column goes only with --words")
        settings = Settings(
            self._files("words_file", given.get("words_column")) + self._typed("word"),
            self._files("allow_file", None) + self._typed("allow"),
            {key: given[key] for key in kind.flags if key in given},
        )
        for words in settings.words:
            if _breaks_line("".join(words.entries)):
                index = list(map(_breaks_line, words.entries)).index(True)
                raise CommandError(
                    f"{words.place(index)} holds a line break, but each line is screened alone"
                )
        return settings.with_lists_chosen(given.get("builtin", ()), given.get("categories"))

    def _typed(self, key: str) -> list[WordList]:
        option, entries = self._spellings[key], self._given.get(key, ())
        # Python keeps the bytes of an argument that it cannot decode as lone surrogates.
        if any("\udc80" <= char <= "\udcff" for char in "".join(entries)):
            raise CommandError(f"{option} is not text in the locale's encoding")
        return [WordList(option, entries)] if entries else []

    def _files(self, key: str, column: str | None) -> list[WordList]:
        lists = []
        for path in self._given.get(key, ()):
            try:
                lists.append(read_list(path, self._given.get("words_encoding"), column))
            except OSError as error:
                raise CommandError(f"{path}: {error.strerror}") from error
        return lists


def _breaks_line(text: str) -> bool:
    return "\n" in text or "\r" in text
