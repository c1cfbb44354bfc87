"""Saving and restoring a ring of modules, each with ten pending events."""

import re

from harness import Table


def run(bench):
    table = Table("modules", "save s", "restore s", "bytes an event", "speed")
    for modules in 10_000, 100_000:
        output = bench.measure([bench.program("checkpoints"), bench.scratch / "ring.state", modules]).output
        saving, restoring, size = map(float, re.findall(r"\d+\.\d+", output))
        table.row(str(modules), saving, restoring, size, bench.judge(max(saving, restoring) <= 0.5 and size <= 64))
