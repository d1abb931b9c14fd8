"""GuardMiddleware: a Policy in front of any ASGI app."""

from wordgate.gateway.http.middleware import GuardMiddleware

__all__ = ["GuardMiddleware"]
