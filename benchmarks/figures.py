"""A measured figure, its target, and the Markdown tables that show them."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

GRID = "WordFilter.blocks"
GRID_AVX2 = "WordFilter.blocks with AVX2 forced"
MACHINE_GRID = "WordFilter.blocks on machine text"
MACHINE_GRID_AVX2 = "WordFilter.blocks on machine text, with AVX2 forced"
GRIDS = (GRID, MACHINE_GRID, GRID_AVX2, MACHINE_GRID_AVX2)
GEOMETRIC_MEAN_GOALS = {GRID: 10, GRID_AVX2: 4}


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
    featured: str | None = None  # a label, which puts it in the summary that opens the page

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

    @property
    def is_overhead(self) -> bool:
        """Whether the rival does less work, so that the target is a bound on what we add."""
        return self.goal is not None and self.goal < 1

    def cells(self) -> list[str]:
        against = ratio = ""
        if self.rivals:
            against = f"{number(self.rivals[self.rival])} {self.rival}"
            overhead = f"{1 / self.ratio:.2f}x the cost"
            ratio = overhead if self.is_overhead else f"{number(self.ratio)}x"
        target = f"{self.target} **missed**" if self.missed else self.target
        return [", ".join(self.case), f"{number(self.cost)} {self.unit}", against, ratio, target]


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


def grid_means(figures: Sequence[Figure]) -> str:
    rows = []
    for name, cells in by_table(figures).items():
        if name in GRIDS:
            mean = statistics.geometric_mean(cell.ratio for cell in cells)
            target = f"each {cells[0].target}"
            if goal := GEOMETRIC_MEAN_GOALS.get(name):
                target += f", mean ≥ {goal}x" + " **missed**" * (mean < goal)
            rows.append([name, f"{number(mean)}x", on_target(cells), target])
    header = ["Against the fastest peer", "Geometric mean", "Cells on target", "Target"]
    return markdown_table(header, rows) if rows else ""


def on_target(figures: Sequence[Figure]) -> str:
    met = sum(not figure.missed for figure in figures)
    return f"{met} of {len(figures)}" if met == len(figures) else f"**{met} of {len(figures)}**"


def misses(figures: Sequence[Figure]) -> str:
    rows = [[figure.table, *figure.cells()] for figure in figures if figure.missed]
    header = ["Table", "Case", "wordgate", "Against", "Ratio", "Target"]
    return markdown_table(header, rows) if rows else "No figure missed its target."


def summary(figures: Sequence[Figure]) -> str:
    sections = [f"### {name}\n\n{table(rows)}" for name, rows in by_table(figures).items()]
    sections += "### Summary", grid_means(figures), misses(figures)
    return "\n\n".join(filter(None, sections)) + "\n"
