"""Every case of the ini language, through the program."""

import json
import math
import shutil

from program import ROOT, ProgramTest

DEFAULTS = {"interval": 1, "rate": 1e6, "size": 100, "count": 0, "weight": 1, "enabled": False, "label": ""}


def read_runs(output):
    runs, variables, parameters = [], {}, {}
    for kind, _, rest in (line.partition(" ") for line in output.splitlines()):
        if kind == "part":
            path, *numbers, label = rest.split()
            values = [*map(float, numbers), bytes.fromhex(label[1:]).decode()]
            parameters.update({f"{path}.{name}": value for name, value in zip(DEFAULTS, values)})
        elif kind == "variable":
            name, _, variables[name] = rest.partition(" ")
        elif kind == "finished":
            runs.append((int(rest), variables, parameters))
            variables, parameters = {}, {}
    return runs


class IniCases(ProgramTest):
    def test_every_case(self):
        cases = sorted((ROOT / "tests/config/cases").glob("*/case.json"))
        self.assertTrue(cases)
        for path in cases:
            with self.subTest(path.parent.name):
                case = json.loads(path.read_bytes())
                folder = shutil.copytree(path.parent, self.folder / path.parent.name)
                (self.check_error if "error" in case else self.check_runs)(case, folder)

    def check_error(self, case, folder):
        result = self.run_program(*case["args"], status=1, cwd=folder)
        self.assertEqual(read_runs(result.stdout), [])
        for mention in case["mentions"]:
            self.assertIn(mention, result.stderr)

    def check_runs(self, case, folder):
        runs = read_runs(self.run_program(*case["args"], cwd=folder).stdout)
        self.assertEqual([run[:2] for run in runs], [(run["run"], run["itervars"]) for run in case["runs"]])
        for (_, _, parameters), expected in zip(runs, case["runs"]):
            self.assertEqual(len(parameters), 10 * len(DEFAULTS))
            for path, value in parameters.items():
                wanted = expected["params"].get(path, DEFAULTS[path.rpartition(".")[2]])
                is_right = (value == wanted if isinstance(value, str)
                            else math.isclose(value, float(wanted), rel_tol=1e-12))
                self.assertTrue(is_right, f"{path} is {value!r}, not {wanted!r}")
        for query, output in case.get("queries", {}).items():
            self.assertEqual(self.run_program("-s", *case["args"], *query.split(), cwd=folder).stdout, output)
