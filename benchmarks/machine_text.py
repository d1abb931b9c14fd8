"""Lines of the kinds of text that programs write and agents send on, made from a seed."""

import base64
import datetime
import json
import random
import uuid
from collections.abc import Callable

# The parts of identifiers and package names.
STEMS = (  # noqa: SIM905
    "addr alloc arg attr auth bin buf cache cfg char conf core crypt ctl ctx data db dev dir entry "
    "err event fd file flag fmt font fs gl group hash hdr http id idx info init io ip key len lock "
    "log map max mem min mode msg name net node num opt page path pid pool port proc ptr queue "
    "read reg req ring sig size sock sql ssl stat str sync sys task tcp time tls type util val "
    "write x11 xml zip"
).split()
C_TYPES = ("int", "void *", "const char *", "size_t", "uint8_t", "uint32_t", "__u64", "long int")
C_REMARKS = ("Return the", "Set the", "Size of the", "Nonzero if there is no", "Reserved for the")


def version(rng: random.Random) -> str:
    release = rng.choice(("", "+deb12u1", "+b2", "~rc1", "ubuntu0.4"))
    numbers = ".".join(str(rng.randrange(limit)) for limit in (12, 40, 20))
    return f"{numbers}-{rng.randint(1, 9)}{release}"


def moment(rng: random.Random) -> datetime.datetime:
    return datetime.datetime(2024, 1, 1) + datetime.timedelta(seconds=rng.randrange(10**8))


def table_row(rng: random.Random) -> str:
    cells = [
        str(rng.randrange(100_000)),
        f"{rng.uniform(-500, 500):.2f}",
        f"{rng.random():.4f}",
        f"{rng.randrange(10**7):,}",
        f"{rng.uniform(0, 100):.1f}%",
    ]
    return f"| {' | '.join(cells)} |"


def header_line(rng: random.Random) -> str:
    def name() -> str:
        return "_".join(rng.sample(STEMS, rng.randint(1, 3)))

    def declaration() -> str:
        return f"{rng.choice(C_TYPES)} __{name()}"

    remark = f"/* {rng.choice(C_REMARKS)} {name().replace('_', ' ')}.  */"
    return rng.choice(
        (
            f"#define {name().upper()}\t0x{rng.randrange(1 << 16):04x}\t{remark}",
            f"#define {name().upper()}(x) (((x) >> {rng.randrange(32)}) & {name().upper()})",
            f"#if defined(__{name().upper()}) && !defined(_{name().upper()}_H)",
            f"#include <{rng.choice(STEMS)}/{name()}.h>",
            f"extern {rng.choice(C_TYPES)} {name()} ({declaration()}, {declaration()});",
            f"struct {name()} {{\n\t{declaration()};\n\t{declaration()}[16];\n}};",
            remark,
            "#endif",
        )
    )


def log_line(rng: random.Random) -> str:
    prefix, suffix = rng.choice(("lib", "lib", "python3-", "")), rng.choice(("", "1", "6", "-dev"))
    package = f"{prefix}{''.join(rng.sample(STEMS, 2))}{suffix}"
    state = rng.choice(("unpacked", "half-configured", "half-installed", "installed"))
    return rng.choice(
        (
            f"{moment(rng)} status {state} {package}:amd64 {version(rng)}",
            f"{moment(rng)} upgrade {package}:all {version(rng)} {version(rng)}",
            f"Get:{rng.randint(1, 300)} http://mirror.example/debian stable/main amd64 {package} "
            f"amd64 {version(rng)} [{rng.randint(4, 999)} kB]",
            f"Preparing to unpack .../{package}_{version(rng)}_amd64.deb ...",
            f"Setting up {package}:amd64 ({version(rng)}) ...",
        )
    )


def json_record(rng: random.Random) -> str:
    ids = {key: str(uuid.UUID(bytes=rng.randbytes(16), version=4)) for key in ("id", "parent_id")}
    dates = {key: f"{moment(rng).isoformat()}Z" for key in ("created_at", "updated_at")}
    return json.dumps(ids | dates)


def base64_line(rng: random.Random) -> str:
    return base64.b64encode(rng.randbytes(rng.randint(24, 400))).decode()


# Kind of text: what makes a line of it, and how many lines to make.
MACHINE_TEXT: dict[str, tuple[Callable[[random.Random], str], int]] = {
    "numbers": (table_row, 4000),
    "headers": (header_line, 4000),
    "log": (log_line, 4000),
    "json": (json_record, 2000),
    "base64": (base64_line, 1000),
}


def machine_lines(kind: str) -> list[str]:
    make_line, count = MACHINE_TEXT[kind]
    rng = random.Random(kind)
    return [make_line(rng) for _ in range(count)]
