"""Fast, rule-based text guardrails for LLM applications."""

from wordgate.errors import ConfigError, ValidationError

__all__ = ["ConfigError", "ValidationError"]
