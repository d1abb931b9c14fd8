"""Checks contestants' answers, and times them in turns so that noise falls on all alike."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence

WORDGATE = "wordgate"
# After the first round, a contestant this far behind the best rival is not timed again.
HOPELESS = 2.5


def check(contestants: Mapping[str, Callable], oracle: Callable, inputs: Sequence) -> list:
    """Fail unless every contestant gives the oracle's answers, which are returned."""
    expected = [oracle(item) for item in inputs]
    for name, function in contestants.items():
        wrong = [i for i, item in enumerate(inputs) if function(item) != expected[i]]
        assert not wrong, f"{name} is wrong on {len(wrong)} inputs: {inputs[wrong[0]]!r:.300}"
    return expected


def run_pass(function: Callable, inputs: Sequence) -> None:
    for item in inputs:
        function(item)


def time_pass(function: Callable, inputs: Sequence) -> float:
    run_pass(function, inputs)  # the previous contestant has emptied the caches
    start = time.perf_counter()
    run_pass(function, inputs)
    return time.perf_counter() - start


def race(
    benchmark,
    rounds: int,
    contestants: Mapping[str, Callable],
    inputs: Sequence,
    *,
    per: float = 1,
    droppable: Sequence[str] = (),
) -> dict[str, float]:
    """Median nanoseconds a call, divided by `per`, of each contestant.

    pytest-benchmark times wordgate; the others take their turns between its rounds.
    """
    ours = contestants[WORDGATE]
    samples = {name: [] for name in contestants if name != WORDGATE}

    def others_take_turns() -> None:
        best = min((min(samples[name]) for name in droppable if samples[name]), default=None)
        for name, seconds in samples.items():
            if not (best and name in droppable and min(seconds) > HOPELESS * best):
                seconds.append(time_pass(contestants[name], inputs))
        run_pass(ours, inputs)

    benchmark.pedantic(lambda: run_pass(ours, inputs), setup=others_take_turns, rounds=rounds)
    samples[WORDGATE] = benchmark.stats.stats.data
    scale = 1e9 / len(inputs) / per
    times = {name: statistics.median(seconds) * scale for name, seconds in samples.items()}
    benchmark.extra_info["nanoseconds"] = times
    return times
