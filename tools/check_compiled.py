"""Checks each compiled module's generated C, and that it has a stub if Python imports it.

Run `python -m tools.check_compiled` from the project's root, after a build.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from .cython_imports import CYTHON, PYTHON, cython_imports, cython_sources, module_name

GENERATED = Path("build/cython")
# Cython 3.3 frees an item twice if a list comprehension runs out of memory.
LIST_COMPREHENSION = "ListComp_AppendAndDecref(__pyx"


def faults() -> Iterator[str]:
    used_by_python = {found.imported for found in cython_imports() if found.path.suffix == ".py"}
    for source in cython_sources():
        if source.suffix != ".pyx":
            continue
        generated = GENERATED / source.with_suffix(".c")
        stub = PYTHON / source.relative_to(CYTHON).with_suffix(".pyi")
        if not generated.exists():
            yield f"{generated} is missing: run `python setup.py build_ext --inplace`"
        elif LIST_COMPREHENSION in generated.read_text(encoding="utf-8"):
            yield f"{source} has a list comprehension: append in a loop"
        if module_name(source) in used_by_python and not stub.exists():
            yield f"{stub} is missing, and Python imports that module"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
