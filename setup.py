"""Builds each Cython module in ext/ under the name that its path gives."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = Path("ext")
KERNELS = SOURCES / "kernels"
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
# Symbols would be most of a wheel. A build with `-g` in CFLAGS, as a sanitizer's, keeps them.
STRIPS = sys.platform != "win32" and "-g" not in os.environ.get("CFLAGS", "").split()
STRIP_OPTION = "-Wl,-x" if sys.platform == "darwin" else "-s"


def extension(source: Path) -> Extension:
    # The kernels are linked once; other modules reach them through kernels.pxd.
    c_sources = sorted(KERNELS.glob("*.c")) if source.stem == "kernels" else []
    return Extension(
        ".".join(source.relative_to(SOURCES).with_suffix("").parts),
        [path.as_posix() for path in [source, *c_sources]],
        include_dirs=[KERNELS.as_posix()],
        depends=[path.as_posix() for path in sorted(KERNELS.glob("*.h"))],
        extra_compile_args=["-g0"] if STRIPS else [],
        extra_link_args=[STRIP_OPTION] if STRIPS else [],
    )


setup(
    ext_modules=cythonize(
        [extension(source) for source in sorted(SOURCES.rglob("*.pyx"))],
        build_dir="build/cython",
        include_path=[SOURCES.as_posix()],
        compiler_directives=DIRECTIVES,
    ),
    options={"build_ext": {"parallel": True}},
)
