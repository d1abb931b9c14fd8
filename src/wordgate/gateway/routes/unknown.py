"""How a body or an event of no known protocol is read: nothing is skipped but data."""

from wordgate.gateway._native.shape import Fragment, Join, Shape
from wordgate.gateway.routes.common import (
    BY_TYPE,
    FILE,
    ROLES,
    SCHEMA,
    TEXT,
    USER_DATA,
    Fields,
    Signature,
    each,
)

# An application's own route often takes a chat's messages as they are.
UNKNOWN_BODY = Shape(
    recursive=True,
    fields=each("metadata variables arguments", USER_DATA) | {"role": Shape(known=ROLES)},
)
PART_LISTS = "content input output parts prompt system"
PARTS = Join("text", tag="type", bare_kind=None, visible_kinds=frozenset())
_FILE = Shape(fields={"data": FILE}, rest=UNKNOWN_BODY)
UNKNOWN_BODY.fields.update(
    each(PART_LISTS, Shape(fields=UNKNOWN_BODY.fields, rest=UNKNOWN_BODY, joins=PARTS))
    | each(
        "parameters input_schema",
        Shape(fields={"properties": SCHEMA.fields["properties"]}, rest=UNKNOWN_BODY),
    )
    | each("inlineData inline_data", _FILE)
    | each(
        "source",
        Shape(
            fields=UNKNOWN_BODY.fields, rest=UNKNOWN_BODY, tags=BY_TYPE, variants={"base64": _FILE}
        ),
    )
)

# A finding's location shows only the keys that some shape names. These are common enough to be
# nobody's text.
Shape(
    fields=each(
        "answer body chunk comment contents delta documents items label message name note output"
        " query question reply result stop summary title url value",
        TEXT,
    )
)

GUESS = Fragment(guessed=True, is_value=True, alone=True)


def _joined(fragment: Fragment, fields: Fields) -> Shape:
    shape = Shape(fragment=fragment, fields=fields, recursive=True, index="index")
    fields["role"] = Shape(fragment=fragment, known=ROLES, fields=fields, rest=shape, index="index")
    return shape


OWN_TOKENS = _joined(Fragment(guessed=True, is_value=True), {})
"""Every string is joined to the earlier ones at its place."""
OWN_EVENT = _joined(GUESS, each("delta token", OWN_TOKENS))
"""As OWN_TOKENS, and every string that is no token is also judged alone."""


def own_event_unless(signature: Signature, fields: Fields) -> Shape:
    """An event of which only `fields` are known, and those only if it has the `signature`."""
    return Shape(
        fields=OWN_EVENT.fields | fields,
        rest=OWN_EVENT,
        index="index",
        signature=signature,
        otherwise=OWN_EVENT,
    )
