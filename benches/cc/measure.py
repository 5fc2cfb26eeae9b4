#!/usr/bin/env python3
"""Build each C program of this folder with clang and with `eggvn cc`, and compare the machine code.

The figures are ratios to clang's: instructions executed, as valgrind counts them, and bytes of code.
Both builds must print the same. EGGVN_FLAGS and EGGVN_WHEN reach `eggvn cc` as usual.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

FOLDER = Path(__file__).resolve().parent


class Build(NamedTuple):
    prints: str
    instructions: int
    code_bytes: int


def output(*words: str | Path) -> str:
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{words[0]} ended with status {done.returncode}\n{done.stderr}")
    return done.stdout


def build(compiler: list[str], source: Path, flags: list[str]) -> Build:
    with tempfile.TemporaryDirectory() as folder:
        code, program, counts = (
            Path(folder) / name for name in ("code.o", "program", "counts")
        )
        output(*compiler, *flags, "-c", source, "-o", code)
        output(os.environ["EGGVN_CLANG"], *flags, code, "-lm", "-o", program)
        prints = output(
            "valgrind",
            "--tool=cachegrind",
            "--cache-sim=no",
            f"--cachegrind-out-file={counts}",
            program,
        )
        instructions = int(counts.read_text().rpartition("summary:")[2])
        sections = [line.split() for line in output("size", "-A", code).splitlines()]
        return Build(
            prints,
            instructions,
            sum(int(row[1]) for row in sections if row and row[0].startswith(".text")),
        )


def print_row(name: str, count: str, instructions: float, code: float) -> None:
    print(f"| {name} | {count} | {instructions:.3f} | {code:.3f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "sources",
        nargs="*",
        type=Path,
        default=sorted(FOLDER.glob("*.c")),
        help="default: all",
    )
    parser.add_argument("--eggvn", default="target/release/eggvn")
    parser.add_argument(
        "--flags",
        type=shlex.split,
        default=["-O2"],
        help="for both compilers, as in --flags=-O3",
    )
    options = parser.parse_args()
    clang = os.environ.setdefault("EGGVN_CLANG", "clang-22")
    print("| Program | clang's instructions | Instructions | Code |\n|---|--:|--:|--:|")
    instructions, code = [], []
    for source in options.sources:
        theirs, ours = (
            build(compiler, source, options.flags)
            for compiler in ([clang], [options.eggvn, "cc"])
        )
        if ours.prints != theirs.prints:
            sys.exit(f"{source} prints {ours.prints!r} instead of {theirs.prints!r}")
        instructions.append(ours.instructions / theirs.instructions)
        code.append(ours.code_bytes / theirs.code_bytes)
        print_row(source.stem, f"{theirs.instructions:,}", instructions[-1], code[-1])
    print_row("geometric mean", "", geometric_mean(instructions), geometric_mean(code))
    print_row("worst", "", max(instructions), max(code))


if __name__ == "__main__":
    main()
