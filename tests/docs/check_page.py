"""Checks one page of the manual: check_page.py PAGE COMPILE-COMMAND...

- A block after `<!-- from: path -->` is an excerpt of that file, but for indentation.
- Any other cpp block builds. It runs if it has a main, or if an ini block follows before the next cpp block; that
  block is its omnetpp.ini. The command turns example.cpp into example, and supplies a main where there is none.
  A later block that opens with `csv NAME` is a file beside it. One that opens with `ini continued` adds sections to
  the omnetpp.ini, and the first run of each is done too.
- Relative links lead to a file, and to a heading if they name one.

Paths after `from:` count from the working folder.
"""

import itertools
import re
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

BLOCK = re.compile(r"^(?: *<!-- from: *(?P<source>\S+) *-->\s*\n)?"
                   r" *```(?P<language>\S*)(?P<name>.*)\n(?P<code>(?:.*\n)*?) *``` *$",
                   re.MULTILINE)


@dataclass
class Block:
    line: int
    language: str
    name: str
    source: str
    code: str


def read(path):
    return Path(path).read_text(encoding="utf-8")


def line_of(match):
    return match.string.count("\n", 0, match.start()) + 1


def without_blocks(text):
    """Keeps the line numbers."""
    return BLOCK.sub(lambda match: "\n" * match[0].count("\n"), text)


def check_excerpt(block):
    def unindented(text):
        return "".join(f"\n{line.strip()}" for line in text.splitlines()) + "\n"

    if not Path(block.source).is_file():
        yield f"there is no file {block.source}"
    elif unindented(block.code) not in unindented(read(block.source)):
        yield f"this is not an excerpt of {block.source}"


def check_example(block, later_blocks, compile_command):
    follower = next((later for later in later_blocks if later.language in ("cpp", "ini")), None)
    has_ini = follower is not None and follower.language == "ini"
    own_blocks = itertools.takewhile(lambda later: later.language != "cpp", later_blocks)
    more_ini = "".join(later.code for later in own_blocks if (later.language, later.name) == ("ini", "continued"))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "example.cpp").write_text(block.code, encoding="utf-8")
        if has_ini:
            Path(folder, "omnetpp.ini").write_text(follower.code + more_ini, encoding="utf-8")
        for table in (later for later in later_blocks if later.language == "csv" and later.name):
            Path(folder, table.name).write_text(table.code, encoding="utf-8")
        steps = {"build": compile_command}
        if has_ini or re.search(r"\bint main\(", block.code):
            steps["run"] = ["./example"]
        for section in re.findall(r"^\[(\w+)\]", more_ini, re.MULTILINE):
            steps[f"run [{section}]"] = ["./example", "-c", section, "-r", "0"]
        for step, command in steps.items():
            try:
                subprocess.run(command, cwd=folder, check=True, timeout=60, stdin=subprocess.DEVNULL,
                               stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            except subprocess.SubprocessError as error:
                output = (error.output or b"").decode(errors="replace")
                yield f"this example does not {step}: {error}\n{output}"
                return


def list_anchors(page):
    headings = re.findall(r"^#+ +(.*?) *$", without_blocks(read(page)), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_link(page, link):
    name, _, anchor = unquote(link).partition("#")
    target = page.parent / name if name else page
    if not target.exists():
        yield f"the link {link} leads to no file"
    elif anchor and target.suffix == ".md" and anchor not in list_anchors(target):
        yield f"the link {link} leads to no heading"


def find_faults(page, compile_command):
    """Yields (line, fault)."""
    text = read(page)
    blocks = [Block(line_of(match), match["language"], match["name"].strip(), match["source"],
                    textwrap.dedent(match["code"]))
              for match in BLOCK.finditer(text)]
    for index, block in enumerate(blocks):
        if block.source:
            yield from ((block.line, fault) for fault in check_excerpt(block))
        elif block.language == "cpp":
            yield from ((block.line, fault) for fault in check_example(block, blocks[index + 1:], compile_command))
    prose = re.sub(r"`[^`\n]*`", "", without_blocks(text))
    for match in re.finditer(r"\]\((?!\w+:)([^)\s]+)[^)]*\)", prose):
        yield from ((line_of(match), fault) for fault in check_link(page, match[1]))


if __name__ == "__main__":
    faults = [f"{sys.argv[1]}:{line}: {fault}" for line, fault in find_faults(Path(sys.argv[1]), sys.argv[2:])]
    sys.exit("\n".join(faults) or None)
