"""Result files as tidy pandas frames."""

import os
import re
import warnings
from array import array
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from ._errors import Error, PartialRunWarning
from ._process import Path
from ._result_files import RunFile, Scalars, is_result_csv, read_file

if TYPE_CHECKING:
    from pandas import DataFrame

_RUN_COLUMNS = ["config", "run", "repetition", "partial"]
_SERIES_COLUMNS = ["module", "name", "unit"]
_NUMBER_COLUMNS = {"vector": ["time", "value"], "bin": ["lower", "upper", "value"]}
_TAKEN_NAMES = {*_RUN_COLUMNS, *_SERIES_COLUMNS, "time", "value", "lower", "upper"}

_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) *([A-Za-z]*)")
_PREFIXES = {"p": "1e-12", "n": "1e-9", "u": "1e-6", "m": "1e-3", "k": "1e3", "M": "1e6", "G": "1e9", "T": "1e12"}
_UNITS = {
    **{prefix + base: (base, Decimal(factor)) for prefix, factor in _PREFIXES.items()
       for base in ("s", "bps", "b", "B", "Hz", "m", "W")},
    **{f"{prefix}i{base}": (base, Decimal(1024 ** power)) for power, prefix in enumerate("KMGT", 1) for base in "bB"},
    "min": ("s", Decimal(60)), "h": ("s", Decimal(3600)), "d": ("s", Decimal(86400)), "cm": ("m", Decimal("0.01")),
}


def _convert_variable(texts: set[str]) -> tuple[dict[str, Any], str]:
    """The value of each text, all of one type, and their unit. Texts that stay text are left out."""
    if texts <= {"true", "false"}:
        return {text: text == "true" for text in texts}, ""
    if all(re.fullmatch(r"[-+]?(0|[1-9]\d*)", text) for text in texts):
        return {text: int(text) for text in texts}, ""
    numbers, units = {}, set()
    for text in texts:
        quantity = _QUANTITY.fullmatch(text)
        if not quantity or re.match(r"[-+]?0\d", text):
            break
        unit, factor = _UNITS.get(quantity[2], (quantity[2], Decimal(1)))
        numbers[text] = float(Decimal(quantity[1]) * factor)
        units.add(unit)
    if len(numbers) == len(texts) and len(units) == 1:
        return numbers, units.pop()
    return {}, ""


def _import_pandas() -> Any:
    try:
        import pandas
    except ImportError:
        raise Error("results come as pandas frames; install pandas, or tickwork[pandas]") from None
    return pandas


class Results:
    """Each frame has the columns config, run, repetition, partial and the iteration variables, and then its own.

    An iteration variable is a column of bools, integers or floats if all its values are, and of text otherwise. A
    string stays text, unless it is read from a CSV file alone, which has no types. A variable that is named like
    another column gets ".var" appended. The outer two bins of a histogram have no bound.
    """

    def __init__(self, runs: list[list[RunFile]]) -> None:
        self._runs = runs  # the files of each
        heads = [min(files, key=lambda file: file.path.endswith(".csv")) for files in runs]
        names = dict.fromkeys(name for head in heads for name in head.variables)
        self._variables: dict[str, list[Any]] = {}
        self.units: dict[str, str] = {}  # of the iteration variables that have one
        for name in names:
            texts = [head.variables.get(name) for head in heads]
            is_text = any(name in head.text_variables for head in heads)
            values, unit = ({}, "") if is_text else _convert_variable({text for text in texts if text is not None})
            column = f"{name}.var" if name in _TAKEN_NAMES else name
            self._variables[column] = [None if text is None else values.get(text, text) for text in texts]
            if unit:
                self.units[column] = unit

    @cached_property
    def runs(self) -> "DataFrame":
        """A row for each run."""
        rows = [(files[0].config, files[0].run, files[0].repetition, _is_partial(files)) for files in self._runs]
        frame = _import_pandas().DataFrame(rows, columns=_RUN_COLUMNS)
        for name, values in self._variables.items():
            frame[name] = values
        return frame

    @cached_property
    def scalars(self) -> "DataFrame":
        """A row for each scalar: module, name, unit, value."""
        pandas = _import_pandas()
        import numpy  # which pandas brings along

        parts = [source.scalars if (source := _choose_source(files, ".sca")) else Scalars() for files in self._runs]
        columns = _repeat_rows(self.runs, [len(part.values) for part in parts])
        for name in _SERIES_COLUMNS:
            labels = list(chain.from_iterable(getattr(part, name + "s") for part in parts))
            columns[name] = pandas.Series(labels, dtype=None if labels else object)
        values = bytearray().join(part.values for part in parts)
        columns["value"] = pandas.Series(numpy.frombuffer(values), copy=False)
        return pandas.DataFrame(columns, copy=False)

    @cached_property
    def vectors(self) -> "DataFrame":
        """A row for each sample: module, name, unit, time in seconds, value. The .vec files are read only now."""
        return self._make_frame("vector", ".vec")

    @cached_property
    def histograms(self) -> "DataFrame":
        """A row for each bin: module, name, unit, lower, upper, and its weight as value."""
        return self._make_frame("bin", ".sca")

    def _make_frame(self, kind: str, ending: str) -> "DataFrame":
        pandas = _import_pandas()
        import numpy  # which pandas brings along

        owners, labels, sizes = [], [], []
        numbers = {name: array("d") for name in _NUMBER_COLUMNS[kind]}
        for index, files in enumerate(self._runs):
            source = _choose_source(files, ending)
            if source and source.path.endswith(".vec"):
                source = _read_samples(source)
            for series in source.series[kind] if source else []:
                owners.append(index)
                labels.append((series.module, series.name, series.unit))
                sizes.append(len(series.columns[0]))
                for column, more in zip(numbers.values(), series.columns):
                    column.extend(more)
        heads = self.runs.take(owners).reset_index(drop=True).join(pandas.DataFrame(labels, columns=_SERIES_COLUMNS))
        columns = _repeat_rows(heads, sizes)
        for name, column in numbers.items():
            columns[name] = pandas.Series(numpy.frombuffer(column), copy=False)
        return pandas.DataFrame(columns, copy=False)


