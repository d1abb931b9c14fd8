"""`blocks_many` on each kind of column."""

import gc
import tracemalloc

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
    assert_verdicts(guard.blocks_many(np.array([*TEXTS, None], object)), [*EXPECTED, False])


@pytest.mark.skipif(not hasattr(np.dtypes, "StringDType"), reason="needs NumPy 2")
def test_numpy_strings_of_varying_length(guard):
    column = np.array([*TEXTS, None], np.dtypes.StringDType(na_object=None))
    assert_verdicts(guard.blocks_many(column), [*EXPECTED, False])


@pytest.mark.parametrize(
    "dtype",
    [None, object, "string[python]", "string[pyarrow]", "large_string[pyarrow]", "category"],
)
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


@pytest.mark.parametrize("dtype", ["String", "Categorical", "Object"])
def test_polars_columns(guard, dtype):
    pl = pytest.importorskip("polars")
    column, expected = pl.Series([*TEXTS, None], dtype=getattr(pl, dtype)), [*EXPECTED, False]
    assert_verdicts(guard.blocks_many(column), expected)
    assert_verdicts(guard.blocks_many(column[1:]), expected[1:])
    assert_verdicts(guard.blocks_many(pl.concat([column, column], rechunk=False)), expected * 2)
    assert_verdicts(guard.blocks_many(pl.Series([None, None])), [False, False])


@pytest.mark.parametrize("kind", ["string", "large_string", "string_view"])
def test_each_row_of_an_arrow_column_stands_alone(backend, kind):
    """The rows share one buffer, so a match or a wide character must not leak between them."""
    pa = pytest.importorskip("pyarrow")
    guard = WordFilter(["heck", "é"])
    rows = []
    for length in range(140):
        pad = "." * length
        rows += [
            pad,
            None,
            f"{pad}he",
            f"ck{pad}",
            f"{pad}heck",
            f"É{pad}",
            f"{pad}É",
            f"{pad}É{pad}",
        ]
    expected = [False, False, False, False, True, True, True, True] * 140
    column = pa.array(rows, getattr(pa, kind)())
    for start in range(17):
        assert_verdicts(guard.blocks_many(column[start:-3]), expected[start:-3])
    chunked = pa.chunked_array([column[:0], column[:5], column[:0], column[5:]])
    assert_verdicts(guard.blocks_many(chunked, threads=3), expected)
    assert_verdicts(guard.blocks_many(pa.chunked_array([], column.type)), [])


def test_a_null_hides_the_text_under_it(guard):
    pa = pytest.importorskip("pyarrow")
    _, offsets, data = pa.array(["heck", "heck"]).buffers()
    column = pa.Array.from_buffers(pa.string(), 2, [pa.py_buffer(b"\2"), offsets, data])
    assert_verdicts(guard.blocks_many(column), [False, True])


def test_a_row_that_is_not_utf8_is_an_error(guard):
    pa = pytest.importorskip("pyarrow")
    with pytest.raises(UnicodeDecodeError):
        guard.blocks_many(pa.array([b"he\xffck"]).view(pa.string()))


@pytest.mark.parametrize("library", ["pyarrow", "pandas", "polars"])
def test_no_str_is_made_for_a_column_of_ascii(library):
    module, pa = pytest.importorskip(library), pytest.importorskip("pyarrow")
    column = pa.array(["fine " * 100_000, "heck " * 100_000])
    if library != "pyarrow":
        column = module.Series(column, dtype="string[pyarrow]" if library == "pandas" else None)
    GUARDS["word"].blocks_many(column[:0])  # the first call imports modules
    tracemalloc.start()
    verdicts = GUARDS["word"].blocks_many(column)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert_verdicts(verdicts, [False, True])
    assert peak < 100_000


def test_an_arrow_column_is_released(guard):
    pa = pytest.importorskip("pyarrow")
    gc.collect()
    before = pa.total_allocated_bytes()
    for collect in (pa.array, lambda rows: pa.chunked_array([rows, rows])):
        guard.blocks_many(collect(TEXTS))
        with pytest.raises(TypeError):
            guard.blocks_many(collect([b"heck"]))
    assert pa.total_allocated_bytes() == before


@pytest.mark.parametrize(
    "texts", ["heck", b"heck", [b"heck"], ["fine", 7], [1.5], [["heck"]], {"text": ["heck"]}]
)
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
