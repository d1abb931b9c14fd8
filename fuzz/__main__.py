"""Usage: python -m fuzz TARGET FOLDER [libFuzzer option or input file...]. See scripts/fuzz."""

import importlib
import sys
from pathlib import Path

import atheris

from .json_mutator import json_mutator

name, folder, *options = sys.argv[1:]
# The compiler has instrumented the core. The reference is left out: it is not being searched.
with atheris.instrument_imports(include=["wordgate"]):
    import wordgate.gateway  # noqa: F401
target = importlib.import_module(f"fuzz.{name}")

corpus = Path(folder)
corpus.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(target.SEEDS):
    (corpus / f"seed-{number}").write_bytes(seed)
replaying = any(not option.startswith("-") for option in options)
arguments = [sys.argv[0], *options, *([] if replaying else [folder])]
mutator = {} if name == "core" else {"custom_mutator": json_mutator(target.SEEDS)}
atheris.Setup(arguments, target.check, **mutator)
atheris.Fuzz()
