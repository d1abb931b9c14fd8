from wordgate.gateway.errors import UnknownCharset

__pyx_capi__: dict[str, object]

def file_text(content: bytes, label: str) -> str | UnknownCharset | None: ...
