"""Fails if a folder calls into a later one, or has a friend there.

The compiler already refuses to include the headers of a later folder. This closes the two ways around that.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path


def list_symbols(nm: str, objects: list[str], which: str) -> set[str]:
    command = [nm, "--demangle", "--extern-only", which, *objects]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return set(re.findall(r"^[0-9a-f ]+ [A-Za-z] (.*tickwork::.*)$", listing, re.MULTILINE))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nm", required=True)
    parser.add_argument("--folder", action="append", nargs="+", help="a folder and its object files, in layer order")
    arguments = parser.parse_args()

    known: set[str] = set()
    wanted_by: dict[str, str] = {}
    faults = []
    for folder, *objects in arguments.folder:
        source = "".join(path.read_text() for path in Path(folder).rglob("*.h"))
        defined = list_symbols(arguments.nm, objects, "--defined-only")
        if not defined:
            faults.append(f"nm finds no symbols in {folder}")
        defined |= set(re.findall(r"^(?:class|struct) (\w+)[^;\n]*\{", source, re.MULTILINE))
        faults += [f"{wanted_by[name]} reaches {name} in {folder}" for name in defined - known if name in wanted_by]
        known |= defined

        used = list_symbols(arguments.nm, objects, "--undefined-only")
        used |= set(re.findall(r"friend (?:class |struct )?(?:\w*::)*(\w+);", source))
        for name in used - known:
            wanted_by.setdefault(name, folder)
    print(*sorted(faults), sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
