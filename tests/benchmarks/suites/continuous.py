"""A tw::Continuous beside the same stepper of Odeint in a bare loop, with and without crossings."""

from harness import Bench, BenchError, Table

TARGET = 1.5


def run(bench: Bench) -> None:
    (bench.scratch / "continuous.ini").write_text("[General]\nsim-time-limit = 100000s\n")
    table = Table("variables", "crossings", "bare loop", "Continuous", "ratio", "target", "speed")
    for size in 2, 4, 6, 20:
        for is_watched in "false", "true":
            if not bench.selects(f"Oscillators/{size}"):
                continue
            command = [bench.program("continuous"), "-s", "continuous.ini", f"--network=Oscillators{size}",
                       f"--*.isWatched={is_watched}"]
            bare, ours = bench.compare([[*command, f"--*.isBare={is_bare}"] for is_bare in ("true", "false")])
            expected, actual = ([float(word) for word in each.output.split()] for each in (bare, ours))
            if actual[0] != expected[0] or abs(actual[1] - expected[1]) > 1e-3:
                raise BenchError(f"{size} variables gave {actual}, and {expected} in the bare loop")
            ratio = ours.seconds / bare.seconds
            table.row(f"Oscillators/{size}", int(actual[0]), f"{bare.seconds:.2f} s", f"{ours.seconds:.2f} s",
                      f"{ratio:.2f}", TARGET, bench.judge(ratio <= TARGET))
