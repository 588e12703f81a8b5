"""Python's values as formulas, and as the files that those read."""

import csv
import math
import numbers
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd


def quoted(text: str) -> str:
    quote = "'" if '"' in text else '"'
    if quote in text:
        raise ValueError(f"a formula cannot hold text with both kinds of quote: {text!r}")
    return quote + text + quote


def formula(value: Any, in_list: bool = False) -> str:
    """As in an experiment file, a string is a formula, unless it is in a list."""
    if isinstance(value, str):
        return quoted(value) if in_list else value
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return "(0/0)" if math.isnan(value) else repr(float(value))
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return formula(value.item(), in_list)
    if isinstance(value, Mapping | bytes) or not hasattr(value, "__iter__"):
        raise TypeError(f"{value!r} is not a formula, a number or a list")
    return "[" + ", ".join(formula(item, True) for item in value) + "]"


def _write_table(frame: pd.DataFrame, path: Path) -> str:
    """Returns the arguments that read it back, with nothing left to be guessed."""
    is_labelled = any(name is not None for name in frame.index.names)
    if is_labelled or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.set_axis(frame.index.map(str).rename(frame.index.name or "index"))
        frame = frame.reset_index()
    frame = frame.rename(columns=str)
    texts = [name for name, kind in frame.dtypes.items() if not pd.api.types.is_numeric_dtype(kind)]
    # Truth values become 1 and 0, and single precision keeps its exact value.
    frame = frame.astype({name: float for name in frame.columns if name not in texts})
    frame.to_csv(path, index=False, na_rep="", quoting=csv.QUOTE_NONNUMERIC)
    options = f", text={formula(texts)}" if texts else ""
    return f'{quoted(str(path))}, delimiter=",", decimal=".", header=true, na=""{options}'


def data_formula(value: Any, stem: Path, maker: str) -> str:
    """Writes an array or a table under `stem`, and returns the formula that reads it.

    `maker` is the function that made the entry that it replaces, whose kind it keeps.
    """
    if isinstance(value, pd.Series) and maker == "labelled":
        values = data_formula(value.to_numpy(), stem, "")
        if pd.api.types.is_integer_dtype(value.index):
            return values
        return f"labelled({values}, {formula(value.index.map(str))})"
    if isinstance(value, pd.DataFrame):
        arguments = _write_table(value, stem.with_suffix(".csv"))
        return f"{'matrix' if maker == 'matrix' else 'table'}({arguments})"
    array = np.asarray(value)
    if array.ndim == 0:
        return formula(array.item(), in_list=True)
    if array.dtype.kind == "O" and all(isinstance(item, str) for item in array.flat):
        array = array.astype(str)
    if array.dtype.kind == "U":
        array = array.astype(h5py.string_dtype())
    elif array.dtype.kind not in "biuf":
        raise TypeError(f"data {stem.name!r} must be all numbers or all text, with nothing missing")
    path = stem.with_suffix(".h5")
    with h5py.File(path, "w") as file:
        file["values"] = array
    return f'dataset({quoted(str(path))}, "/values")'
