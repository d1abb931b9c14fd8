"""Generated Unicode tables, one a module, each loaded when it is first needed."""

from functools import cache
from importlib import import_module

from wordgate._core.text.fold import Fold


@cache
def load(name: str) -> Fold:
    return Fold(import_module(f"{__name__}.{name}").ROWS)
