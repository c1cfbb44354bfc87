"""The commands of docs/debugging.md print what the page shows. There, three dots stand for any text."""

import re
import shlex
import shutil
import subprocess

from program import BUILD, PATIENCE, ROOT, ProgramTest

SESSIONS = re.findall(r"^```console\n\$ shop (.*)\n((?:.*\n)*?)```", (ROOT / "docs/debugging.md").read_text(), re.M)


class DebuggingPage(ProgramTest):
    def test_each_command_prints_what_is_shown(self):
        shutil.copy(ROOT / "samples/shop/omnetpp.ini", self.folder)
        self.assertEqual(len(SESSIONS), (ROOT / "docs/debugging.md").read_text().count("```console"))
        for arguments, shown in SESSIONS:
            with self.subTest(arguments):
                if "--gdb" in arguments and not shutil.which("gdb"):
                    self.skipTest("there is no gdb")
                output = subprocess.run([BUILD / "samples/shop/shop", *shlex.split(arguments)], cwd=self.folder,
                                        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                        text=True, timeout=PATIENCE).stdout
                pattern = ".*".join(re.escape(part) for part in re.split(r"(?m)^\.\.\.\n|\.\.\.", shown))
                self.assertRegex(output, re.compile(rf"\A{pattern}\Z", re.S))
