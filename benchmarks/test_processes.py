"""Building, memory and importing, each in a process of its own."""

import json
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

from .corpus import dictionary, spliced_words
from .test_calls import WORD_GUARDS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads memory use from /proc")

BUILDING = "Building a guard"
PEER = "pyahocorasick"
IMPORT = """
import time
start = time.perf_counter()
import wordgate
guard = wordgate.{}(["password", "secret"])
elapsed = time.perf_counter() - start
assert guard.blocks("a SECRET plan") and not guard.blocks("an open plan")
print(elapsed * 1e3)
"""


def python(*arguments):
    return subprocess.check_output([sys.executable, *map(str, arguments)], text=True)


def probe(*arguments):
    return json.loads(python(Path(__file__).with_name("probe.py"), *arguments))


def write_words(folder, words):
    path = folder / "words.txt"
    path.write_text("\n".join(words) + "\n", encoding="utf-8")
    return path


def build_costs(builders, path, rounds):
    """For each builder, the medians of "ms", and of the megabytes "held" and at the "peak"."""
    runs = [{name: probe("build", name, path) for name in builders} for _ in range(rounds)]
    assert all(run[name]["found"] for run in runs for name in builders)
    return {
        name: {key: statistics.median(r[name][key] for r in runs) for key in ("ms", "held", "peak")}
        for name in builders
    }


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "zh"])
def test_build(record, tmp_path, language):
    path = write_words(tmp_path, dictionary(language)[:100_000])
    costs = build_costs([*WORD_GUARDS, PEER], path, rounds=5)
    for name in WORD_GUARDS:
        case, ours, peer = (name, f"100,000 entries ({language})"), costs[name], costs[PEER]
        featured = f"Building a `{name}` of 100,000 entries" if language == "en" else None
        rivals = {PEER: peer["ms"]}
        record(BUILDING, (*case, "time"), ours["ms"], "ms", rivals, goal=1, featured=featured)
        for memory in ("held", "peak"):
            rivals = {PEER: peer[memory]}
            record(BUILDING, (*case, f"memory {memory}"), ours[memory], "MB", rivals, limit=64)


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "zh"])
def test_build_a_million(record, tmp_path, language):
    words = spliced_words(language, 1_000_000)
    small = build_costs(["WordFilter"], write_words(tmp_path, words[:100_000]), 1)["WordFilter"]
    large = build_costs(["WordFilter", PEER], write_words(tmp_path, words), 1)
    case, ours = ("WordFilter", f"1,000,000 entries ({language})"), large["WordFilter"]
    record(BUILDING, (*case, "time"), ours["ms"], "ms", {PEER: large[PEER]["ms"]}, goal=1)
    rivals = {"for a tenth of them": small["held"]}
    record(BUILDING, (*case, "memory held"), ours["held"], "MB", rivals, goal=1 / 10)


@pytest.mark.parametrize("name", WORD_GUARDS)
def test_import(record, name):
    # -E: PYTHONDONTWRITEBYTECODE would have each run compile a checkout, which a wheel never needs.
    cost = statistics.median(float(python("-Ec", IMPORT.format(name))) for _ in range(7))
    record("Importing wordgate and building a small guard", (name,), cost, "ms", limit=25)
