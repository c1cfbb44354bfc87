"""Activity logs as a pandas frame."""

from __future__ import annotations

import glob
import os
from typing import TYPE_CHECKING

from ._errors import Error
from ._results import _import_pandas

if TYPE_CHECKING:
    from pandas import DataFrame

ENDING = ".activities.csv"
_TIMES = ["requested", "started", "ended"]
_COLUMNS = ["case", "resource", "unit", *_TIMES, "outcome"]


def read_activities(*paths: str | os.PathLike[str]) -> DataFrame:
    """Reads the files that `record-activities` wrote, or folders of them. A folder's partial files are left out.

    The frame has the files' columns, after a column `run` with each file's name, and is sorted by run and by the time
    of the request. The times are timestamps if the run had a `start-date`, and otherwise seconds.
    """
    pandas = _import_pandas()
    files: list[str] = []
    for path in [os.fspath(each) for each in paths] or ["results"]:
        if os.path.isdir(path):
            found = glob.glob(os.path.join(glob.escape(path), "**", "*" + ENDING), recursive=True)
            files += sorted(name for name in found if not name.endswith(".partial" + ENDING))
        else:
            files.append(path)
    if not files:
        raise Error(f"there is no *{ENDING} file; set record-activities = true")

    frames = []
    for file in files:
        try:
            frame = pandas.read_csv(file, dtype={"case": str, "resource": str, "unit": "Int64"},
                                    float_precision="round_trip")
        except (OSError, ValueError) as error:
            raise Error(f"cannot read {file}: {error}") from None
        if list(frame.columns) != _COLUMNS:
            raise Error(f"{file} is no activity log: its columns are not {','.join(_COLUMNS)}")
        is_dated = not pandas.api.types.is_numeric_dtype(frame["requested"])
        for name in _TIMES:
            frame[name] = pandas.to_datetime(frame[name]) if is_dated else frame[name].astype(float)
        frame.insert(0, "run", os.path.basename(file).removesuffix(ENDING))
        # The threads of a parallel run write their rows in no fixed order.
        frames.append(frame.sort_values(["requested", "resource", "case", "started", "unit"], kind="stable"))
    return pandas.concat([frame for frame in frames if len(frame)] or frames[:1], ignore_index=True)
