"""Benchmarks that check their answers before they time. Run them with scripts/bench."""
