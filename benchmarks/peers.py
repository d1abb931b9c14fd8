"""Other libraries, each made into the fastest case-blind `blocks(text)` that we could find.

`str.lower` is slow on text that is not ASCII, so a peer calls it only if the list needs it. Each
variant is its own closure: a shared wrapper would charge the peer for one more Python call.
"""

import ctypes
import ctypes.util
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version

import ahocorasick
import ahocorasick_rs
import daachorse
import hyperscan

Blocks = Callable[[str], bool]

SYSTEM_HYPERSCAN = "libhyperscan"
LIBHS_PATH = ctypes.util.find_library("hs")
# Past this a loop of `in` takes seconds a text, and is far behind every other peer.
LONGEST_LOOP = 50


def peers_for(entries: Sequence[str]) -> dict[str, Blocks]:
    words = list(dict.fromkeys(entry.lower() for entry in entries))
    cased = {letter for letter in set("".join(words)) if letter != letter.upper()}
    needs_lower = not "".join(cased).isascii()
    encoded = [word.encode() for word in words]
    dfa = ahocorasick_rs.BytesAhoCorasick(encoded, implementation=ahocorasick_rs.Implementation.DFA)
    charwise = daachorse.CharwiseDoubleArrayAhoCorasick(words)
    peers = {
        "hyperscan": pypi_hyperscan(encoded, needs_lower),
        "ahocorasick_rs": on_bytes(dfa.find_matches_as_indexes, needs_lower),
        "daachorse": on_bytes(daachorse.DoubleArrayAhoCorasick(encoded).find, needs_lower),
        "daachorse charwise": on_str(charwise.find, bool(cased)),
        "pyahocorasick": pyahocorasick(words),
    }
    if LIBHS_PATH:
        peers[SYSTEM_HYPERSCAN] = system_hyperscan(encoded, needs_lower)
    if len(words) <= LONGEST_LOOP:
        peers["loop of in"] = loop_of_in(words)
    return peers


def versions() -> dict[str, str]:
    names = ("hyperscan", "ahocorasick_rs", "daachorse", "pyahocorasick")
    found = {name: version(name) for name in names}
    if LIBHS_PATH:
        hs_version = ctypes.CDLL(LIBHS_PATH).hs_version
        hs_version.restype = ctypes.c_char_p
        found[SYSTEM_HYPERSCAN] = hs_version().decode().split()[0]
    return found


def on_bytes(find: Callable[[bytes], list], needs_lower: bool) -> Blocks:
    if needs_lower:
        return lambda text: bool(find(text.lower().encode()))
    return lambda text: bool(find(text.encode().lower()))


def on_str(find: Callable[[str], list], needs_lower: bool) -> Blocks:
    if needs_lower:
        return lambda text: bool(find(text.lower()))
    # On a copy: it would leave UTF-8 cached in the text, and spare every later pass the encoding.
    return lambda text: bool(find(text + " "))


def automaton_of(words: Iterable[str]) -> ahocorasick.Automaton:
    automaton = ahocorasick.Automaton()
    for word in words:
        automaton.add_word(word, word)
    automaton.make_automaton()
    return automaton


def pyahocorasick(words: list[str]) -> Blocks:
    matches = automaton_of(words).iter
    return lambda text: next(matches(text.lower()), None) is not None


def loop_of_in(words: list[str]) -> Blocks:
    return lambda text: any(map(text.lower().__contains__, words))


def lowered_finder(entries: Iterable[str]) -> Callable[[str], list[tuple[int, int, int]]]:
    """ahocorasick_rs with `lower()`, the yardstick for everything but the grid."""
    find = ahocorasick_rs.AhoCorasick(
        [entry.lower() for entry in entries],
        matchkind=ahocorasick_rs.MatchKind.LeftmostLongest,
        implementation=ahocorasick_rs.Implementation.DFA,
    ).find_matches_as_indexes
    return lambda text: find(text.lower())


def stop_scanning(*_match: object) -> int:
    return 1


def pypi_hyperscan(words: list[bytes], needs_lower: bool) -> Blocks:
    database = hyperscan.Database()
    ids = list(range(len(words)))  # with one id for all, compiling takes quadratic memory
    database.compile(words, ids=ids, flags=hyperscan.HS_FLAG_CASELESS, literal=True)
    scan = database.scan

    def blocks(text: str) -> bool:
        try:
            scan((text.lower() if needs_lower else text).encode(), stop_scanning)
        except hyperscan.ScanTerminated:
            return True
        return False

    return blocks


def system_hyperscan(words: list[bytes], needs_lower: bool) -> Blocks:
    libhs = ctypes.PyDLL(LIBHS_PATH)  # keeps the GIL, which makes a call cheaper
    database, scratch, error = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    count = len(words)
    status = libhs.hs_compile_lit_multi(
        (ctypes.c_char_p * count)(*words),
        (ctypes.c_uint * count)(*[hyperscan.HS_FLAG_CASELESS] * count),
        (ctypes.c_uint * count)(*range(count)),
        (ctypes.c_size_t * count)(*map(len, words)),
        count,
        hyperscan.HS_MODE_BLOCK,
        None,
        ctypes.byref(database),
        ctypes.byref(error),
    ) or libhs.hs_alloc_scratch(database, ctypes.byref(scratch))
    if status:
        raise RuntimeError(f"libhs could not compile the list: status {status}")
    on_match, scan = ctypes.CFUNCTYPE(ctypes.c_int)(stop_scanning), libhs.hs_scan

    def blocks(text: str) -> bool:
        data = (text.lower() if needs_lower else text).encode()
        return scan(database, data, len(data), 0, scratch, on_match, None) != 0

    return blocks
