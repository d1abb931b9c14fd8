"""Prometheus counters. Every label comes from a fixed set: none holds an entry or a path."""

import os

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    generate_latest,
    multiprocess,
)

from wordgate.gateway.rules import Rule
from wordgate.gateway.verdict import Finding

SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"


class Metrics:
    content_type = CONTENT_TYPE_LATEST.encode()

    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self.requests = self._counter("requests", "Requests answered, by status", "status")
        self.upstream_failures = self._counter(
            "upstream_failures", "Exchanges that the upstream did not complete", "code"
        )
        self._verdicts = self._counter(
            "verdicts", "What a rule did not pass", "plugin", "stage", "outcome"
        )

    def count_verdict(self, rule: Rule, finding: Finding) -> None:
        self._verdicts.labels(rule.plugin, rule.stage, finding.action).inc()

    def render(self) -> bytes:
        registry = self._registry
        if SHARED_FOLDER_VARIABLE in os.environ:
            registry = CollectorRegistry()
            multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        return generate_latest(registry)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, namespace="wordgate", registry=self._registry)
