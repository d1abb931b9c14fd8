"""The input as `--mask` and `--keep` print it. A record that could not be read is left out."""

from bisect import bisect_right
from collections.abc import Iterable
from heapq import merge
from io import StringIO
from operator import itemgetter

from wordgate.cli.formats import Screened

# The text from a start to an end, and what to write in its place.
Edit = tuple[int, int, str]


def masked(screened: Screened) -> str:
    stars = ((run.start, run.end, "*" * run.length) for run in screened.runs)
    unread = [(start, end, "") for start, end in sorted(_unread(screened))]
    return _edited(screened.block.original, merge(unread, stars, key=itemgetter(0)))


def clean_records(screened: Screened) -> str:
    dropped = sorted(_matching(screened) | _unread(screened))
    return _edited(screened.block.original, ((start, end, "") for start, end in dropped))


def matching_records(screened: Screened) -> str:
    """With the header of a table."""
    header = _records_at(screened, range(screened.header_end))
    kept = sorted((header | _matching(screened)) - _unread(screened))
    return "".join(screened.block.original[start:end] for start, end in kept)


def _matching(screened: Screened) -> set[tuple[int, int]]:
    return _records_at(screened, (hit.start for hit in screened.hits))


def _unread(screened: Screened) -> set[tuple[int, int]]:
    return _records_at(screened, (start for start, _, _ in screened.faults))


def _records_at(screened: Screened, offsets: Iterable[int]) -> set[tuple[int, int]]:
    """The start and end of each record that holds one of `offsets`, which are in order."""
    text, ends = screened.block.text, screened.record_ends
    records, end = set(), 0
    for offset in offsets:
        if end <= offset < len(text):
            if ends is None:
                start = text.rfind("\n", 0, offset) + 1
                end = text.find("\n", offset) + 1 or len(text)
            else:
                index = bisect_right(ends, offset)
                start, end = ends[index - 1] if index else 0, ends[index]
            records.add((start, end))
    return records


def _edited(text: str, edits: Iterable[Edit]) -> str:
    """An edit inside an earlier one is passed over."""
    edited, done = StringIO(), 0
    for start, end, written in edits:
        if start >= done:
            edited.write(text[done:start] + written)
            done = end
    edited.write(text[done:])
    return edited.getvalue()
