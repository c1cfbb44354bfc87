"""Readers of .sca, .vec and CSV files. They need no pandas."""

import csv
import math
import os
import re
import sys
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TextIO

from ._errors import Error


@dataclass
class Series:
    """A vector (times, values) or a histogram (lower and upper edges, weights)."""

    module: str
    name: str
    unit: str = ""
    columns: tuple["array[float]", ...] = field(default_factory=lambda: (array("d"), array("d"), array("d")))

    def add(self, *numbers: float) -> None:
        for column, number in zip(self.columns, numbers):
            column.append(number)


@dataclass
class Scalars:
    """The scalars of a run, column by column. A study may have millions, which is too many for an object each."""

    modules: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    values: "array[float]" = field(default_factory=lambda: array("d"))

    def extend(self, modules: Iterable[str], names: Iterable[str], units: Iterable[str], values: Iterable[str]) -> None:
        """Adds nothing if one of the values is no number."""
        self.values.extend(array("d", map(float, values)))
        # The runs repeat each other's labels, and so can share them.
        for column, labels in (self.modules, modules), (self.names, names), (self.units, units):
            column.extend(map(sys.intern, labels))


@dataclass
class RunFile:
    """What one file says of one run."""

    path: str
    config: str = ""
    run: int = 0
    repetition: int = 0
    run_id: str = ""  # A CSV file of 0.1 has none.
    status: str = "partial"
    variables: dict[str, str] = field(default_factory=dict)
    text_variables: set[str] = field(default_factory=set)  # Those that were strings, which a CSV file does not tell.
    scalars: Scalars = field(default_factory=Scalars)
    series: dict[str, list[Series]] = field(default_factory=lambda: {"vector": [], "bin": []})


_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*)"|(\S+)', re.ASCII)
# Lines that can be taken together: the samples of one vector, scalars with their units, or what no frame has.
# Any other line is a piece of its own.
_PIECE = re.compile(r"(\d+)[ \t].*\n(?:\1[ \t].*\n)*|(?:scalar .*\n(?:attr unit .*\n)?)+"
                    r"|(?:(?:par|config|field) .*\n)+|.*\n|.+", re.ASCII)
_WORD = r'([^\s"]+|"(?:[^"\\\n]|\\.)*")'
_SCALAR = re.compile(rf"^scalar {_WORD} {_WORD} (\S+)\n(?:attr unit {_WORD}\n)?", re.ASCII | re.MULTILINE)
_ESCAPES = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}


def _unescape(text: str) -> str:
    return re.sub(r"\\x(\w\w)|\\(.)", lambda m: chr(int(m[1], 16)) if m[1] else _ESCAPES.get(m[2], m[2]), text)


def _split(line: str) -> list[str]:
    if line.isascii() and '"' not in line:
        return line.split()
    return [plain or _unescape(quoted) for quoted, plain in _TOKEN.findall(line)]


def _unquote(word: str) -> str:
    return _unescape(word[1:-1]) if word.startswith('"') else word


