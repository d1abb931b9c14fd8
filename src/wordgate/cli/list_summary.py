"""What `wordgate validate` says of a rule's lists. No line names an entry."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from wordgate._core.guard.words import is_token
from wordgate.cli.errors import counted
from wordgate.guards import wildcards
from wordgate.guards.catalogue import Kind, Settings
from wordgate.lists.entry import category_of
from wordgate.lists.word_list import WordList

PLACES_SHOWN = 5
_REGULAR_EXPRESSION = re.compile(
    r"""
      \\[bdswBDSW]                           # \bheck\b
    | \.[*+] | \(\? | \{\d+,?\d*\}           # heck.*  (?i)heck  he{2,}ck
    | \w\[[^\]]+\] | \[[^\]]+\][\w+*?\[]     # h[e3]ck  [hH]eck
    | \w\|\w | \w[+?][^\W\d] | \)[+*?]       # heck|darn  he+ck  heck(s)?
    | ^\^\w | ^/.+/[gimsu]*$                 # ^heck  /heck/i
    """,
    re.VERBOSE,
)


def summary(kind: Kind, settings: Settings) -> Iterator[str]:
    if kind.guard._judges_tone:
        return
    for words in settings.words:
        yield from _counts(kind, words, "entry", "entries")
    for phrases in settings.allow:
        yield from _counts(kind, phrases, "allowed phrase", "allowed phrases")
    suspicions: dict[str, Callable[[str], object]] = {
        "looks like a regular expression, but is matched as plain text": _REGULAR_EXPRESSION.search
    }
    if not kind.has_wildcards:
        suspicions[f"looks like a wildcard, but {kind.name} has none"] = _is_wildcard
    if kind.guard._splits_tokens:
        suspicions["has whitespace, so it never matches a token"] = _is_phrase
    for words in (*settings.words, *settings.allow):
        for suspicion, applies in suspicions.items():
            indices = [index for index, entry in enumerate(words.entries) if applies(entry)]
            for index in indices[:PLACES_SHOWN]:
                yield f"warning: {words.place(index)} {suspicion}"
            if len(indices) > PLACES_SHOWN:
                yield f"warning: the same for {len(indices) - PLACES_SHOWN:,} more in {words.name}"


def _counts(kind: Kind, words: WordList, one: str, several: str) -> Iterator[str]:
    text = ""
    categories = Counter(map(category_of, words.entries))
    if any(categories):
        each = (f"{name or 'no category'} {count:,}" for name, count in categories.most_common())
        text += f" ({', '.join(each)})"
    if kind.has_wildcards and (count := sum(map(_is_wildcard, words.entries))):
        text += f", {counted(count, 'wildcard', 'wildcards')}"
    # A plain list that stands in the config is there to be seen.
    if text or (words.entries and words.name not in kind.keys):
        yield f"{words.name}: {counted(len(words.entries), one, several)}{text}"


def _is_wildcard(entry: str) -> bool:
    return "*" in entry and any(wildcards.parse(entry)[1:])


def _is_phrase(entry: str) -> bool:
    return not is_token(str(entry))
