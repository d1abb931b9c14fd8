"""Checks an upstream's URL."""

import re
from urllib.parse import quote, urlsplit

from wordgate.errors import ConfigError

_AUTHORITY = re.compile(r"([\w.-]+|\[[\w:.]+\])(:\d+)?", re.ASCII)


def parse_upstream(address: str) -> str:
    """The same URL in ASCII, with no slash at its end."""
    malformed = ConfigError("the upstream must be a URL such as http://127.0.0.1:8000")
    try:
        url = urlsplit(address)
        port, authority = url.port, url.netloc.encode("idna").decode().lower()
    except ValueError:
        raise malformed from None
    if "@" in authority or url.query or url.fragment:
        raise ConfigError("the upstream URL must have no credentials, query or fragment")
    if url.scheme not in ("http", "https") or port == 0 or not _AUTHORITY.fullmatch(authority):
        raise malformed
    path = quote(url.path.rstrip("/"), safe="/%:@!$&'()*+,;=")
    return f"{url.scheme}://{authority}{path}"
