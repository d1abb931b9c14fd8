"""The answers of the original Go and Java rules, on each backend and on the reference."""

from guard_cases import twins, vectors

from wordgate import Tone, WordFilter


def test_word_filter(backend):
    for row in vectors("word_filter"):
        options = {"case_sensitive": row["case_sensitive"], "normalize": False}
        for guard in twins("WordFilter", row["words"], **options):
            assert guard.blocks(row["text"]) is row["blocked"], row["id"]


def test_default_word_filter_blocks_all_that_the_gateway_does(backend):
    for row in vectors("word_filter"):
        if row["blocked"]:
            guard = WordFilter(row["words"], case_sensitive=row["case_sensitive"])
            assert guard.blocks(row["text"]), row["id"]


def test_profanity_filter(backend):
    for row in vectors("profanity"):
        for guard in twins("ProfanityFilter", row["words"], case_sensitive=row["case_sensitive"]):
            assert guard.blocks(row["text"]) is row["blocked"], row["id"]


def test_tone_validator(backend):
    for guard in twins("ToneValidator", [Tone.NEUTRAL]):
        for row in vectors("tone"):
            assert guard.detect(row["text"]) == Tone(row["tone"]), row["id"]
            assert guard.blocks(row["text"]) is (row["tone"] != "Neutral"), row["id"]
