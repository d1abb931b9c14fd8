"""Screening of API traffic. Only the `http` and `proxy` packages do I/O."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Finding", "Policy", "Rejection", "Verdict"]

# `wordgate scan` needs one small module of this package, and should not wait for the rest.
_LAZY = {"Finding": "verdict", "Policy": "policy", "Rejection": "rejection", "Verdict": "verdict"}

if TYPE_CHECKING:
    from wordgate.gateway.policy import Policy
    from wordgate.gateway.rejection import Rejection
    from wordgate.gateway.verdict import Finding, Verdict
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
