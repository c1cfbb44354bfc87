"""One folder, one experiment; and results that go to a stream."""

import re
import shutil
import subprocess

from program import MODELS, PATIENCE, ROOT, ProgramTest

OTHER = "--sim-time-limit=5s"
LIVE = ["-c", "Endless", "--scheduler-class=RealTimeScheduler", '--*.fault="pause"']


class Folders(ProgramTest):
    def read_files(self, folder="results"):
        return {path.name: path.read_bytes() for path in self.folder.glob(f"{folder}/*") if path.is_file()}

    def assert_moved(self, before, result, folder="results"):
        [place] = re.findall(rf"moved {len(before)} files to ({folder}/earlier/\d{{8}}-\d{{6}}(?:-\d+)?)/\n",
                             result.stderr)
        self.assertTrue(self.read_files(place) == before)

    def test_a_quick_run_with_one_value_changed_moves_the_whole_study(self):
        self.run_program("-c", "Study", "--record-csv-results=true", "--record-input=true",
                         "--cmdenv-redirect-output=true")
        before = self.read_files()
        self.assert_moved(before, self.run_program("-s", "-c", "Study", "-r", "0", "--record-input=true", OTHER))
        self.assertEqual(sorted(self.read_files()), [f"Study-period=1-#0.{kind}" for kind in ("rec", "sca", "vec")])

    def test_a_kind_of_file_that_would_stay_behind_moves_the_set(self):
        for _ in range(2):
            self.run_program("--record-csv-results=true")
            before = self.read_files()
            self.assert_moved(before, self.run_program(OTHER))
        self.assertEqual(len(self.result_names("earlier/*")), 2)

    def test_writing_all_anew_replaces(self):
        self.run_program("-c", "Study")
        names = self.result_names()
        self.assertEqual(self.run_program("-c", "Study", "-j", "2", OTHER).stderr, "")
        self.assertEqual(self.result_names(), names)
        self.assertIn("scalar Counter total 6\n", self.read_result("Study-period=1-#2.sca"))

    def test_a_replacement_that_breaks_off_keeps_the_whole_old_set(self):
        self.write_ini(fault="")
        self.run_program("-c", "Faulty")
        before = self.read_files()
        self.write_ini(fault="throw")
        self.assert_moved(before, self.run_program("-c", "Faulty", status=1))
        self.assertEqual(self.result_names("*.sca"), ["Faulty-n=0-#0.sca", "Faulty-n=1-#0.sca"])

    def test_after_a_killed_replacement_the_next_program_keeps_the_old_set(self):
        self.write_ini(fault="")
        self.run_program("-c", "Faulty")
        before = self.read_files()
        self.write_ini(fault="hang")
        process = self.start("-c", "Faulty")
        self.wait_until(lambda: self.result_names("Faulty-n=1-#0.sca.tmp"))
        self.kill(process)
        self.run_program("-c", "Faulty", "-r", "0")
        self.assertTrue(self.read_files("results/earlier/*") == before)

    def test_what_changes_no_result_adds_to_the_set(self):
        self.run_program("-c", "Study", "-r", "0")
        self.run_program("-c", "Study", "-r", "1", "--cmdenv-express-mode=false", "--record-trace=true",
                         "--debug-on-errors=true", "--**.cmdenv-log-level=WARN", "--cpu-time-limit=1h")
        self.run_program("-c", "Study", "-r", "3", "--repeat=4", "--sim-time-limit=9s")
        self.run_program(OTHER)
        ini = self.folder / "omnetpp.ini"
        ini.write_text(ini.read_text().replace("period=1,2", "period=7,1,2"))
        self.run_program("-c", "Study", "-r", "0")
        self.assertEqual(len(self.read_scalars()), 5)
        self.assertEqual(self.result_names("earlier"), [])

    def test_an_array_of_programs_moves_the_old_set_once(self):
        self.run_program("-c", "Study")
        before = self.read_files()
        tasks = [subprocess.Popen([*self.command, "-s", "-c", "Study", "-r", str(run), OTHER], cwd=self.folder,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for run in range(6)]
        self.assertEqual([task.wait(PATIENCE) for task in tasks], [0] * 6)
        self.assertEqual(self.read_files().keys(), before.keys())
        self.assertEqual(len(self.result_names("earlier/*")), 1)
        self.assertTrue(self.read_files("results/earlier/*") == before)

    def test_another_build_of_the_model_is_another_setting(self):
        self.run_program("-c", "Study")
        before = self.read_files()
        code = bytearray(MODELS.read_bytes())
        code[code.index(b"\x03\0\0\0GNU\0") + 8] ^= 1  # In the note that holds the build's id.
        (self.folder / "librebuilt.so").write_bytes(code)
        self.command = [self.command[0], "-l", "rebuilt"]
        self.assert_moved(before, self.run_program("-c", "Study", "-r", "0"))

    def test_other_data_to_draw_from_is_another_setting(self):
        arguments = ["-c", "Study", '--*.period=empirical("gaps.csv", "gap") * 1s']
        (self.folder / "gaps.csv").write_text("gap\n1\n")
        self.run_program(*arguments)
        before = self.read_files()
        (self.folder / "gaps.csv").write_text("gap\n2\n")
        self.assert_moved(before, self.run_program(*arguments, "-r", "0"))

    def test_subdivided_folders_are_one_set(self):
        self.run_program("-c", "Study", "--resultdir-subdivision=true")
        before = self.read_files("results/Study/period=*")
        self.run_program("-c", "Study", "--resultdir-subdivision=true", "-r", "0", OTHER)
        self.assertTrue(self.read_files("results/Study/earlier/*/period=*") == before)

    def test_other_sections_and_chosen_names_are_left_alone(self):
        self.write_ini(more="[Study-2]\n")
        self.run_program("-c", "Study-2")
        self.run_program("-c", "Study", "-r", "0", "--output-scalar-file=results/Study-mine-#0.sca",
                         "--record-vector-results=false")
        self.run_program("-c", "Study", "-r", "1", OTHER)
        self.assertEqual(len(self.read_scalars()), 3)

    def test_files_of_the_last_release_are_moved_and_not_mixed(self):
        shutil.copytree(ROOT / "tests/stored/results-3", self.folder / "results", ignore=shutil.ignore_patterns("*.md"))
        before = self.read_files()
        self.assert_moved(before, self.run_program())

    def test_a_second_program_with_other_settings_is_refused(self):
        self.start(*LIVE, "--*.period=1ms", "--repeat=2")
        self.assert_refused([*LIVE, "--*.period=2ms", "--repeat=3", "-r", "2"], "another program", "[Endless]",
                            "other settings")
        self.start(*LIVE, "--*.period=1ms", "--repeat=3", "-r", "2")

    def test_a_run_that_cannot_start_moves_and_replaces_nothing(self):
        self.run_program("-c", "Study", "--cmdenv-redirect-output=true")
        before = self.read_files()
        self.run_program("-c", "Study", "-r", "0", "--cmdenv-redirect-output=true", "--*.period=3kg", status=1)
        self.assertTrue(self.read_files() == before)

    def test_standard_output_is_appended_to(self):
        for name in "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1":
            with (self.folder / "all.csv").open("a") as output:
                self.run_program("-s", "--record-csv-results=true", f"--output-csv-file={name}", stdout=output)
        self.assertEqual((self.folder / "all.csv").read_text().count(",scalar,Counter,total,,,10,"), 3)
        self.assertIn("\nattr status complete\n", self.run_program("--output-scalar-file=/dev/stdout").stdout)
