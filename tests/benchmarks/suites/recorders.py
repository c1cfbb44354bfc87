"""The cost of one value for each kind of recorder and for a signal, and their growth at ten times the size."""

import shutil

from harness import Bench, Measurement, Table

EVENTS = 10**6
VALUES_PER_EVENT = 20
OFF = "--**.statistic-recording=false"
NO_CAR_SCALARS = "--*.car[*].*.scalar-recording=false"
VECTORS = "--**.result-recording-modes=+vector"

# The name; the model's `kind`; further options; the target in nanoseconds a value.
COSTS: list[tuple[str, str, list[str], int | None]] = [
    ("statistic", "statistic", [], 10),
    ("level", "level", [], 10),
    ("counter", "counter", [], 10),
    ("statistic off", "statistic", [OFF], 2),
    ("level off", "level", [OFF], 2),
    ("signal unheard", "signal", [], 2),
    ("signal heard", "subscribed", [], None),
]
# The name; the network; the smaller size; further options; whether memory must stay flat.
GROWTH = [
    ("in one module", "Flows", 10_000, [], False),
    ("with vectors", "Flows", 10_000, [VECTORS], False),
    ("subscriptions", "CarPark", 10_000, [OFF], False),
    ("deleted vectors", "Road", 30_000, [VECTORS, NO_CAR_SCALARS], True),
    ("deleted pooled", "Road", 30_000,
     ["--**.statistic-pooling=true", "--**.result-recording-modes=+percentiles,+histogram", NO_CAR_SCALARS], True),
]


def measure(bench: Bench, network: str, size: int, options: list[str]) -> Measurement:
    results = bench.scratch / "recorders"
    (bench.scratch / "recorders.ini").write_text(f"[General]\nnetwork = {network}\nresult-dir = {results.name}\n")
    command = [bench.program("statistics"), "recorders.ini", f"--*.size={size}"]
    measurement: Measurement = bench.compare([[*command, *options]])[0]
    shutil.rmtree(results)
    return measurement


def run(bench: Bench) -> None:
    table = Table("case", "ns", "target", "speed")
    for name, kind, options, target in COSTS:
        if bench.selects(name):
            seconds = measure(bench, "Values", EVENTS, [f'--*.kind="{kind}"', *options]).seconds
            cost = seconds * 1e9 / (EVENTS * VALUES_PER_EVENT)
            table.row(name, f"{cost:.1f}", target or "-", bench.judge(cost <= target) if target else "-")

    table = Table("case", "size", "seconds", "x10 size", "linear", "MB", "x10 size", "memory")
    for name, network, size, options, is_flat in GROWTH:
        if bench.selects(name):
            small, large = (measure(bench, network, count, options) for count in (size, 10 * size))
            most = small.megabytes + 1 if is_flat else 10 * small.megabytes
            table.row(name, size, f"{small.seconds:.2f}", f"{large.seconds:.2f}",
                      bench.judge(large.seconds <= 20 * small.seconds), f"{small.megabytes:.1f}",
                      f"{large.megabytes:.1f}", bench.judge(large.megabytes <= most))
