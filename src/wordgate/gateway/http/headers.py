"""The headers of a request or a reply."""

from collections.abc import Iterable

RawHeaders = list[tuple[bytes, bytes]]

_ABOUT_THE_BYTES = (
    *(b"content-" + name for name in (b"length", b"digest", b"md5")),
    *b"transfer-encoding etag last-modified digest repr-digest x-goog-hash".split(),
)


class Headers:
    def __init__(self, raw: Iterable[Iterable[bytes]]) -> None:
        self.raw: RawHeaders = [(name.lower(), value) for name, value in map(tuple, raw)]

    def get(self, name: bytes) -> str:
        """Every value of a header, in lower case and joined by commas."""
        values = [value for key, value in self.raw if key == name]
        return b",".join(values).decode("latin-1").lower()

    def tokens(self, name: bytes) -> set[str]:
        return {token.strip() for token in self.get(name).split(",")} - {""}

    def without(self, *prefixes: bytes) -> RawHeaders:
        return [(name, value) for name, value in self.raw if not name.startswith(prefixes)]

    def rewritten(self, length: int | None) -> RawHeaders:
        """For a body that a mask changes: with no validator, and with its length if it is known."""
        kept = self.without(*_ABOUT_THE_BYTES)
        return kept if length is None else [*kept, (b"content-length", b"%d" % length)]

    @property
    def media_type(self) -> str:
        return self.get(b"content-type").partition(";")[0].partition(",")[0].strip()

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
    def is_compressed(self) -> bool:
        return bool(self.tokens(b"content-encoding") - {"identity"})

    @property
    def length(self) -> int | None:
        if self.get(b"transfer-encoding"):  # it overrides any length that is declared
            return None
        declared = self.get(b"content-length").strip()
        return int(declared) if declared.isdecimal() and len(declared) < 20 else None
