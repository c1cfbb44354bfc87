"""Times Tickwork. `./dev bench` builds the programs and then calls this.

The exit status is 1 if a result is wrong or a target is missed.

Each module in suites/ is one suite. It has a docstring and `run(bench)`, which gets a harness.Bench. It may have
`add_options(parser)`, and `ON_REQUEST = True` to stay out of a run that names no suite.
"""

import argparse
import importlib
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True

from harness import FOLDER, ROOT, Bench, BenchError  # noqa: E402 (after the line above, so that it leaves no cache)


def parse_options(suites):
    listing = "\n".join(f"  {name:12} {suite.__doc__.splitlines()[0]}" for name, suite in suites.items())
    parser = argparse.ArgumentParser(prog="./dev bench", epilog=f"suites:\n{listing}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="*", metavar="suite", help="default: all but those that run on request")
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bench/programs", help="the build folder")
    parser.add_argument("--case", default="", metavar="REGEX",
                        help="run only the cases that match, such as '^Hold/10$'")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of (default: 3)")
    parser.add_argument("--seed", type=int, default=1, help="the workloads' seed (default: 1)")
    for name, suite in suites.items():
        if hasattr(suite, "add_options"):
            suite.add_options(parser.add_argument_group(name))
    options = parser.parse_intermixed_args()
    for name in set(options.suites) - set(suites):
        parser.error(f"unknown suite '{name}'; there are {', '.join(suites)}")
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    return options


def main():
    suites = {path.stem: importlib.import_module(f"suites.{path.stem}") for path in sorted(FOLDER.glob("suites/*.py"))}
    options = parse_options(suites)
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.suites or [name for name in suites if not getattr(suites[name], "ON_REQUEST", False)]:
            print(f"\n{name}: {suites[name].__doc__.splitlines()[0]}", flush=True)
            try:
                suites[name].run(bench)
            except BenchError as error:
                print(f"error: {error}", file=sys.stderr)
                failed.append(name)
    if failed or bench.misses:
        sys.exit(f"\nsuites that failed: {', '.join(failed) or 'none'}; targets missed: {bench.misses}")


if __name__ == "__main__":
    main()
