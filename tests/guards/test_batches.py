"""`blocks_many` on each kind of column."""

import numpy as np
import pytest

from wordgate import ProfanityFilter, ToneValidator, WordFilter, all_of, any_of

TEXTS = ["please", "oh heck", "please 😀", "ｈｅｃｋ", "please, café"]
EXPECTED = [False, True, False, True, False]
GUARDS = {
    "word": WordFilter(["heck"]),
    "profanity": ProfanityFilter(["heck"]),
    "tone": ToneValidator.professional_only(),
    "all_of": all_of(WordFilter(["darn"]), ProfanityFilter(["heck"])),
    "any_of": any_of(WordFilter(["heck"]), ToneValidator.professional_only()),
}


@pytest.fixture(params=GUARDS)
def guard(request):
    return GUARDS[request.param]


def assert_verdicts(verdicts, expected):
    assert isinstance(verdicts, np.ndarray)
    assert verdicts.dtype == bool
    assert verdicts.tolist() == expected


@pytest.mark.parametrize("collect", [list, tuple, iter, np.array])
def test_iterables(guard, collect):
    assert_verdicts(guard.blocks_many(collect(TEXTS)), EXPECTED)
    assert_verdicts(guard.blocks_many(collect([])), [])


def test_missing_values_are_not_blocked(guard):
    assert_verdicts(guard.blocks_many([None, "heck", float("nan")]), [False, True, False])


def test_numpy_arrays(guard):
    assert_verdicts(guard.blocks_many(np.array(TEXTS)[::-2]), EXPECTED[::-2])
    for dtype in (object, np.dtypes.StringDType(na_object=None)):
        assert_verdicts(guard.blocks_many(np.array([*TEXTS, None], dtype)), [*EXPECTED, False])


@pytest.mark.parametrize("dtype", [None, object, "string[python]", "string[pyarrow]", "category"])
def test_pandas_columns(guard, dtype):
    pd = pytest.importorskip("pandas")
    pytest.importorskip("pyarrow")
    column = pd.Series([*TEXTS, None, pd.NA], index=range(7, 0, -1), dtype=dtype)
    assert_verdicts(guard.blocks_many(column), [*EXPECTED, False, False])


@pytest.mark.parametrize("kind", ["string", "large_string", "string_view"])
def test_arrow_columns(guard, kind):
    pa = pytest.importorskip("pyarrow")
    column, expected = pa.array([*TEXTS, None], getattr(pa, kind)()), [*EXPECTED, False]
    assert_verdicts(guard.blocks_many(column), expected)
    assert_verdicts(guard.blocks_many(column[1:]), expected[1:])
    assert_verdicts(guard.blocks_many(pa.chunked_array([column, column])), expected * 2)
    assert_verdicts(guard.blocks_many(column.dictionary_encode()), expected)


@pytest.mark.parametrize("texts", ["heck", b"heck", [b"heck"], ["fine", 7], [1.5], [["heck"]]])
def test_anything_else_is_a_type_error(guard, texts):
    with pytest.raises(TypeError):
        guard.blocks_many(texts)


def test_a_table_is_not_a_column(guard):
    """Iterating over a data frame gives its column names, which would all pass."""
    pd = pytest.importorskip("pandas")
    with pytest.raises(TypeError):
        guard.blocks_many(pd.DataFrame({"text": TEXTS}))


@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize("repeats", [1, 4001])
def test_threads_keep_the_order(guard, threads, repeats):
    assert_verdicts(guard.blocks_many(TEXTS * repeats, threads=threads), EXPECTED * repeats)


def test_threads_must_be_positive(guard):
    with pytest.raises(ValueError, match="threads"):
        guard.blocks_many(TEXTS, threads=0)
