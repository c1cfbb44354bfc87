"""Writes the settings of a study as a settings-file."""

from __future__ import annotations

import csv
import pathlib
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Union

from ._errors import Error
from ._values import to_ini

if TYPE_CHECKING:
    from pandas import DataFrame

Settings = Union["DataFrame", Mapping[str, Iterable[Any]], Iterable[Mapping[str, Any]]]


def write_settings(settings: Settings, path: pathlib.Path) -> pathlib.Path:
    """A frame is read by column, which keeps an integer from becoming a float. Its index is left out."""
    if hasattr(settings, "items"):
        columns = [(name, [*values]) for name, values in settings.items()]
    else:
        rows = [*settings]
        names = dict.fromkeys(name for row in rows for name in row)
        columns = [(name, [row.get(name) for row in rows]) for name in names]
    lengths = {len(values) for _, values in columns}
    if len(lengths) != 1 or 0 in lengths:
        raise Error("the settings need at least one row and one column, and all columns must be equally long")
    cells = [[_to_heading(name), *(_to_cell(value, name, row) for row, value in enumerate(values))]
             for name, values in columns]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(zip(*cells))
    return path


def _to_heading(name: object) -> str:
    """The note keeps 1.125 from being refused as a number that may have a thousands separator."""
    text = str(name)
    return f"{text[:-1]}, decimal point{text[-1]}" if text.endswith(("]", ")")) else f"{text} [decimal point]"


def _to_cell(value: object, name: object, row: int) -> str:
    try:
        text = to_ini(value)
    except Error as error:
        raise Error(f"row {row} of the settings, column {name!r}: {error}") from None
    if text == "nan":
        raise Error(f"row {row} of the settings, column {name!r}: the value is missing")
    return text
