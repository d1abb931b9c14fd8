"""Which upstream serves a path, and how an upstream's URL is led back through the proxy."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from wordgate.gateway.http.headers import Headers, RawHeaders

_DEFAULT_PORTS = {"http": 80, "https": 443}
_REDIRECTS = (b"location", b"content-location")
# A browser compares these with its own origin, and follows none of them.
_ABOUT_ORIGINS = (b"access-control-", b"content-security-policy")
_URL = re.compile(r"(?:https?:|(?<![\w:/]))//[^\s<>\"',;]+", re.IGNORECASE)
_LINK_KEY = re.compile(r"(\w*_)?(url|href)|\w+Url|downloadUri|(next|previous)(_page)?")
_LINK_GROUPS = ("urls", "links", "_links")
_AUTHORITY = re.compile(r"[\w.:\[\]-]{1,255}", re.ASCII)
BATCH_PATH = re.compile(rb"(.*/messages/batches)(/[^/]*(/cancel)?)?/?")
"""Anthropic's batches. The group is the path of their list."""


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int


class Upstream:
    def __init__(self, prefix: str, address: str) -> None:
        url = urlsplit(address)
        port = url.port or _DEFAULT_PORTS[url.scheme]
        self.prefix = prefix
        self.origin = Origin(url.scheme, url.hostname or "", port)
        self.authority = url.netloc.removesuffix(f":{_DEFAULT_PORTS[url.scheme]}").encode()
        self.base_path = url.path

    def target(self, raw_path: bytes, query: bytes) -> bytes:
        path = self.base_path.encode() + raw_path[len(self.prefix) :] or b"/"
        return path + b"?" + query if query else path

    def is_at(self, origin: Origin) -> bool:
        """Another port is another service, unless the scheme has changed with it."""
        own = self.origin
        return origin.host == own.host and (origin.port == own.port or origin.scheme != own.scheme)


class Upstreams:
    def __init__(self, by_prefix: Iterable[tuple[str, str]], default: str | None) -> None:
        pairs = [*by_prefix, ("", default)] if default else by_prefix
        longest_first = sorted(pairs, key=lambda pair: -len(pair[0]))
        self.all = [Upstream(*pair) for pair in longest_first]
        self.hosts = {upstream.origin.host.encode() for upstream in self.all}

    def find(self, raw_path: bytes) -> Upstream | None:
        path = raw_path.decode("latin-1") + "/"
        for upstream in self.all:
            if path.startswith(upstream.prefix + "/"):
                return upstream
        return None


class Links:
    """Rewrites the links in one reply. A client that followed them would go unscreened."""

    def __init__(
        self, upstreams: Upstreams, upstream: Upstream, raw_path: bytes, request: RawHeaders
    ) -> None:
        self._upstreams = upstreams
        self._upstream = upstream
        self._raw_path = raw_path
        self._request = request

    def in_header(self, name: bytes, value: bytes) -> bytes:
        text = value.decode("latin-1")
        if name in _REDIRECTS:
            text = self._path_through_proxy(text) or text
        elif not name.startswith(_ABOUT_ORIGINS):
            text = _URL.sub(lambda url: self._url_through_proxy(url[0]), text)
        return text.encode("latin-1")

    def in_body(self, body: bytes) -> bytes:
        """Only a resource's own fields are links. Deeper strings may be a model's or a user's."""
        batches = BATCH_PATH.fullmatch(self._raw_path)
        if not batches and not any(host in body for host in self._upstreams.hosts):
            return body
        try:
            document = json.loads(body)
            items = document.get("data") if isinstance(document, dict) else None
            resources = [document, *items] if isinstance(items, list) else [document]
            changes = [self._rewrite(item, batches) for item in resources if isinstance(item, dict)]
            return json.dumps(document, separators=(",", ":")).encode() if any(changes) else body
        except (ValueError, RecursionError):
            return body

    def _rewrite(
        self, resource: dict[str, object], batches: re.Match[bytes] | None, all_links: bool = False
    ) -> bool:
        changed = False
        for key, url in resource.items():
            is_group = all_links or key in _LINK_GROUPS
            if is_group and isinstance(url, dict):
                changed |= self._rewrite(url, batches, True)
            elif is_group and isinstance(url, list):
                items = {str(index): item for index, item in enumerate(url)}
                changed |= self._rewrite(items, batches, True)
                url[:] = items.values()
            if not (isinstance(url, str) and (all_links or _LINK_KEY.fullmatch(key))):
                continue
            # An upstream that is itself a gateway names the provider's host here, not its own.
            if batches and (results := re.search(r"/messages/batches(/[^/]+/results)$", url)):
                resource[key] = self._proxy_origin() + batches[1].decode() + results[1]
            elif _URL.match(url):
                resource[key] = self._url_through_proxy(url)
            changed |= resource[key] != url
        return changed

    def _url_through_proxy(self, url: str) -> str:
        path = self._path_through_proxy(url)
        return url if path is None else self._proxy_origin() + path

    def _path_through_proxy(self, link: str) -> str | None:
        """None if the link leads to no upstream."""
        own = self._upstream
        asked = own.target(self._raw_path, b"").decode()
        try:
            base = f"{own.origin.scheme}://{own.authority.decode()}{asked}"
            url = urlsplit(urljoin(base, link.replace("\\", "/")))  # as a browser reads it
            port = url.port or _DEFAULT_PORTS[url.scheme]
        except (ValueError, KeyError):
            return None
        origin = Origin(url.scheme, (url.hostname or "").rstrip("."), port)
        at_host = [upstream for upstream in (own, *self._upstreams.all) if upstream.is_at(origin)]
        if not at_host:
            return None
        holders = [each for each in at_host if f"{url.path}/".startswith(f"{each.base_path}/")]
        upstream = (holders or at_host)[0]
        rest = url.path.removeprefix(upstream.base_path) if holders else url.path
        path = f"{upstream.prefix}/{rest.lstrip('/')}"  # two slashes would name a host
        return url._replace(scheme="", netloc="", path=path).geturl()

    def _proxy_origin(self) -> str:
        """As the client knows it. Without a usable Host, links are left relative to the proxy."""
        headers = Headers(self._request)
        host = headers.get(b"host")
        is_secure = headers.get(b"x-forwarded-proto").startswith("https")
        return f"{'https' if is_secure else 'http'}://{host}" if _AUTHORITY.fullmatch(host) else ""
