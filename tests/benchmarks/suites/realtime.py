"""Lateness in microseconds, taken in the handler, beside ns-3; and the delay of injected input."""

from harness import Table


def sample(bench, program, *arguments):
    """The median, the 99th percentile and the CPU in percent."""
    return [float(word) for word in bench.measure([bench.program(program), *arguments]).output.split()]


def run(bench):
    table = Table("case", "median", "p99", "CPU %", "median target", "p99 target", "CPU target")
    for case, count, gap, most_cpu in [("1kHz", 3000, 1000, 15), ("100Hz", 300, 10000, 2)]:
        if not bench.selects(case):
            continue
        median, p99, cpu = sample(bench, "live", "tick", count, gap)
        ns3 = sample(bench, "ns3_live", count, gap) if bench.has_program("ns3_live") else None
        tail = "no ns-3" if not ns3 else bench.judge(p99 < ns3[1] / 2) if case == "1kHz" else ""
        table.row(case, median, p99, cpu, bench.judge(median < 1), tail, bench.judge(cpu < most_cpu))
        if ns3:
            table.row(f"{case}, ns-3", *ns3)
    if bench.selects("inject"):
        inject, bare = (sample(bench, "live", mode, 1500, 1000) for mode in ("inject", "eventfd"))
        table.row("inject", *inject, bench.judge(inject[0] <= bare[0] + 10))
        table.row("bare eventfd", *bare)
