"""Builds the guard that the options of `wordgate scan` ask for."""

import warnings
from dataclasses import dataclass, fields

import click

import wordgate
from wordgate.cli.errors import CommandError, printable

DEFAULT_GUARD = "word-filter"
_LIST_OPTIONS = ("words", "word", "words_encoding")
# The options that each guard reads. Any other is refused: ignoring it would mislead.
GUARD_OPTIONS = {
    "word-filter": (*_LIST_OPTIONS, "case_sensitive", "no_normalize"),
    "profanity-filter": (*_LIST_OPTIONS, "case_sensitive"),
    "keyword-filter": (*_LIST_OPTIONS, "allow", "no_disguises"),
    "tone-validator": ("tone",),
}


@dataclass(frozen=True)
class GuardOptions:
    guard: str | None
    words: tuple[str, ...]
    word: tuple[str, ...]
    words_encoding: str | None
    allow: tuple[str, ...]
    tone: tuple[str, ...]
    case_sensitive: bool
    no_normalize: bool
    no_disguises: bool

    def refuse_all_but(self, accepted: tuple[str, ...], chosen: str) -> None:
        for name in (field.name for field in fields(self)):
            if getattr(self, name) and name not in accepted:
                raise CommandError(f"--{name.replace('_', '-')} does not go with {chosen}")

    def build(self) -> wordgate.Guard:
        name = self.guard or DEFAULT_GUARD
        self.refuse_all_but(("guard", *GUARD_OPTIONS[name]), f"--guard {name}")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            guard = self._build(name)
        for warning in caught:
            click.echo(f"Warning: {printable(str(warning.message))}", err=True)
        return guard

    def _build(self, name: str) -> wordgate.Guard:
        if name == "tone-validator":
            if not self.tone:
                raise CommandError("no allowed tone: give --tone TONE")
            return wordgate.ToneValidator([wordgate.Tone(tone) for tone in self.tone])
        entries = self._entries()
        if name == "profanity-filter":
            return wordgate.ProfanityFilter(entries, case_sensitive=self.case_sensitive)
        if not entries:
            raise CommandError("no words to look for: give --words FILE or --word WORD")
        if name == "keyword-filter":
            return wordgate.KeywordFilter(
                entries, allow=self.allow, disguises=not self.no_disguises
            )
        return wordgate.WordFilter(
            entries, case_sensitive=self.case_sensitive, normalize=not self.no_normalize
        )

    def _entries(self) -> list[str]:
        entries: list[str] = []
        for path in self.words:
            try:
                listed = wordgate.read_words(path, self.words_encoding or "utf-8-sig")
            except OSError as error:
                raise CommandError(f"{path}: {error.strerror}") from error
            if not listed:
                raise CommandError(f"{path}: the word list is empty")
            entries += listed
        if any("\n" in word or "\r" in word for word in self.word):
            raise CommandError("--word holds a line break, but each line is screened alone")
        # Python keeps the bytes of an argument that it cannot decode as lone surrogates.
        if any("\udc80" <= char <= "\udcff" for char in "".join(self.word + self.allow)):
            raise CommandError("--word or --allow is not text in the locale's encoding")
        return [*entries, *self.word]
