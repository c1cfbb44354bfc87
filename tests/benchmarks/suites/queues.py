"""The default event set against the reference heap, on the patterns that break clever queues."""

from harness import BenchError, Table

SIZES = [10, 1000, 1000000]
WORST_RATIO = 1.25


def run(bench):
    program = bench.program("queues")
    table = Table("pattern", "pending", "ladder ns", "heap ns", "ratio", "at most", "speed")
    for pattern in bench.measure([program]).output.split():
        for pending in SIZES:
            if not bench.selects(f"{pattern}/{pending}"):
                continue
            runs = [[bench.measure([program, pattern, event_set, pending]).output.split()
                     for event_set in ("EventLadder", "EventHeap")] for _ in range(bench.options.repeats)]
            if len({order for pair in runs for _, order in pair}) > 1:
                raise BenchError(f"the event sets ran {pattern}/{pending} in different orders")
            ladder, heap = (min(float(time) for time, _ in column) for column in zip(*runs))
            table.row(pattern, pending, ladder, heap, f"{ladder / heap:.2f}", WORST_RATIO,
                      bench.judge(ladder / heap <= WORST_RATIO))
