"""`wordgate scan --config`: replays a log of request bodies against a policy."""

from collections.abc import Iterator

from wordgate.cli.errors import CommandError
from wordgate.cli.reading import Block
from wordgate.cli.report import Report
from wordgate.gateway import Policy, Verdict
from wordgate.gateway.errors import NotJson


class Replay:
    def __init__(self, config: str, path: str, *, lenient: bool) -> None:
        self._policy = Policy.load(config, lenient=lenient)
        self._path = path
        if not self._policy.checkpoints(path).request.rules:
            raise CommandError(f"{config}: no rule screens requests to {path}")

    def __call__(self, file: str, blocks: Iterator[Block], report: Report) -> None:
        for block in blocks:
            for line, text in enumerate(block.text.split("\n"), block.line):
                if text.strip():
                    body = text.encode(errors="surrogatepass")
                    verdict = self._policy.inspect_request(body, self._path)
                    _report(verdict, block.name, line, report)


def _report(verdict: Verdict, name: str, line: int, report: Report) -> None:
    for finding in verdict.findings:
        if finding.location is not None and finding.action != "error":
            report.request(
                name, line, finding.entry, plugin=finding.rule, location=finding.location
            )
        elif isinstance(finding.cause, NotJson):
            fault = str(finding.cause).replace(" line 1 ", " ")  # each body is one line of the file
            report.error(CommandError(f"{name}:{line}: broken JSON: {fault}"))
        else:
            outcome = "could not read" if verdict.rejection is None else "refused"
            reason = f"{outcome} request: {finding.cause}"
            report.request(name, line, None, plugin=finding.rule, reason=reason)
