"""Screening of API traffic. Only the `http` and `proxy` packages do I/O."""

from wordgate.gateway.policy import Policy
from wordgate.gateway.rejection import Rejection

__all__ = ["Policy", "Rejection"]
