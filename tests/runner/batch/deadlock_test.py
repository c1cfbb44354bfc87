"""The summary of a run names a deadlock."""

from program import BUILD, ProgramTest

MODEL = ["-l", BUILD / "tests/runner/deadlock_model", "--network=Crossing"]
DEADLOCK = "deadlock: Crossing.car waits for Crossing.south, held by Crossing.bus; Crossing.bus waits for"


class Deadlock(ProgramTest):
    def test_it_is_named_with_or_without_a_time_limit_and_in_a_study(self):
        (self.folder / "omnetpp.ini").write_text("[General]\n")
        for options in [], ["--sim-time-limit=1h"], ["--repeat=2"]:
            with self.subTest(options):
                self.assertIn(DEADLOCK, self.run_program(*MODEL, *options).stdout)
        self.assertNotIn("deadlock", self.run_program(*MODEL, "--*.south.capacity=2").stdout)
