"""Screening of API traffic. Only the `http` and `proxy` packages do I/O."""

from wordgate.gateway.policy import Policy
from wordgate.gateway.rejection import Rejection
from wordgate.gateway.verdict import Finding, Verdict

__all__ = ["Finding", "Policy", "Rejection", "Verdict"]
