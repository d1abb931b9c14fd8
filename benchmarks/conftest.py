from functools import partial
from pathlib import Path

import pytest

from . import figures, page, timing
from .corpus import Corpus

FIGURES = pytest.StashKey[list]()
ROUNDS, SHORT_ROUNDS = 9, 3


def pytest_addoption(parser):
    option = parser.getgroup("wordgate").addoption
    option("--corpus", type=Path, metavar="FOLDER", help="folder with texts/ and words/")
    option("--short", action="store_true", help="fewer rounds, and no case marked slow")
    option("--publish", action="store_true", help="rewrite docs/performance.md, .svg and .csv")
    option("--summary", type=Path, metavar="FILE", help="append the tables to this file")


def pytest_configure(config):
    config.stash[FIGURES] = []
    config.addinivalue_line("markers", "slow: left out by --short")
    folder = config.option.corpus
    if folder and not any((folder / part).is_dir() for part in ("texts", "words")):
        raise pytest.UsageError(f"--corpus: {folder} has neither texts/ nor words/")
    if config.option.benchmark_disable:
        raise pytest.UsageError("for a quick check of the answers use --short")
    if config.option.publish and (config.option.short or config.option.keyword):
        raise pytest.UsageError("--publish needs the whole suite: drop --short and -k")
    if config.option.short:
        config.option.markexpr = "not slow"


@pytest.fixture(scope="session")
def corpus(pytestconfig):
    return Corpus(pytestconfig.option.corpus)


@pytest.fixture
def race(benchmark, pytestconfig):
    return partial(timing.race, benchmark, SHORT_ROUNDS if pytestconfig.option.short else ROUNDS)


@pytest.fixture
def record(pytestconfig):
    def add(*arguments, **options):
        pytestconfig.stash[FIGURES].append(figures.Figure(*arguments, **options))

    return add


def pytest_benchmark_group_stats():
    """Our tables of ratios take the place of pytest-benchmark's."""
    return []


def pytest_terminal_summary(terminalreporter, exitstatus, config):
    measured = config.stash[FIGURES]
    if not measured:
        return
    summary = figures.summary(measured)
    terminalreporter.write(f"\n{summary}")
    if config.option.summary:
        with config.option.summary.open("a", encoding="utf-8") as file:
            file.write(summary)
    if config.option.publish and exitstatus == pytest.ExitCode.OK:
        page.publish(measured, Corpus(config.option.corpus).describe())
        terminalreporter.write_line(f"Wrote {page.PAGE}")
