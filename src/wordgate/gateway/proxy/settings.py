"""The options of `wordgate serve`. Times are in seconds, and limits are for each worker."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    config_file: Path
    lenient: bool
    watch: bool
    upstream: str | None
    host: str
    port: int
    workers: int
    log_format: str
    grace: int
    timeout: float
    header_timeout: float
    upload_timeout: float
    send_timeout: float
    idle_timeout: float
    max_connections: int
    max_buffered_bytes: int | None
    """None for a default that leaves room for the policy's largest request and reply."""
