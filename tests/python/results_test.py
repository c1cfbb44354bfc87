"""Studies, and result files as frames."""

import math
import shutil
import subprocess
import sys
from pathlib import Path

import pandas
import pytest
from pandas.testing import assert_frame_equal

import tickwork
from support import MODELS, ROOT

STORED = ROOT / "tests/stored/results-3"
INI = """[General]
network = Desk
sim-time-limit = 3s
**.period = 1s

[Study]
repeat = 2
record-csv-results = true
**.period = ${period=500ms, 1s}
**.shifts = [${n=1, 2}]
**.endChance = ${value=0.0}
description = ${label="=a, b"} ${isOn=true}
**.draws.result-recording-modes = +vector,+histogram
"""


def run(**arguments):
    Path("omnetpp.ini").write_text(INI)
    return tickwork.run_study(MODELS, jobs=2, **arguments)


def test_settings_drive_a_study_from_a_frame_columns_or_rows():
    frame = pandas.DataFrame({"period [s]": [1, 0.25, 1.125], "n": [3, 1, 2], "label": ['"a, b"', "c", "d"]},
                             index=[7, 8, 9])
    timed = frame.rename(columns={"period [s]": "period"})
    timed["period"] = pandas.to_timedelta(timed["period"], "s")
    for settings in frame, timed, frame.to_dict("list"), frame.to_dict("records"):
        counts = run(config="Study", settings=settings, results=False).scalars.query("name == 'draws:count'")
        assert counts.query("repetition == 1")[["period", "n", "label", "value"]].values.tolist() == [
            [1, 3, "a, b", 3], [0.25, 1, "c", 12], [1.125, 2, "d", 2]]


@pytest.mark.parametrize("settings, cause", [([], "at least one row"), ({"n": [1, math.nan]}, "row 1 .*'n'.*missing"),
                                             ([{"n": 1}, {"m": 2}], "row 1 .*'n'"), ({"n": [1, 1]}, "line 2 too")])
def test_doubtful_settings_are_refused(settings, cause):
    with pytest.raises(tickwork.Error, match=cause):
        run(config="Study", settings=settings)


def test_a_study_gives_tidy_frames_with_typed_variables():
    results = run(config="Study")
    assert len(results.runs) == 8 and results.units == {"period": "s"}
    kinds = [results.runs[name].dtype.kind for name in ("period", "n", "value.var", "label", "isOn")]
    assert kinds == list("fifOb") and set(results.runs["label"]) == {"=a, b"}
    counts = results.scalars.query("name == 'draws:count'")
    assert counts.groupby("period")["value"].mean().to_dict() == {0.5: 6, 1: 3}
    assert list(results.vectors.query("run == 0")["time"]) == [0.5, 1, 1.5, 2, 2.5, 3]
    assert results.histograms.query("run == 0")["value"].sum() == 6

    from_csv = tickwork.read_results(Path("results").glob("*.csv"))
    for name in "scalars", "vectors", "histograms":
        assert_frame_equal(getattr(from_csv, name), getattr(results, name))


def test_a_text_variable_loses_its_escapes_in_every_kind_of_file():
    Path("omnetpp.ini").write_text(INI.replace('"=a, b"', r'"a\"b", "c\\d"'))
    results = tickwork.run_study(MODELS, config="Study", runs="$repetition == 0 && $n == 1")
    for each in results, tickwork.read_results(Path("results").glob("*.csv")):
        assert set(each.runs["label"]) == {'a"b', "c\\d"}


def test_a_study_gives_only_its_own_runs():
    run()
    assert list(run(config="Study", runs="2,3").runs["run"]) == [2, 3]
    Path("results/notes.csv").write_text("a,b\n1,2\n")
    shutil.copytree(STORED, "results/earlier/old")
    assert list(tickwork.read_results("results").runs["config"]) == ["General", "Study", "Study"]
    general = tickwork.read_results(config="General")
    assert len(general.runs) == 1 and general.vectors.empty and "time" in general.vectors
    pytest.raises(tickwork.Error, tickwork.read_results, config="Stdy").match("only of General, Study")


def test_a_failed_run_of_a_study_raises():
    pytest.raises(tickwork.Error, run, config="Study", options={"**.period": "1kg"}).match("run 0.*period")


