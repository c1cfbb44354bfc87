"""`tickwork model.cpp`. A script stands in front of the compiler, and notes each call."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from program import PATIENCE, PROGRAM, ProgramTest

MODEL = """\
#include <tickwork/tickwork.h>
#include "the $ #header.h"
int fromHelper();
struct Net : tickwork::Module {
    tickwork::Process tell() {
        co_await tickwork::delay(std::chrono::seconds{1});
        std::printf("%d %d\\n", fromHeader, fromHelper());
    }
    void initialize() override { spawn(tell()); }
};
TICKWORK_REGISTER_CLASS(Net);
"""
ARGUMENTS = ["-s", "my model.cpp", "helper.cc"]


class Compiling(ProgramTest):
    command = [PROGRAM]

    @classmethod
    def setUpClass(cls):
        """The tests share a cache, and so one precompiled header."""
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.tools = Path(scratch.name)
        cls.compiler = cls.tools / "clang++"
        cls.compiler.write_text('#!/bin/sh\necho "$*" >>calls\nclang++ "$@" && eval "$AFTER"\n')
        cls.compiler.chmod(0o755)

    def setUp(self):
        if not shutil.which("clang++"):
            self.skipTest("there is no clang++")
        self.folder = self.make_folder()
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(self.tools / "cache"), "CXX": str(self.compiler),
                            "CXXFLAGS": "-O0", "LDFLAGS": ""}
        self.write("omnetpp.ini", "[General]\nnetwork = Net\n")
        self.write("my model.cpp", MODEL)
        self.write("the $ #header.h", "constexpr int fromHeader = 1;\n")
        self.write("helper.cc", "int fromHelper() { return 2; }\n")

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def run_model(self, *arguments, status=0, **variables):
        return self.run_program(*ARGUMENTS, *arguments, status=status, env={**self.environment, **variables})

    def take_compiled(self):
        """The sources that were compiled since the last call."""
        calls = (self.folder / "calls").read_text()
        self.write("calls", "")
        return [source for source in ARGUMENTS[1:] for _ in range(calls.count(f"-c {source}"))]

    def test_compiles_what_has_changed_and_no_more(self):
        jobs = [subprocess.Popen([PROGRAM, *ARGUMENTS, f"--result-dir=job{job}"], cwd=self.folder, env=self.environment,
                                 stdout=subprocess.PIPE, text=True) for job in range(3)]
        self.assertEqual([job.communicate(timeout=2 * PATIENCE)[0] for job in jobs], ["1 2\n"] * 3)
        self.assertEqual(self.take_compiled(), ["my model.cpp", "helper.cc"])
        self.assertEqual(self.run_model().stdout, "1 2\n")
        self.assertEqual((self.folder / "calls").read_text(), "")

        header = self.folder / "the $ #header.h"
        before = header.stat()
        header.write_text("constexpr int fromHeader = 3;\n")
        os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.run_model().stdout, "3 2\n")
        self.assertEqual(self.take_compiled(), ["my model.cpp"])

    def test_an_edit_during_compilation_is_not_missed(self):
        edit = 'case "$*" in *"-c helper.cc"*) sed -i s/2/5/ helper.cc; esac'
        self.assertEqual(self.run_model(AFTER=edit).stdout, "1 2\n")
        self.assertEqual(self.run_model().stdout, "1 5\n")

    def test_a_new_header_is_found_where_the_compiler_would_look(self):
        for folder in "first", "second/lib", "lib":
            (self.folder / folder).mkdir(parents=True)
        self.write("helper.cc", '#include <ones.h>\n#include "lib/tens.h"\n'
                                '#if __has_include("local.inc")\n#define HUNDREDS 200\n'
                                '#else\n#define HUNDREDS 100\n#endif\n'
                                'int fromHelper() { return HUNDREDS + TENS + ONES + THOUSANDS; }\n')
        self.write("second/ones.h", "#define ONES 1\n")
        self.write("second/lib/tens.h", "#define TENS 10\n")
        for name, text, total in [("flags", "-DTHOUSANDS=1000", 1111), ("first/ones.h", "#define ONES 2\n", 1112),
                                  ("lib/tens.h", "#define TENS 20\n", 1122), ("local.inc", "", 1222),
                                  ("flags", "-DTHOUSANDS=2000", 2222)]:
            self.write(name, text)
            self.assertEqual(self.run_model(CXXFLAGS="-O0 -Ifirst -I second @flags").stdout, f"1 {total}\n")

    def test_other_flags_give_another_model(self):
        self.write("helper.cc", "#ifndef SUM\n#define SUM 2\n#endif\nint fromHelper() { return SUM; }\n")
        self.assertEqual(self.run_model().stdout, "1 2\n")
        self.assertEqual(self.run_model(CXXFLAGS="-O0 '-DSUM=3 + 4'").stdout, "1 7\n")

    def test_errors_of_the_compiler_and_the_linker_come_through(self):
        self.write("helper.cc", "\nint fromHelper() { return two; }\n")
        errors = self.run_model(status=1).stderr
        self.assertRegex(errors, r"(?s)^helper.cc:2:\d+: error: .*Error: cannot compile 'helper")
        self.write("helper.cc", "")
        self.assertRegex(self.run_model(status=1).stderr, r"(?s)undefined .*fromHelper\(\).*Error: cannot link")

    def test_refusals(self):
        self.assert_refused(["gone.cxx"], "no source file 'gone.cxx'")
        self.assert_refused(ARGUMENTS, "'clang++'", "package 'clang'",
                            env={**self.environment, "CXX": "", "PATH": "/-"})
        cache = self.folder / f"tickwork-{os.geteuid()}"
        cache.mkdir()
        cache.chmod(0o777)
        self.assert_refused(ARGUMENTS, str(cache), "only you can write",
                            env={**self.environment, "XDG_CACHE_HOME": str(self.folder)})
