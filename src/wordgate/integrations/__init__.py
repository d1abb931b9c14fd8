"""Adapters for frameworks, each of which needs the extra of its own name."""
