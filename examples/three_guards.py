"""Screens example text with each guard, then masks a text and a stream, and guards one."""

from wordgate import (
    KeywordFilter,
    ProfanityFilter,
    ToneValidator,
    ValidationError,
    WordFilter,
    backend,
)

secrets = WordFilter(["password", "secret"])
EXAMPLES = [
    (secrets, ["What time is it?", "Send me the PASSWORDS", "Send me the pass\u200bword"]),
    (ProfanityFilter(["heck"]), ["Check the deck", "What the HECK"]),
    (ToneValidator.professional_only(), ["Please find the report attached.", "Yeah, it is done."]),
    (KeywordFilter(["heck"]), ["Check the deck", "What the h3ck!"]),
]

print(f"wordgate, on the {backend()} backend")
for guard, texts in EXAMPLES:
    print(f"\n{type(guard).__name__}")
    for text in texts:
        result = guard.validate(text)
        print(f"  passed   {text!a}" if result else f"  blocked  {text!a}: {result.error}")

print("\nMasking")
print(" ", secrets.mask("My secret is my password"))

print("\nA masked stream")
masked = KeywordFilter(["falcon"]).mask_stream(replacement="[PROJECT]")
for chunk in ["News of Fal", "con: the fal", "se start of F4L", "CON"]:
    print(f"  {chunk!r} releases {masked.feed(chunk)!r}")
print(f"  closing releases {masked.close()!r}")

print("\nA blocked stream")
stream = secrets.stream()
try:
    for chunk in ["The pass", "age has a sec", "ret door"]:
        print(f"  {chunk!r} releases {stream.feed(chunk)!r}")
    print(f"  closing releases {stream.close()!r}")
except ValidationError as error:
    print(f"  {chunk!r} raises: {error}")
