"""`wordgate scan --stats`: the entries in order of their hits, with an example of each."""

import json
from collections import Counter
from typing import NamedTuple

from wordgate.cli.errors import printable
from wordgate.cli.formats import Screened
from wordgate.cli.rows import in_context, label
from wordgate.lists.entry import category_of


class Example(NamedTuple):
    file: str
    line: int
    example: str


class Stats:
    def __init__(self, *, styled: bool) -> None:
        self._styled = styled
        self._hits: Counter[str] = Counter()
        self._examples: dict[str, Example] = {}

    def add(self, screened: Screened) -> None:
        for hit in screened.hits:
            self._hits[hit.entry] += 1
            if hit.entry not in self._examples:
                context = in_context(screened.block, hit, styled=self._styled)
                self._examples[hit.entry] = Example(screened.block.name, hit.line, context)

    def json_rows(self) -> list[str]:
        return [
            json.dumps(
                {"entry": entry, "category": category_of(entry), "hits": hits}
                | self._examples[entry]._asdict()
            )
            + "\n"
            for entry, hits in self._hits.most_common()
        ]

    def rows(self) -> list[str]:
        hits_width = len(f"{max(self._hits.values(), default=0):,}")
        label_width = max((len(label(entry)) for entry in self._hits), default=0)
        rows = []
        for entry, hits in self._hits.most_common():
            file, line, example = self._examples[entry]
            rows.append(
                f"{hits:{hits_width},}  {label(entry):{label_width}}  "
                f"{printable(file)}:{line}: {example}\n"
            )
        return rows
