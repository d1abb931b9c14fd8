"""Leaks, failed allocations and the stated limits. The checks themselves are in scenarios.py."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc and RLIMIT_AS")
unsanitized = pytest.mark.skipif(
    "ASAN_OPTIONS" in os.environ, reason="AddressSanitizer keeps freed memory, and maps terabytes"
)

WORD_GUARDS = ["WordFilter", "ProfanityFilter", "KeywordFilter"]
GUARDS = [*WORD_GUARDS, "ToneValidator", "all_of", "any_of"]


def run(*scenario):
    command = [sys.executable, Path(__file__).with_name("scenarios.py"), *scenario]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr


@unsanitized
@pytest.mark.parametrize("guard", [*WORD_GUARDS, "ToneValidator"])
def test_memory_is_flat_over_ten_thousand_rebuilds(guard):
    run("rebuilds", guard)


@pytest.mark.parametrize("guard", GUARDS)
def test_any_failed_allocation_is_a_memory_error(guard):
    pytest.importorskip("_testcapi")
    run("each_allocation_fails", guard)


@unsanitized
@pytest.mark.parametrize("guard", WORD_GUARDS)
def test_building_without_enough_memory_is_a_memory_error(guard):
    run("memory_runs_out", guard)


@unsanitized
@pytest.mark.parametrize("guard", WORD_GUARDS)
def test_an_endless_list_is_refused_under_a_memory_cap(guard):
    run("list_limits", guard)


@unsanitized
@pytest.mark.parametrize("guard", GUARDS)
def test_a_stream_that_holds_too_much_is_refused_under_a_memory_cap(guard):
    run("stream_limit", guard)


@unsanitized
@pytest.mark.parametrize("guard", GUARDS)
def test_a_long_text_is_screened_under_a_memory_cap(guard):
    run("long_text", guard)
