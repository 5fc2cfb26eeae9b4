#!/usr/bin/env python3
"""A strategy for eggvn. It hashes expressions, and knows that x - x and x ^ x are 0.

    eggvn opt examples/twice.ll --passes mine,dce \\
        --outside-strategy 'mine=python3 examples/strategy.py'

Each line of its input is a function, and it answers each with a line.
docs/library.md describes both.
"""

import json
import sys
from collections import defaultdict
from typing import Any


def number(function: dict[str, Any]) -> dict[str, Any]:
    # For each value, the first one that is equal to it.
    leaders = list(range(len(function["values"])))
    seen: dict[tuple[int, ...], int] = {}
    zeros: list[int] = []

    # In this order, an instruction comes after its operands.
    for index, value in enumerate(function["values"]):
        # Loads, phis and the like have no operator, and stay alone.
        operator = value.get("operator")
        if operator is None:
            continue
        operands = [leaders[operand] for operand in value["operands"]]

        cancels = value["opcode"] in ("sub", "xor") and operands[0] == operands[1]
        if cancels and value["type"].startswith("i"):
            zeros.append(index)
        leaders[index] = seen.setdefault((operator["id"], *operands), index)
        if operator["commuted"] is not None:
            first, second, *rest = operands
            commuted = (operator["commuted"], second, first, *rest)
            seen[commuted] = leaders[index]

    classes: defaultdict[int, list[int]] = defaultdict(list)
    for index, leader in enumerate(leaders):
        classes[leader].append(index)
    return {
        "classes": [members for members in classes.values() if len(members) > 1],
        "integers": [[index, 0] for index in zeros],
        "counters": {"zeros": len(zeros)},
    }


if __name__ == "__main__":
    for line in sys.stdin:
        # eggvn waits for each answer before it sends more.
        print(json.dumps(number(json.loads(line))), flush=True)
