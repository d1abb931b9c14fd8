from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Any

from typing_extensions import disjoint_base

__pyx_capi__: dict[str, object]

class Reading(IntEnum):
    SKIP = 0
    TEXT = 1
    PROSE = 2
    JSON = 3
    JSON_PROSE = 4
    FILE = 5
    UNREADABLE = 6

class Numbers(IntEnum):
    IGNORE = 0
    SCREEN = 1
    REFUSE = 2

class Extent(IntEnum):
    PART = 0
    ITEM = 1
    CHOICE = 2

class Effect(IntEnum):
    NONE = 0
    FINISH_EARLIER = 1
    FINISH_ITEM = 2
    FINISH_CHOICE = 3
    FINISH_ALL = 4
    KEEP_ALIVE = 5

class Order(IntEnum):
    ASIDE = 0
    REASONING = 1
    ANSWER = 2
    ARGUMENTS = 3

@disjoint_base
class Join:
    def __init__(
        self,
        field: str,
        *,
        tag: str,
        bare_kind: str | None,
        visible_kinds: frozenset[str | None],
        mixes: bool = True,
    ) -> None: ...

@disjoint_base
class Fragment:
    def __init__(
        self,
        channel: str | None = None,
        *,
        order: Order = ...,
        extent: Extent = ...,
        guessed: bool = False,
        alone: bool = False,
        repeats: bool = False,
        minor: bool = False,
        spans_items: bool = False,
        is_value: bool = False,
        is_restated: bool = False,
    ) -> None: ...

@disjoint_base
class Shape:
    @property
    def fields(self) -> dict[str, Shape]: ...
    def __init__(
        self,
        reading: Reading = ...,
        *,
        known: frozenset[str] | None = None,
        numbers: Numbers = ...,
        fields: dict[str, Shape] | None = None,
        rest: Shape | None = None,
        recursive: bool = False,
        user_keys: bool = False,
        tags: tuple[str, ...] = ...,
        variants: dict[str, Shape] | dict[bool, Shape] | None = None,
        signature: Mapping[str, str | type | tuple[type, ...]] | None = None,
        otherwise: Shape | None = None,
        proof: Mapping[str, str | type | tuple[type, ...]] | None = None,
        inner: Shape | None = None,
        takes_media: bool = False,
        joins: Join | None = None,
        is_choice: bool = False,
        visible: bool = False,
        original: str | None = None,
        copies: bool = False,
        is_unchosen: bool = False,
        narrow: Callable[[dict[str, Any], Any], dict[str, Any]] | None = None,
        fragment: Fragment | None = None,
        choice: str | None = None,
        item: str | None = None,
        part: str | None = None,
        index: str | None = None,
        spelling: str | None = None,
        effect: Effect = ...,
    ) -> None: ...
