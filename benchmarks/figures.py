"""A measured figure, its target, and the Markdown tables that show them."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from .peers import SYSTEM_HYPERSCAN

GRID = "WordFilter.blocks"
GRID_AVX2 = "WordFilter.blocks with AVX2 forced"
GEOMETRIC_MEAN_GOALS = {GRID: 8, GRID_AVX2: 4}


@dataclass(frozen=True)
class Figure:
    """wordgate's cost in one case. For it and for its rivals, less is better."""

    table: str
    case: tuple[str, ...]
    cost: float
    unit: str
    rivals: dict[str, float] = field(default_factory=dict)
    goal: float | None = None  # the least that `ratio` should be
    limit: float | None = None  # the most that `cost` should be

    @property
    def rival(self) -> str:
        return min(self.rivals, key=self.rivals.__getitem__)

    @property
    def ratio(self) -> float:
        return self.rivals[self.rival] / self.cost

    @property
    def missed(self) -> bool:
        if self.limit is not None:
            return self.cost > self.limit
        return self.goal is not None and self.ratio < self.goal

    @property
    def target(self) -> str:
        if self.limit is not None:
            return f"≤ {self.limit:g} {self.unit}"
        if self.goal is None:
            return ""
        return f"≥ {self.goal:g}x" if self.goal >= 1 else f"≤ {1 / self.goal:g}x the cost"

    def cells(self) -> list[str]:
        against = ratio = ""
        if self.rivals:
            against = f"{number(self.rivals[self.rival])} {self.rival}"
            as_cost = self.goal is not None and self.goal < 1
            ratio = f"{1 / self.ratio:.2f}x the cost" if as_cost else f"{number(self.ratio)}x"
        target = f"{self.target} **missed**" if self.missed else self.target
        return [", ".join(self.case), f"{number(self.cost)} {self.unit}", against, ratio, target]


def from_pypi(rivals: dict[str, float]) -> dict[str, float]:
    return {name: cost for name, cost in rivals.items() if name != SYSTEM_HYPERSCAN}


def number(value: float) -> str:
    """Three significant digits, never with an exponent."""
    rounded = float(f"{value:.3g}")
    decimals = max(0, 2 - math.floor(math.log10(rounded))) if rounded > 0 else 0
    return f"{rounded:,.{decimals}f}"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def table(figures: Sequence[Figure]) -> str:
    header = ["Case", "wordgate", "Against", "Ratio", "Target"]
    return markdown_table(header, (figure.cells() for figure in figures))


def by_table(figures: Iterable[Figure]) -> dict[str, list[Figure]]:
    """The guards' `blocks` first, then the rest in the order that they ran."""
    tables = {}
    for figure in sorted(figures, key=lambda figure: ".blocks" not in figure.table):
        tables.setdefault(figure.table, []).append(figure)
    return tables


def headline(figures: Sequence[Figure]) -> str:
    rows = []
    for name, cells in by_table(figures).items():
        if goal := GEOMETRIC_MEAN_GOALS.get(name):
            ratios = [cell.ratio for cell in cells]
            mean = statistics.geometric_mean(ratios)
            on_target = f"{sum(not cell.missed for cell in cells)} of {len(cells)}"
            target = f"each {cells[0].target}, mean ≥ {goal}x" + " **missed**" * (mean < goal)
            rows.append([name, f"{number(mean)}x", f"{number(min(ratios))}x", on_target, target])
    header = ["Against the fastest peer", "Geometric mean", "Worst", "Cells on target", "Target"]
    return markdown_table(header, rows) if rows else ""


def misses(figures: Sequence[Figure]) -> str:
    rows = [[figure.table, *figure.cells()] for figure in figures if figure.missed]
    header = ["Table", "Case", "wordgate", "Against", "Ratio", "Target"]
    return markdown_table(header, rows) if rows else "No figure missed its target."


def summary(figures: Sequence[Figure]) -> str:
    sections = [f"### {name}\n\n{table(rows)}" for name, rows in by_table(figures).items()]
    sections += "### Summary", headline(figures), misses(figures)
    return "\n\n".join(filter(None, sections)) + "\n"
