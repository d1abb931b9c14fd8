"""Prometheus metrics. Every label comes from a fixed set: none holds an entry or a path.

A process counts in a plain Counter, which costs little, and which can be sent through a pipe and
added to another process's.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from wordgate.gateway.rules import Stage

CONTENT_TYPE = b"text/plain; version=0.0.4; charset=utf-8"

Counts = Counter[tuple[Any, ...]]
"""Each key is a metric's name, followed by the values of its labels."""

FAILED_RELOADS = ("reload_failures",)
POLICY = "policy"

_COUNTERS = {
    "requests": ("Requests answered, by status", ["status"]),
    "verdicts": ("What a rule did not pass", ["plugin", "stage", "outcome"]),
    "rule_verdicts": ("The same, by the rule's id", ["rule", "stage", "outcome"]),
    "upstream_failures": ("Exchanges that the upstream did not complete", ["code"]),
    "reload_failures": ("Reloads that left the old policy in force", []),
}
_BUCKET_SECONDS = (0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0)
_BUCKET_NAMES = (*map(str, _BUCKET_SECONDS), "+Inf")
_NANOSECONDS = 10**9


def count_screening(counts: Counts, stage: Stage, seconds: float) -> None:
    counts["screening_bucket", stage, bisect_left(_BUCKET_SECONDS, seconds)] += 1
    counts["screening_sum", stage] += int(seconds * _NANOSECONDS)


def without_gauges(counts: Counts) -> Counts:
    """What still counts once the process has ended."""
    return Counter({key: value for key, value in counts.items() if key[0] != POLICY})


def render(counts: Counts) -> bytes:
    return generate_latest(_Families(counts))  # type: ignore[arg-type, unused-ignore]


class _Families(Collector):
    def __init__(self, counts: Counts) -> None:
        self._counts = Counter({FAILED_RELOADS: 0, **counts})

    def collect(self) -> Iterator[Metric]:
        for name, (meaning, labels) in _COUNTERS.items():
            counter = CounterMetricFamily(f"wordgate_{name}", meaning, labels=labels)
            for values, count in self._series(name):
                counter.add_metric(values, count)
            yield counter
        yield self._screening()
        meaning = "Workers that have this policy in force"
        policies = GaugeMetricFamily("wordgate_policy_info", meaning, labels=["hash"])
        for values, count in self._series(POLICY):
            policies.add_metric(values, count)
        yield policies

    def _screening(self) -> Metric:
        meaning = "Time spent screening one request, or one whole reply"
        histogram = HistogramMetricFamily("wordgate_screening_seconds", meaning, labels=["stage"])
        for (stage,), total in self._series("screening_sum"):
            sizes = (self._counts["screening_bucket", stage, n] for n in range(len(_BUCKET_NAMES)))
            buckets = list(zip(_BUCKET_NAMES, accumulate(sizes), strict=True))
            histogram.add_metric([stage], buckets, total / _NANOSECONDS)
        return histogram

    def _series(self, name: str) -> list[tuple[list[str], int]]:
        return sorted(
            (list(map(str, key[1:])), count)
            for key, count in self._counts.items()
            if key[0] == name
        )
