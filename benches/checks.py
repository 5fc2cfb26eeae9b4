#!/usr/bin/env python3
"""Count the bounds and division checks that rustc's optimizer leaves in nine crates, and what each list removes.

A check is a branch or a switch, outside the code that only panics, of which some way leads straight into such a panic.
"""

import argparse
import re
import subprocess
from pathlib import Path

VERSIONS = {
    "aho-corasick": "1.1.5",
    "base64": "0.22.1",
    "fdeflate": "0.3.7",
    "jpeg-decoder": "0.3.2",
    "miniz_oxide": "0.8.9",
    "num-bigint": "0.4.8",
    "qrcodegen": "1.8.0",
    "regex-syntax": "0.8.12",
    "xmlparser": "0.13.6",
}
LLVM = "llvm<sccp,correlated-propagation,constraint-elimination,loop(indvars),gvn,sccp,adce>"
LISTS = {"input": "none", "LLVM again": LLVM} | {
    it: it for it in ["egraph<no-orders>", "egraph<no-optimism>", "egraph"]
}
PANICS = (
    "panic_bounds_check",
    "panic_const_",
    "_index_fail",
    "_len_fail",
    "_order_fail",
    "slice_error_fail",
    "len_mismatch_fail",
)
NAME = r'[\w.$-]+|"[^"]*"'


def output(*words: str | Path, given: str = "") -> str:
    return subprocess.run(
        words, input=given, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def build(folder: Path) -> dict[str, Path]:
    """The optimized module of each crate."""
    folder.mkdir(parents=True, exist_ok=True)
    manifest = [
        'package = { name = "checks", edition = "2024" }',
        'lib = { path = "empty.rs" }',
        "workspace = {}",
    ]
    for crate, version in VERSIONS.items():
        manifest.append(
            f'dependencies.{crate} = {{ version = "={version}", default-features = false }}'
        )
    (folder / "Cargo.toml").write_text("\n".join(manifest))
    (folder / "empty.rs").touch()
    places = [
        "--manifest-path",
        str(folder / "Cargo.toml"),
        "--target-dir",
        str(folder),
    ]
    flags = 'build.rustflags = ["--emit=llvm-ir", "-Ccodegen-units=1"]'
    output("cargo", "build", "--quiet", "--release", "--config", flags, *places)
    return {
        crate: next(folder.glob(f"release/deps/{crate.replace('-', '_')}-*.ll"))
        for crate in VERSIONS
    }


def checks_in_function(body: str) -> int:
    parts = re.split(rf"^({NAME}):", body, flags=re.MULTILINE)
    blocks = dict(zip(["", *parts[1::2]], parts[::2], strict=True))
    targets = {
        name: re.findall(rf"label %({NAME})", code) for name, code in blocks.items()
    }

    def panics(name: str) -> bool:
        passed = set()
        while name not in passed:
            if any(callee in blocks[name] for callee in PANICS):
                return True
            passed.add(name)
            if "  br label " in blocks[name]:
                name = targets[name][0]
        return False

    deciding = [
        name
        for name, code in blocks.items()
        if "  br i1 %" in code or "  switch " in code
    ]
    return sum(
        not panics(name) and any(map(panics, targets[name])) for name in deciding
    )


def checks(module: str) -> int:
    reprinted = output("opt-22", "-S", "-strip-debug", given=module)
    return sum(
        map(
            checks_in_function,
            re.findall(r"^define .*?^}", reprinted, flags=re.MULTILINE | re.DOTALL),
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--eggvn", default="target/release/eggvn")
    parser.add_argument(
        "--folder",
        type=Path,
        default="target/checks",
        help="where the crates are built",
    )
    options = parser.parse_args()
    print(
        "| Crate |",
        " | ".join(f"`{label}`" for label in LISTS),
        "|\n|---|" + "--:|" * len(LISTS),
    )
    rows = []
    for crate, module in build(options.folder).items():
        rows.append(
            [
                checks(output(options.eggvn, "opt", module, "--passes", it))
                for it in LISTS.values()
            ]
        )
        print(f"| {crate} |", " | ".join(map(str, rows[-1])), "|")
    totals = [sum(column) for column in zip(*rows, strict=True)]
    print("| all |", " | ".join(map(str, totals)), "|")
    print(
        "| removed |",
        " | ".join(f"{1 - total / totals[0]:.1%}" for total in totals),
        "|",
    )


if __name__ == "__main__":
    main()