def test_partial_runs_are_left_out_unless_asked_for():
    run(config="Study", runs=0)
    with tickwork.launch(MODELS, config="Study", run=1) as sim:
        sim.step()
    with pytest.warns(tickwork.PartialRunWarning, match="1 of 2"):
        assert list(tickwork.read_results().runs["run"]) == [0]
    assert list(tickwork.read_results(partial=True).vectors["partial"]) == [False] * 6 + [True]


@pytest.mark.parametrize("pattern", ["General*", "*.csv", "*.[sv][ce][ac]"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_the_files_of_the_first_release_are_read(pattern, line_end):
    for file in STORED.glob(pattern):
        Path(file.name).write_bytes(file.read_bytes().replace(b"\n", line_end))
    results = tickwork.read_results(".")
    assert results.runs.to_dict("records") == [
        {"config": "General", "run": 0, "repetition": 0, "partial": False, "n": 2}]
    assert len(results.scalars) == 12
    assert results.scalars.iloc[3].tolist()[-4:] == ["Net.tally[0]", "seen:stddev", "pk", 1.2909944487358056]
    assert results.vectors[["time", "value"]].values.tolist() == [[0.25, 1], [1.25, 2], [2.25, 3], [3.25, 4]] * 2
    assert results.histograms[["lower", "upper", "value"]].values.tolist()[:6] == [
        [-math.inf, 1, 0], [1, 2, 1], [2, 3, 1], [3, 4, 1], [4, 5, 1], [5, math.inf, 0]]


@pytest.mark.parametrize("ending, old, new, message", [
    ("sca", "seen:mean 2.5", "seen:mean 2,5", r"\.sca:30: cannot read"), ("sca", "version 3", "version 2", "version 3"),
    ("vec", "3.25\t4\n", "3.25\t4", r"\.vec:\d+: "), ("csv", ",", ";", r"\.csv:1: .*by commas"),
    ("vec", "1.25\t2\n", "1.25\tx\n", r"\.vec:\d+: cannot read '[^n]*1\.25\\tx'"),
    ("csv", ",0.25,", ",0,25,", r"\.csv:2: .*13 cells")])
def test_a_damaged_file_is_named_with_its_line(ending, old, new, message):
    Path(f"run.{ending}").write_text(next(STORED.glob(f"*.{ending}")).read_text().replace(old, new))
    with pytest.raises(tickwork.Error, match=message):
        tickwork.read_results(".").vectors


def test_many_scalars_keep_their_names_and_units_however_they_are_written():
    forms = [("scalar Net.a plain {}\n", "Net.a", "plain", ""),
             ("scalar Net.a timed {}\nattr unit s\n", "Net.a", "timed", "s"),
             ('scalar "Net.b c" "say \\"é\\"" {}\nattr unit "per day"\n', "Net.b c", 'say "é"', "per day")]
    # These two are not what Tickwork writes.
    rare = [("scalar  Net.a\tspaced {} \nattr unit m\n", "Net.a", "spaced", "m"),
            ("scalar Net.a titled {}\nattr title T\nattr unit kg\n", "Net.a", "titled", "kg")]
    rows = forms * 5000 + rare + forms
    lines = "".join(row[0].format(value) for value, row in enumerate(rows))
    Path("run.sca").write_text("version 3\nrun r\nattr status complete\n" + lines, encoding="utf-8")
    scalars = tickwork.read_results(".").scalars[["module", "name", "unit", "value"]]
    assert scalars.values.tolist() == [[*row[1:], value] for value, row in enumerate(rows)]


def test_a_folder_without_results_is_an_error():
    pytest.raises(tickwork.Error, tickwork.read_results, ".").match("no result files")
    pytest.raises(tickwork.Error, tickwork.read_results, "nowhere").match("cannot read .*nowhere")


def test_only_the_frames_need_pandas():
    code = f"import tickwork; results = tickwork.read_results({str(STORED)!r}); print('read'); results.scalars"
    bare = subprocess.run([sys.executable, "-S", "-c", code], capture_output=True, text=True)
    assert bare.stdout == "read\n" and "install pandas" in bare.stderr
