"""The page check fails where it should. Shell scripts stand in for C++ examples, and a copy for the compiler."""

import tempfile
import unittest
from pathlib import Path

from check_page import find_faults


def faults_of(text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "source.cpp").write_text("{\n    first();\n    second();\n    third();\n}\n")
        page = Path(folder, "page.md")
        page.write_text(text.replace("SOURCE", f"{folder}/source.cpp"))
        build = ["sh", "-c", "sh -n example.cpp && install example.cpp example"]
        return "\n".join(f"{line}: {fault}" for line, fault in find_faults(page, build))


class PageCheck(unittest.TestCase):
    def test_excerpts(self):
        self.assertEqual(faults_of("<!-- from: SOURCE -->\n```cpp\nfirst();\nsecond();\n```\n"), "")
        self.assertIn("1: this is not an excerpt",
                      faults_of("<!-- from: SOURCE -->\n```cpp\nfirst();\nthird();\n```\n"))
        self.assertIn("no file", faults_of("<!-- from: SOURCE.gone -->\n```cpp\nfirst();\n```\n"))

    def test_examples(self):
        example = "text\n```cpp\n#!/bin/sh\ngrep good omnetpp.ini\n```\n"
        self.assertEqual(faults_of(example + "```ini\ngood\n```\n"), "")
        self.assertIn("2: this example does not run", faults_of(example + "```ini\nbad\n```\n"))
        self.assertIn("does not run", faults_of("```cpp\n#!/bin/sh\nfalse # int main()\n```\n"))
        self.assertIn("does not build", faults_of("```cpp\n(\n```\n"))

    def test_sections_that_are_added_later_are_run(self):
        page = '```cpp\n#!/bin/sh\ntest "$2" != Bad && grep Good omnetpp.ini\n```\n```ini\n[General]\n```\n'
        self.assertEqual(faults_of(page + "```ini continued\n[Good]\n```\n"), "")
        self.assertIn("does not run [Bad]", faults_of(page + "```ini continued\n[Good]\n[Bad]\n```\n"))

    def test_links(self):
        self.assertEqual(faults_of("# A `b`, c\n[x](source.cpp) [y](#a-b-c) [z](https://example.org) `a[0](1)`\n"), "")
        self.assertIn("2: the link gone.md leads to no file", faults_of("\n[x](gone.md)\n"))
        self.assertIn("no heading", faults_of("# A\n[x](page.md#b)\n"))


if __name__ == "__main__":
    unittest.main()
