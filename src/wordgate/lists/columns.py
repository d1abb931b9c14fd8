"""Chooses the column of a table, or the key of an object, that holds the entries."""

import re
from collections.abc import Sequence

from wordgate.errors import ConfigError

USUAL_NAMES = ("word", "term", "text", "keyword", "phrase", "match")
_WITH_PLURALS = {*USUAL_NAMES, *(f"{name}s" for name in USUAL_NAMES)}
_NAMES_SHOWN = 20
_LIST_TITLE = re.compile(
    r"""
    (?: (?:bad|banned|blocked|forbidden|prohibited|restricted|sensitive|offensive|allowed|search)
        [ _-]? (?:(?:word|term|keyword|phrase|name)s?)
      | (?:black|block|deny|ban|allow|white|word|keyword|term) [ _-]? list
      | banned | blocked | entry | entries | column[ _]?1  # the last is a spreadsheet's default
      # "Word" or "term", in the languages of the built-in lists
      | wort | wörter | begriffe? | woord(?:en)? | mots? | termes? | palabras? | términos?
      | palavras? | termos? | parol[ae] | słow[oa] | слов[оа] | термин | 词语 | 关键词 | 敏感词
      | كلمة | शब्द
    ) :?
    """,
    re.VERBOSE,
)


def is_named(name: str, column: str | None) -> bool:
    """Whether `name` is the `column` asked for or, if none is, a usual name."""
    name = name.strip().casefold()
    return name in _WITH_PLURALS if column is None else name == column.strip().casefold()


def is_list_title(name: str) -> bool:
    """Whether `name` says only that a list follows, so that nobody would list it."""
    return bool(_LIST_TITLE.fullmatch(name.casefold())) or is_named(name.removesuffix(":"), None)


def chosen_column(place: str, names: Sequence[str], column: str | None) -> int:
    found = [index for index, name in enumerate(names) if is_named(name, column)]
    if len(found) == 1:
        return found[0]
    if column is None and len(names) == 1:
        return 0
    raise no_column_error(place, names, column)


def no_column_error(place: str, names: Sequence[str], column: str | None) -> ConfigError:
    several = sum(is_named(name, column) for name in names) > 1
    if column is not None:
        cause = f"{'several columns are' if several else 'no column is'} named {column!r}"
    elif several:
        cause = "several columns could hold the entries"
    else:
        cause = f"no column has a usual name ({', '.join(USUAL_NAMES)})"
    return choice_error(place, f"{cause}; the columns are", names)


def category_column(names: Sequence[str]) -> int | None:
    return next((index for index, name in enumerate(names) if is_named(name, "category")), None)


def choice_error(place: str, cause: str, names: Sequence[str]) -> ConfigError:
    shown = [f"{name!r:.40}" for name in names if name]
    if len(shown) > _NAMES_SHOWN:
        shown[_NAMES_SHOWN:] = [f"and {len(shown) - _NAMES_SHOWN:,} more"]
    return ConfigError(
        f"{place}: {cause} {', '.join(shown)}. Choose one with column='NAME' in Python, "
        "--words-column NAME on the command line, or {path: FILE, column: NAME} in a policy"
    )
