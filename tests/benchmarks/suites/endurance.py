"""A billion events among modules that come and go, and ten minutes of real time under outside input (on request)."""

from harness import Table

ON_REQUEST = True
MOST_GROWTH = 1  # megabytes, from the first quarter of a run to the rest
MOST_DRIFT = 200  # microseconds; over ten minutes, a third of a part per million


def add_options(parser):
    parser.add_argument("--churn-events", type=int, default=10**9, metavar="N", help="default: a billion")
    parser.add_argument("--live-seconds", type=int, default=600, metavar="N", help="default: 600")


def run(bench):
    table = Table("case", "seconds", "    events", "early MB", "late MB", "flat", "sent", "lost", "none lost",
                  "drift us", "no drift", first_width=6)
    for case, size in [("churn", bench.options.churn_events), ("live", bench.options.live_seconds)]:
        if not bench.selects(case):
            continue
        measurement = bench.measure([bench.program("endurance"), case, size])
        lines = [line.split() for line in measurement.output.splitlines()]
        figures = dict(lines)
        memory = [float(value) for name, value in lines if name == "megabytes"]
        early, late = max(memory[:len(memory) // 4]), max(memory[len(memory) // 4:])
        lost = int(figures["sent"]) - int(figures["received"])
        drift = [figures["drift"], bench.judge(abs(float(figures["drift"])) < MOST_DRIFT)] if case == "live" else []
        table.row(case, f"{measurement.seconds:.0f}", figures["events"], early, late,
                  bench.judge(late - early < MOST_GROWTH), figures["sent"], lost, bench.judge(lost == 0), *drift)
