"""Strict JSON parsing, with errors that name the cause and quote nothing."""

import ast
import codecs
import json
import re

from jiter import from_json

from wordgate.gateway._native.body_walk import TOO_DEEP
from wordgate.gateway._native.json_values import count_values
from wordgate.gateway.errors import BrokenJson, NotJson

_DUPLICATE_KEY = "an object has a duplicate key"
_LONGEST_LITERAL = 4096


def parse_json(document: bytes, max_values: int) -> object:
    """Raise NotJson for what is not UTF-8 text, and BrokenJson for text that is not JSON."""
    if len(document) > max_values and count_values(document) > max_values:
        _decode(document)  # a binary body is refused as that, and not for its commas
        raise BrokenJson(f"it holds more than the limit of {max_values:,} values")
    try:
        return from_json(document, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError as error:
        complaint = str(error)
    # Outside the handler, so that jiter's error, which quotes the input, is chained to nothing.
    return _parse_refused(document, complaint, max_values)


def parse_literal(text: str) -> object:
    """An event's object that an app encoded twice, or wrote as a repr. None for any other text."""
    if len(text) > _LONGEST_LITERAL or not text.endswith("}"):
        return None
    try:
        if text.startswith("{'"):
            # The compiler warns of an unknown escape, and the warning would quote the text.
            known = re.sub(r"""(\\[\\'"nrtxuU])|\\""", r"\1", text)
            text = json.dumps(ast.literal_eval(known), default=repr)
        return json.loads(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _parse_refused(document: bytes, complaint: str, max_values: int) -> object:
    text = _decode(document)
    if document.startswith(codecs.BOM_UTF8) and not text.startswith("\ufeff\ufeff"):
        return parse_json(document[len(codecs.BOM_UTF8) :], max_values)
    if complaint.startswith("Detected duplicate key"):
        raise BrokenJson(_DUPLICATE_KEY)
    if complaint.startswith("recursion limit"):
        raise BrokenJson(TOO_DEEP)
    if "hex escape" in complaint:
        return _parse_with_lone_surrogates(text)
    problem = "it ends early" if complaint.startswith("EOF") else "syntax error"
    place = re.search(r" at line \d+ column \d+$", complaint)
    raise BrokenJson(problem + (place.group() if place else ""))


def _decode(document: bytes) -> str:
    if re.match(rb"(\r?\n){0,4}--[^\r\n]{1,200}\r?\n", document):
        raise NotJson("the body is multipart")
    try:
        if b"\0" not in document[:4]:  # UTF-16 and UTF-32 can be valid UTF-8 by accident
            return document.decode()
    except UnicodeDecodeError:
        pass
    raise NotJson("the body is not UTF-8")


def _parse_with_lone_surrogates(text: str) -> object:
    """A client that cuts a text short may send half of an emoji, which jiter refuses."""
    try:
        # Other threads run during each Python call, and a million numbers would make none.
        return json.loads(
            text,
            object_pairs_hook=_unique_members,
            parse_float=lambda number: float(number),
            parse_int=lambda number: int(number),
        )
    except json.JSONDecodeError as error:
        cause = f"syntax error at line {error.lineno} column {error.colno}"
    except RecursionError:
        cause = TOO_DEEP
    except ValueError:
        cause = "a number is too long"
    raise BrokenJson(cause)


def _unique_members(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise BrokenJson(_DUPLICATE_KEY)
    return members
