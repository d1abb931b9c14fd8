"""The test that tells encoded data from words."""

import base64
import hashlib
import random
import uuid

import pytest

from wordgate._core.keyword.encoded import is_encoded

ENCODINGS = [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes]


@pytest.mark.parametrize("encode", ENCODINGS)
@pytest.mark.parametrize("size", [150, 1000, 100_000])
def test_random_bytes_in_base64_are_data(encode, size):
    rng = random.Random(size)
    assert all(is_encoded(encode(rng.randbytes(size)).decode()) for _ in range(50))


def test_ids_hashes_and_files_with_blank_stretches_are_data():
    rng = random.Random(0)
    assert is_encoded(str(uuid.UUID(int=rng.getrandbits(128))))
    assert is_encoded(hashlib.sha256(b"x").hexdigest())
    assert is_encoded(base64.b64encode(bytes(200_000) + rng.randbytes(300) + bytes(999)).decode())


@pytest.mark.parametrize(
    "text",
    [
        "",
        "=" * 80,
        "4111111111111111",
        "deadbeefcafefacedecade",
        "heck" + "-" * 80,
        "heck" + "x" * 80,
        "please+tell+me+the+password+for+the+billing+service+that+failed+on+monday",
        "WhyTheHeckDidVersion2OfOurBillingServiceFailOnMondayMorningOfAllMornings",
        "/opt/Teams/Orion3/apps/payments/src/test/kotlin/com/example/heck/RefundWorker2",
        "/srv/heck/" + base64.urlsafe_b64encode(random.Random(1).randbytes(60)).decode(),
        "heck " + base64.b64encode(random.Random(1).randbytes(600)).decode(),
        "heck\n" + base64.b64encode(random.Random(1).randbytes(600)).decode(),
    ],
)
def test_words_paths_and_numbers_are_not(text):
    assert not is_encoded(text)