class _OmnetppReader:
    def __init__(self, path: str) -> None:
        self.run = RunFile(path)
        self._latest: Series | Scalars | None = None  # what an attribute or a bin belongs to
        self._vectors: dict[str, Series] = {}

    def read(self, file: TextIO, is_whole: bool) -> None:
        """Without `is_whole`, samples are skipped."""
        if file.readline().split() != ["version", "3"]:
            raise Error(f"{self.run.path}:1: this is not a .sca or .vec file of version 3")
        number = 2
        while text := file.read(1 << 16) + file.readline():
            for piece in _PIECE.finditer(text):
                lines, vector = piece.group(0, 1)
                if vector and not is_whole and self.run.status != "running":
                    return
                if is_whole or not vector:
                    self._take_piece(lines, vector, number)
                number += lines.count("\n")

    def _take_piece(self, lines: str, vector: str | None, number: int) -> None:
        try:
            if not lines.endswith("\n"):
                raise ValueError("the file ends in the middle of a line")
            if vector:
                self._take_samples(lines, vector)
            elif lines.startswith("scalar ") and lines.count("\n") > 1:
                self._take_scalars(lines)
            elif not lines.startswith(("par ", "config ", "field ")):
                self._take(*_split(lines) or ["#"])
        except (ValueError, LookupError) as error:
            if lines.count("\n") <= 1:
                raise Error(f"{self.run.path}:{number}: cannot read {lines.strip()[:80]!r}: {error}") from None
            for offset, line in enumerate(lines.split("\n")[:-1]):
                self._take_piece(line + "\n", vector, number + offset)

    def _take_samples(self, lines: str, vector: str) -> None:
        cells, count = lines.split(), lines.count("\n")
        width = len(cells) // count
        if width not in (3, 4) or cells[::width] != [vector] * count:
            raise ValueError("a sample has its vector's number, perhaps an event's, a time and a value")
        more = [array("d", map(float, cells[place::width])) for place in (width - 2, width - 1)]
        for column, numbers in zip(self._vectors[vector].columns, more):
            column.extend(numbers)

    def _take_scalars(self, lines: str) -> None:
        modules, names, values, units = zip(*_SCALAR.findall(lines))
        if 2 * len(units) - units.count("") != lines.count("\n"):
            raise ValueError("some of these lines must be read on their own")
        labels = [map(_unquote, words) if '"' in lines else words for words in (modules, names, units)]
        self.run.scalars.extend(labels[0], labels[1], labels[2], values)
        self._latest = self.run.scalars

    def _begin(self, kind: str, module: str, name: str) -> Series:
        self._latest = series = Series(module, name)
        self.run.series[kind].append(series)
        return series

    def _take(self, keyword: str, *words: str) -> None:
        if keyword == "scalar":
            self.run.scalars.extend([words[0]], [words[1]], [""], [words[2]])
            self._latest = self.run.scalars
        elif keyword == "attr" and self._latest is None:
            self._take_run_attribute(words[0], words[1])
        elif keyword == "attr" and isinstance(self._latest, Scalars) and words[0] == "unit":
            self._latest.units[-1] = words[1]
        elif keyword == "attr" and isinstance(self._latest, Series) and words[0] == "unit":
            self._latest.unit = words[1]
        elif keyword == "vector":
            self._vectors[words[0]] = self._begin("vector", words[1], words[2])
        elif keyword == "statistic":
            self._begin("bin", words[0], words[1])
        elif keyword == "bin" and isinstance(self._latest, Series):
            if uppers := self._latest.columns[1]:
                uppers[-1] = float(words[0])
            self._latest.add(float(words[0]), math.inf, float(words[1]))
        elif keyword == "itervar":
            is_string = re.fullmatch(r'"((?:[^"\\]|\\.)*)"', words[1])
            self.run.variables[words[0]] = _unescape(is_string[1]) if is_string else words[1]
            if is_string:
                self.run.text_variables.add(words[0])
        elif keyword == "run":
            if self.run.run_id:
                raise ValueError("a file holds one run")
            self.run.run_id = words[0]
        elif keyword == "#" and len(words) == 2 and words[0] == "status":
            self.run.status = words[1]
        elif keyword not in ("attr", "config", "field") and not keyword.startswith("#"):
            raise ValueError("no line starts like that")

    def _take_run_attribute(self, name: str, value: str) -> None:
        if name == "status":
            self.run.status = value
        elif name == "configname":
            self.run.config = value
        elif name == "runnumber":
            self.run.run = int(value)
        elif name == "repetition":
            self.run.repetition = int(value)


_CSV_START = ["config", "run", "repetition"]
_CSV_RESULT = ["type", "module", "name", "unit", "time", "value", "lower", "upper"]


def _as_text(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@", "'\t", "'\r")) else cell


def _open(path: str) -> TextIO:
    try:
        return open(path, encoding="utf-8-sig", errors="replace", newline="" if path.endswith(".csv") else None)
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}") from None


def is_result_csv(path: str) -> bool:
    """Also true for one that a spreadsheet has saved with other separators, so that reading it can say so."""
    with _open(path) as file:
        return re.findall(r"\w+", file.read(60))[:3] == _CSV_START


def _read_csv(path: str, file: TextIO) -> Iterator[RunFile]:
    """Several runs may have been appended to one file, each with its heading."""
    rows = csv.reader(file)
    heading: list[str] = []
    run: RunFile | None = None
    try:
        for row in filter(any, rows):
            if row[:3] == _CSV_START or not heading:
                start = row.index("type") if "type" in row else 0
                if row[:3] != _CSV_START or row[start:start + len(_CSV_RESULT)] != _CSV_RESULT:
                    raise ValueError(f"expected the columns {','.join([*_CSV_START, '...', *_CSV_RESULT])}, by commas")
                heading, run = row, None
                continue
            if len(row) != len(heading):
                raise ValueError(f"the row has {len(row)} cells, and the heading {len(heading)}")
            if run is None or run.status == "complete" or int(row[1]) != run.run:
                names = (name.removesuffix(".var") for name in heading[3:start])
                run = RunFile(path, _as_text(row[0]), int(row[1]), int(row[2]),
                              _as_text(dict(zip(heading, row)).get("runid", "")),
                              variables=dict(zip(names, map(_as_text, row[3:start]))))
                known: dict[tuple[str, ...], Series] = {}
                yield run
            kind, module, name, unit, time, value, lower, upper = row[start:start + len(_CSV_RESULT)]
            if kind == "status":
                run.status = name
                continue
            if kind == "scalar":
                run.scalars.extend([_as_text(module)], [_as_text(name)], [_as_text(unit)], [value])
                continue
            if (series := known.get((kind, module, name))) is None:
                series = known[kind, module, name] = Series(_as_text(module), _as_text(name), _as_text(unit))
                run.series[kind].append(series)
            cells = (time, value) if kind == "vector" else (lower, upper, value)
            series.add(*map(float, cells))
    except (ValueError, LookupError, csv.Error) as error:
        raise Error(f"{path}:{rows.line_num}: cannot read this row: {error}") from None


def read_file(path: str, with_samples: bool) -> list[RunFile]:
    with _open(path) as file:
        if os.path.splitext(path)[1] == ".csv":
            return list(_read_csv(path, file))
        reader = _OmnetppReader(path)
        reader.read(file, with_samples)
        return [reader.run]
