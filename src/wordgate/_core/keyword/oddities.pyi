from typing import final

from typing_extensions import Self

from wordgate._core.keyword.glyphs import Characters

@final
class Shapes:
    def __new__(cls, characters: Characters, has_other_scripts: bool) -> Self: ...
