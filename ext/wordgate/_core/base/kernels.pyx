"""Chooses the instruction set. A guard keeps the one that it was built with."""

import os

from wordgate.errors import ConfigError


cdef extern from "kernels.h":
    const Backend* backend_at "wg_backend_at"(int index)


cdef const Backend* current


cdef const Backend* selected() noexcept:
    return current


def available():
    """The instruction sets that this processor runs, slowest first."""
    names = []
    while backend_at(len(names)):
        names.append(backend_at(len(names)).name.decode("ascii"))
    return names


def select(name):
    global current
    names = available()
    if name not in names:
        raise ConfigError(
            f"WORDGATE_ISA: {name!r} is not available on this processor; "
            f"choose from {', '.join(names)}"
        )
    current = backend_at(names.index(name))


def backend():
    """The name of the vector instruction set in use."""
    return current.name.decode("ascii")


select(os.environ.get("WORDGATE_ISA") or available().pop())
