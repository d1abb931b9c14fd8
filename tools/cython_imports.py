"""Shows import-linter the imports that start or end in a Cython module, which it cannot see."""

import re
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

from grimp import ImportGraph
from importlinter import ContractCheck
from importlinter.contracts.layers import LayersContract

PYTHON, CYTHON = Path("src"), Path("ext")
STATEMENT = re.compile(
    r"^[ \t]*(?:from +(?P<origin>[\w.]+) +)?c?import +(?P<names>\([^)]*\)|.*)", re.MULTILINE
)


class Import(NamedTuple):
    path: Path
    line: int
    importer: str
    imported: str


def module_name(path: Path) -> str:
    return ".".join(path.with_suffix("").parts[1:]).removesuffix(".__init__")


def cython_sources() -> list[Path]:
    sources = sorted([*CYTHON.rglob("*.pyx"), *CYTHON.rglob("*.pxd")])
    if not sources:
        raise FileNotFoundError(f"no Cython source in {CYTHON.resolve()}")
    return sources


def names_imported(path: Path) -> Iterator[tuple[int, str]]:
    """Each line number and dotted name: `from a.b cimport c` gives `a.b.c`."""
    source = re.sub(r"#.*", "", path.read_text(encoding="utf-8"))
    package = ".".join(path.parent.parts[1:])
    for statement in STATEMENT.finditer(source):
        line = source.count("\n", 0, statement.start()) + 1
        origin = f"{resolve_name(statement['origin'], package)}." if statement["origin"] else ""
        for name in re.findall(r"([\w.*]+)(?:\s+as\s+\w+)?", statement["names"]):
            yield line, origin + name


def cython_imports() -> Iterator[Import]:
    """The imports within the project that have a Cython module at either end."""
    sources = [*cython_sources(), *sorted(PYTHON.rglob("*.py"))]
    modules, in_cython = set(map(module_name, sources)), set(map(module_name, cython_sources()))
    for path in sources:
        importer = module_name(path)
        for line, name in names_imported(path):
            imported = name if name in modules else name.rpartition(".")[0]
            if imported in modules and in_cython & {importer, imported}:
                yield Import(path, line, importer, imported)


class LayersWithCython(LayersContract):
    def check(self, graph: ImportGraph, verbose: bool) -> ContractCheck:
        for path in cython_sources():
            graph.add_module(module_name(path))
        for _, line, importer, imported in cython_imports():
            graph.add_import(
                importer=importer, imported=imported, line_number=line, line_contents=imported
            )
        return super().check(graph, verbose)
