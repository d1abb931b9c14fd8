"""Builds each Cython module in ext/ as wordgate._core.<name>."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("ext/kernels")
DIRECTIVES = {
    "language_level": 3,
    "freethreading_compatible": True,
    "autotestdict": False,
    "auto_pickle": False,
    "binding": False,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
}


def extension(source: Path) -> Extension:
    # The kernels are linked once; other modules reach them through kernels.pxd.
    c_sources = sorted(KERNELS.glob("*.c")) if source.stem == "kernels" else []
    return Extension(
        f"wordgate._core.{source.stem}",
        [path.as_posix() for path in [source, *c_sources]],
        include_dirs=[KERNELS.as_posix()],
        depends=[path.as_posix() for path in sorted(KERNELS.glob("*.h"))],
    )


setup(
    ext_modules=cythonize(
        [extension(source) for source in sorted(Path("ext/wordgate/_core").glob("*.pyx"))],
        build_dir="build/cython",
        include_path=["ext"],
        compiler_directives=DIRECTIVES,
    ),
    options={"build_ext": {"parallel": True}},
)
