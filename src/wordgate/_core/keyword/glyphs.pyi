from typing import final

from typing_extensions import Self

from wordgate._core.text.fold import Fold

@final
class Characters:
    def __new__(cls, pieces: Fold, traits: bytes, looks: bytes, variants: bytes) -> Self: ...