def _choose_source(files: list[RunFile], ending: str) -> RunFile | None:
    """A run's CSV file repeats its other files, and so comes second."""
    return next((file for wanted in (ending, ".csv") for file in files if file.path.endswith(wanted)), None)


def _repeat_rows(frame: "DataFrame", counts: list[int]) -> dict[str, Any]:
    """Column by column and without a copy, as a frame of samples may fill much of the memory."""
    return {name: _import_pandas().Series(column.array.repeat(counts), dtype=column.dtype, copy=False)
            for name, column in frame.items()}


def _read_samples(heading: RunFile) -> RunFile:
    whole = read_file(heading.path, with_samples=True)[0]
    if whole.run_id != heading.run_id:
        raise Error(f"{heading.path} has been written anew since these results were read; read them again")
    return whole


def _is_partial(files: list[RunFile]) -> bool:
    return any(file.status != "complete" for file in files)


def _find_files(path: str) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
        return
    for folder, folders, names in os.walk(path):
        # These hold the results of other settings.
        folders[:] = sorted(name for name in folders if name != "earlier" and not name.endswith(".replaced"))
        for name in sorted(names):
            file = os.path.join(folder, name)
            is_result = name.endswith((".sca", ".vec")) or (name.endswith(".csv") and is_result_csv(file))
            # A replay would pass for one more repetition.
            if is_result and not name.startswith(".") and not re.search(r"-replay(\.partial)?\.\w+$", name):
                yield file


def _group_by_run(files: list[RunFile]) -> list[list[RunFile]]:
    runs: dict[object, list[RunFile]] = {}
    keys_by_name: dict[object, object] = {}
    # A CSV file with no run id goes with the files of its name.
    for file in sorted(files, key=lambda file: not file.run_id):
        name = (os.path.splitext(file.path)[0], file.config, file.run)
        key = (file.run_id, file.config, file.run) if file.run_id else keys_by_name.get(name, name)
        keys_by_name[name] = key
        runs.setdefault(key, []).append(file)
    return sorted(runs.values(), key=lambda files: (files[0].config, files[0].run, files[0].path))


def read_results(paths: Path | Iterable[Path] = "results", *, config: str | None = None,
                 partial: bool = False) -> Results:
    """Reads .sca, .vec and CSV files, or folders of them.

    A run that has both kinds counts once. In a folder, earlier/ and the files of replays are passed over.

    config: only the runs of this section. partial: also those that did not reach their end.
    """
    given = [os.fspath(path) for path in ([paths] if isinstance(paths, (str, os.PathLike)) else paths)]
    found = dict.fromkeys(os.path.abspath(file) for path in given for file in _find_files(path))
    # A CSV file is the slowest to read, and holds nothing that these two lack.
    needed = [file for file in found
              if not (file.endswith(".csv") and file[:-3] + "sca" in found and file[:-3] + "vec" in found)]
    runs = _group_by_run([run for file in needed for run in read_file(file, with_samples=False)])
    if not runs:
        raise Error(f"there are no result files{' in ' if given else ''}{', '.join(given)}")
    sections = sorted({files[0].config for files in runs})
    if config is not None and config not in sections:
        raise Error(f"there are no results of the section {config}, only of {', '.join(sections)}")
    runs = [files for files in runs if config in (None, files[0].config)]
    if not partial and (left_out := [files[0].path for files in runs if _is_partial(files)]):
        warnings.warn(f"left out {len(left_out)} of {len(runs)} runs as partial, such as {left_out[0]}; "
                      "partial=True takes them", PartialRunWarning, stacklevel=2)
    return Results([files for files in runs if partial or not _is_partial(files)])
