"""Reads `upstreams`, which gives the proxy a provider for each prefix of a path."""

import re
from urllib.parse import quote, urlsplit

from wordgate.errors import ConfigError
from wordgate.gateway.config.section import Section

_PREFIX = re.compile(r"(/[\w~-][\w.~-]*)+", re.ASCII)
_AUTHORITY = re.compile(r"([\w.-]+|\[[\w:.]+\])(:\d+)?", re.ASCII)


def read_upstreams(top: Section) -> tuple[tuple[str, str], ...]:
    if not top.has("upstreams"):
        return ()
    section = top.child("upstreams", top.members["upstreams"])
    section.check_repeats(list(map(str, section.members)))
    upstreams: dict[str, str] = {}
    for key in map(str, section.members):
        prefix = key.rstrip("/")
        if not _PREFIX.fullmatch(prefix):
            section.fail("", f"{key!r} is not a prefix such as /openai; --upstream serves the rest")
        if prefix in upstreams:
            section.fail("", f"{prefix} is given twice")
        address = section.text(key)
        try:
            upstreams[prefix] = parse_upstream(address)
        except ConfigError as error:
            section.fail(key, str(error))
    return tuple(upstreams.items())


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
