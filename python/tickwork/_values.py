"""Python's values as the protocol's JSON, and back."""

import dataclasses
import enum
import math
import numbers
import os
import re
from collections import deque
from collections.abc import Callable, Mapping, Set
from datetime import timedelta
from decimal import Decimal
from typing import Any

from ._errors import Error

Time = str | int | float | Decimal | timedelta
Decoder = Callable[[Any], Any]

_AS_THEY_ARE = frozenset({str, bool, type(None)})
_MOST_BITS = 1023  # of an integer that the program can still read as a number
_DIGITS_OF_UNIT = {"ns": 9, "ps": 12, "fs": 15, "as": 18}


def _seconds_of(time: timedelta) -> Decimal:
    microseconds = time // timedelta(microseconds=1)
    if nanoseconds := getattr(time, "nanoseconds", 0):  # pandas has these too
        return Decimal(f"{microseconds * 1000 + nanoseconds}e-9")
    return Decimal(f"{microseconds}e-6")


def to_plain(value: Any) -> Any:
    """The built-in twin of an enum's member, or of a NumPy array or scalar. Times and other values stay as they are."""
    if isinstance(value, enum.Enum):
        return to_plain(value.value)
    if not hasattr(value, "tolist") or _get_numpy_kind(value) in ("m", "M"):
        return value
    plain = value.tolist()
    return float(value) if type(plain) is type(value) else plain  # Python has no long double.


def _get_numpy_kind(value: Any) -> str:
    return getattr(getattr(value, "dtype", None), "kind", "")


def _encode_numpy_time(value: Any) -> Any:
    """tolist() gives the times that are too fine for a timedelta as bare counts, which would pass for seconds."""
    if value.ndim > 0:
        return [encode(item) for item in value]
    plain = value.tolist()
    if not isinstance(plain, int):
        return encode(plain)
    if unit := re.fullmatch(r"timedelta64\[(\d*)([npfa]s)\]", value.dtype.name):
        return format(Decimal(f"{plain * int(unit[1] or 1)}e-{_DIGITS_OF_UNIT[unit[2]]}"), "f")
    raise Error(f"a {value.dtype.name} cannot be sent; give a time as a length in weeks or less")


def encode(value: Any) -> Any:
    kind = type(value)
    if kind in _AS_THEY_ARE:
        return value
    if kind is int:
        if value.bit_length() > _MOST_BITS:
            raise Error(f"an integer of {value.bit_length()} bits fits no field")
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(Decimal(value))
    if isinstance(value, Decimal):
        # A number serves a field of any numeric type, but only text keeps all the digits of a time.
        if not value.is_finite():
            return str(value)
        if value == value.to_integral_value():
            return encode(int(value))
        return float(value) if Decimal(repr(float(value))) == value else f"{value:f}"
    if kind is dict or isinstance(value, Mapping):
        if all(isinstance(to_plain(key), str) for key in value):
            return {encode(key): encode(item) for key, item in value.items()}
        return [[encode(key), encode(item)] for key, item in value.items()]
    if isinstance(value, (list, tuple, Set, deque, range)):
        return [encode(item) for item in value]
    if isinstance(value, timedelta):
        return f"{_seconds_of(value):f}"
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"hex": value.hex()}
    if (plain := to_plain(value)) is not value:
        return encode(plain)
    if dataclasses.is_dataclass(value):
        return {field.name: encode(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if _get_numpy_kind(value) in ("m", "M"):
        return _encode_numpy_time(value)
    if isinstance(value, (str, int)):
        return value
    if isinstance(value, numbers.Real):
        return float(value)
    raise Error(f"a {kind.__name__} cannot be sent; give a number, a string, a time, a list, a dict or a dataclass")


def _quote(text: str) -> str:
    """As a string of an ini file."""
    for plain, escaped in ("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("${", "\\x24{"):
        text = text.replace(plain, escaped)
    return f'"{text}"'


def to_ini(value: Any) -> str:
    """A string is ini text already, so that it can be "80ms" or "exponential(1s)"."""
    value = to_plain(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, timedelta):
        return f"{_seconds_of(value):f}s"
    if isinstance(value, os.PathLike):
        return _quote(os.path.abspath(value))
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(to_ini, value))}]"
    if _get_numpy_kind(value) == "m":
        if value.ndim > 0:
            return to_ini(list(value))
        if seconds := encode(value):
            return f"{seconds}s"
    elif isinstance(value, (str, numbers.Number)):
        return str(value)
    raise Error(f"{value!r} cannot stand in an ini file; give text, a number, a timedelta, a path or a list")


def _keep(value: Any) -> Any:
    return value


def _decode_text(value: Any) -> Any:
    return value if isinstance(value, str) else bytes.fromhex(value["hex"])


def _decode_bytes(value: Any) -> bytes:
    return value.encode() if isinstance(value, str) else bytes.fromhex(value["hex"])


_LEAVES: dict[str, Decoder] = {"bool": _keep, "integer": _keep, "real": float, "time": Decimal, "duration": Decimal,
                               "string": _decode_text, "opaque": _decode_bytes}


def _decode_map(key: Decoder, mapped: Decoder) -> Decoder:
    def decode(value: Any) -> Any:
        if isinstance(value, dict):
            return {key(name): mapped(item) for name, item in value.items()}
        return [(key(name), mapped(item)) for name, item in value]

    return decode


def make_decoder(shape: Any, binary: bool, records: dict[str, dict[str, Decoder]] | None = None) -> Decoder:
    """For the values of a shape. `records` has those met so far, as a shape gives the fields of each only once."""
    records = {} if records is None else records
    kind = shape["kind"]
    if kind == "string" and binary:
        return _decode_bytes
    if kind in _LEAVES:
        return _LEAVES[kind]
    if kind == "record":
        fields = records.setdefault(shape["type"], {})
        for name, field in shape.get("fields", {}).items():
            fields[name] = make_decoder(field, binary, records)
        if shape["type"] == "void" or shape["type"].endswith("detail::Nothing"):
            return lambda value: None
        return lambda value: {name: fields[name](item) for name, item in value.items()}
    if kind == "map":
        return _decode_map(*(make_decoder(half, binary, records) for half in shape["of"][0]["of"]))
    parts = [make_decoder(part, binary, records) for part in shape["of"]]
    if kind == "tuple":
        return lambda value: tuple(part(item) for part, item in zip(parts, value))
    if kind == "variant":
        return lambda value: {"index": value["index"], "value": parts[value["index"]](value["value"])}
    if kind == "optional" and shape["of"][0]["kind"] != "optional":
        return lambda value: None if value is None else parts[0](value)
    return lambda value: None if value is None else [parts[0](item) for item in value]
