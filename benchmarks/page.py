"""Writes docs/performance.md and its chart from one run's figures."""

import datetime
import os
import platform
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import wordgate

from . import peers
from .figures import GRID, Figure, by_table, headline, misses, table

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "performance.md"
CHART = PAGE.with_suffix(".svg")


def publish(figures: Sequence[Figure], corpus: str) -> None:
    tables = by_table(figures)
    page = (
        (HERE / "page.md.in")
        .read_text(encoding="utf-8")
        .format(
            headline=headline(figures),
            misses=misses(figures),
            tables="\n\n".join(f"### {name}\n\n{table(rows)}" for name, rows in tables.items()),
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
    draw_chart(tables[GRID])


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


def draw_chart(cells: Sequence[Figure]) -> None:
    """One panel a kind of text, one row a list, one dot a length."""
    from matplotlib import figure, rc_context, ticker

    kinds = list(dict.fromkeys(cell.case[0] for cell in cells))
    lengths = list(dict.fromkeys(cell.case[2] for cell in cells))
    chart = figure.Figure(figsize=(8, 8), layout="constrained")
    for kind, axes in zip(kinds, chart.subplots(len(kinds), sharex=True), strict=True):
        for length, marker in zip(lengths, "osD", strict=True):
            dots = [cell for cell in cells if cell.case[::2] == (kind, length)]
            ratios, lists = [dot.ratio for dot in dots], [dot.case[1] for dot in dots]
            axes.plot(ratios, lists, marker, label=length, alpha=0.8)
        axes.axvline(1, color="black", linewidth=1)
        axes.axvline(cells[0].goal, color="grey", linestyle="--", linewidth=1, label="target")
        axes.set(xscale="log", ylabel=kind, ylim=(len(lists) - 0.5, -0.5))
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:g}x")
        axes.xaxis.set_minor_formatter(ticker.NullFormatter())
        axes.grid(alpha=0.25)
    axes.set_xlabel("Speed of WordFilter.blocks, relative to the fastest peer in each cell")
    chart.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "wordgate"}):
        chart.savefig(CHART, metadata={"Date": None})
