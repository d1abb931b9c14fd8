"""`wordgate scan --config`: replays a log of request bodies against a policy."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from wordgate.cli.errors import CommandError
from wordgate.cli.reading import Block
from wordgate.cli.report import Report
from wordgate.gateway import Policy
from wordgate.gateway._native.body_walk import Unreadable
from wordgate.gateway.parsing import MAX_REQUEST_VALUES, parse_json


class Replay:
    def __init__(self, config: str, path: str, *, lenient: bool) -> None:
        self._policy = Policy.load(config, lenient=lenient)
        self._path = path
        if not self._policy.checkpoints(path).request.rules:
            raise CommandError(f"{config}: no entry screens requests to {path}")

    def __call__(self, file: str, blocks: Iterator[Block], report: Report) -> None:
        # A rejection names no entry, and monitor mode gives none: only the operator's log tells.
        with _operator_log() as records:
            for block in blocks:
                for line, text in enumerate(block.text.split("\n"), block.line):
                    if text.strip():
                        body = text.encode(errors="surrogatepass")
                        self._policy.check_request(body, self._path)
                        _report(records, body, block.name, line, report)
                        records.clear()


def _report(
    records: list[logging.LogRecord], body: bytes, name: str, line: int, report: Report
) -> None:
    for record in records:
        plugin, _, outcome = record.getMessage().partition(": ")
        fields = vars(record)
        if "matched_word" in fields:
            entry, location = fields["matched_word"], fields["location"]
            report.request(name, line, entry, plugin=plugin, location=location)
        elif fault := _json_fault(body):
            report.error(CommandError(f"{name}:{line}: broken JSON: {fault}"))
        else:
            report.request(name, line, None, plugin=plugin, reason=outcome)


def _json_fault(body: bytes) -> str | None:
    try:
        parse_json(body, MAX_REQUEST_VALUES)
    except Unreadable as error:
        return str(error).replace(" line 1 ", " ")
    return None


class _Recorder(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.records: list[logging.LogRecord] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(record)


@contextmanager
def _operator_log() -> Iterator[list[logging.LogRecord]]:
    logger, recorder = logging.getLogger("wordgate"), _Recorder()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(recorder)
    try:
        yield recorder.records
    finally:
        logger.removeHandler(recorder)
        logger.setLevel(level)
