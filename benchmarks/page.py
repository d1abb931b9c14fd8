"""Writes docs/performance.md, its chart and its data file from one run's figures."""

import csv
import datetime
import os
import platform
import statistics
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import wordgate

from . import peers
from .corpus import MACHINE_KINDS
from .figures import (
    GRID,
    GRID_AVX2,
    GRIDS,
    MACHINE_GRID,
    MACHINE_GRID_AVX2,
    Figure,
    by_table,
    grid_means,
    markdown_table,
    number,
    on_target,
)

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "performance.md"
CHART, DATA = PAGE.with_suffix(".svg"), PAGE.with_suffix(".csv")
BACKENDS = {"Best backend": (GRID, MACHINE_GRID), "AVX2 forced": (GRID_AVX2, MACHINE_GRID_AVX2)}
# Apart, because peers pay for `str.lower` or for UTF-8 on some texts and not on others.
TEXTS = {
    "English, all ASCII": ("ascii",),
    "English with curly quotes or emoji": ("curly", "emoji"),
    "Russian": ("russian",),
    "Chinese": ("chinese",),
    "Machine text": MACHINE_KINDS,
}


def publish(figures: Sequence[Figure], corpus: str) -> None:
    page = (
        (HERE / "page.md.in")
        .read_text(encoding="utf-8")
        .format(
            featured=featured(figures),
            grid=grid_by_text(figures),
            grid_means=grid_means(figures),
            ranges=ranges(figures),
            gateway=gateway_figures(),
            date=datetime.date.today(),
            processor=f"{processor()}, {os.cpu_count()} cores, {platform.system()}",
            python=platform.python_version(),
            backend=wordgate.backend(),
            peers=", ".join(f"{name} {version}" for name, version in peers.versions().items()),
            corpus=corpus,
        )
    )
    PAGE.parent.mkdir(exist_ok=True)
    PAGE.write_text(page, encoding="utf-8")
    write_data(figures)
    draw_chart(figures)


def featured(figures: Sequence[Figure]) -> str:
    ordered = (figure for table in by_table(figures).values() for figure in table)
    rows = [[figure.featured, *figure.cells()[1:4]] for figure in ordered if figure.featured]
    return markdown_table(["Task", "wordgate", "Against", "Ratio"], rows)


def ratios_of(
    figures: Sequence[Figure], tables: Sequence[str], kinds: Sequence[str]
) -> list[float]:
    return [cell.ratio for cell in figures if cell.table in tables and cell.case[0] in kinds]


def grid_by_text(figures: Sequence[Figure]) -> str:
    def spread(ratios: list[float]) -> str:
        if not ratios:
            return "not run"
        return f"{number(statistics.geometric_mean(ratios))}x ({span(ratios)})"

    rows = [
        [text, *(spread(ratios_of(figures, tables, kinds)) for tables in BACKENDS.values())]
        for text, kinds in TEXTS.items()
    ]
    return markdown_table(["Text", *BACKENDS], rows)


def span(values: Iterable[float]) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(map(number, (ordered[0], ordered[-1]))))


def ranges(figures: Sequence[Figure]) -> str:
    """One row for the figures of a table that share a unit and a target."""
    groups: dict[tuple[str, str, str], list[Figure]] = {}
    tables = by_table(figures)
    for name, table in tables.items():
        for figure in table if name not in GRIDS else ():
            groups.setdefault((name, figure.unit, figure.target), []).append(figure)
    rows = []
    for (name, unit, target), group in groups.items():
        costs, ratio = f"{span(figure.cost for figure in group)} {unit}", ""
        if all(figure.rivals and figure.limit is None for figure in group):
            rivals = ", ".join(dict.fromkeys(figure.rival for figure in group))
            if group[0].is_overhead:
                ratio = f"{span(1 / figure.ratio for figure in group)}x the cost ({rivals})"
            else:
                ratio = f"{span(figure.ratio for figure in group)}x ({rivals})"
        label = row_label(group, tables[name])
        rows.append([label, costs, ratio, target, on_target(group) if target else ""])
    return markdown_table(["Figures", "wordgate", "Ratio (against)", "Target", "On target"], rows)


def row_label(group: Sequence[Figure], table: Sequence[Figure]) -> str:
    """The table's name, and the parts of the cases that tell this row from the table's others."""
    own = [
        part
        for part in group[0].case
        if all(part in figure.case for figure in group)
        and not all(part in figure.case for figure in table)
    ]
    return ": ".join(filter(None, [group[0].table, ", ".join(own)]))


def write_data(figures: Sequence[Figure]) -> None:
    with DATA.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(
            ["table", "case", "cost", "unit", "rival", "rival_cost", "ratio", "target", "missed"]
        )
        for name, table in by_table(figures).items():
            for figure in table:
                against = ["", "", ""]
                if figure.rivals:
                    rival_cost = figure.rivals[figure.rival]
                    against = [figure.rival, rounded(rival_cost), rounded(figure.ratio)]
                ours = [name, ", ".join(figure.case), rounded(figure.cost), figure.unit]
                writer.writerow([*ours, *against, figure.target, "yes" if figure.missed else "no"])


def rounded(value: float) -> str:
    return number(value).replace(",", "")


def gateway_figures() -> str:
    """The scripts that need real servers print their own Markdown."""
    scripts = sorted(HERE.glob("gateway_*.py"))
    outputs = [subprocess.check_output([sys.executable, script], text=True) for script in scripts]
    return "\n\n".join(output.strip() for output in outputs)


def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    fields = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    if "model name" not in fields:
        return platform.processor() or platform.machine()
    return f"{fields['model name']} (family {fields.get('cpu family', 'unknown')})"


def draw_chart(figures: Sequence[Figure]) -> None:
    """One row for each kind of text, and one dot for each list and length."""
    from matplotlib import figure, rc_context, ticker

    kinds = [kind for group in TEXTS.values() for kind in group]
    chart = figure.Figure(figsize=(8, 4.5), layout="constrained")
    axes = chart.subplots()
    for shift, (backend, tables) in zip((-0.15, 0.15), BACKENDS.items(), strict=True):
        cells = [cell for cell in figures if cell.table in tables]
        rows = [kinds.index(cell.case[0]) + shift for cell in cells]
        axes.plot([cell.ratio for cell in cells], rows, "o", label=backend, alpha=0.6, markersize=4)
    axes.axvline(1, color="black", linewidth=1)
    axes.axvline(2, color="grey", linestyle="--", linewidth=1, label="Target")
    axes.set(xscale="log", ylim=(len(kinds) - 0.5, -0.5))
    axes.set_yticks(range(len(kinds)), kinds)
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.xaxis.set_minor_formatter(ticker.NullFormatter())
    axes.grid(alpha=0.25)
    axes.set_xlabel("Speed of WordFilter.blocks, relative to the fastest peer in each cell")
    chart.legend(loc="outside upper center", ncols=3)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "wordgate"}):
        chart.savefig(CHART, metadata={"Date": None})
