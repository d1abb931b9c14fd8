"""The headers of a request or a reply."""

from collections.abc import Iterable

RawHeaders = list[tuple[bytes, bytes]]

_ABOUT_THE_BYTES = (
    *(b"content-" + name for name in (b"length", b"digest", b"md5")),
    *b"transfer-encoding etag last-modified digest repr-digest x-goog-hash".split(),
)


class Headers:
    def __init__(self, raw: Iterable[Iterable[bytes]]) -> None:
        self.raw: RawHeaders = []
        self._values: dict[bytes, list[bytes]] = {}
        for name, value in raw:
            name = name.lower()
            self.raw.append((name, value))
            self._values.setdefault(name, []).append(value)
        self.media_type = self.get(b"content-type").partition(";")[0].partition(",")[0].strip()
        self.is_compressed = b"content-encoding" in self._values and bool(
            self.tokens(b"content-encoding") - {"identity"}
        )

    def get(self, name: bytes) -> str:
        """Every value of a header, in lower case and joined by commas."""
        values = self._values.get(name)
        return b",".join(values).decode("latin-1").lower() if values else ""

    def tokens(self, name: bytes) -> set[str]:
        return {token.strip() for token in self.get(name).split(",")} - {""}

    def without(self, *prefixes: bytes) -> RawHeaders:
        return [(name, value) for name, value in self.raw if not name.startswith(prefixes)]

    def rewritten(self, length: int | None) -> RawHeaders:
        """For a body that a mask changes: with no validator, and with its length if it is known."""
        kept = self.without(*_ABOUT_THE_BYTES)
        return kept if length is None else [*kept, (b"content-length", b"%d" % length)]

    @property
    def charset(self) -> str:
        declared = self.get(b"content-type").partition("charset=")[2]
        return declared.partition(";")[0].strip(" \t\"'") or "utf-8"

    @property
    def is_json(self) -> bool:
        return self.media_type.endswith(("/json", "+json"))

    @property
    def is_multipart(self) -> bool:
        return self.media_type.startswith("multipart/")

    @property
    def is_urlencoded(self) -> bool:
        return self.media_type == "application/x-www-form-urlencoded"

    @property
    def length(self) -> int | None:
        if self.get(b"transfer-encoding"):  # it overrides any length that is declared
            return None
        declared = self.get(b"content-length").strip()
        return int(declared) if declared.isdecimal() and len(declared) < 20 else None
