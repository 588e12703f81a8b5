"""Reads the outputs of one run from a results file."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import Any

import boost_histogram as bh
import h5netcdf
import h5py
import uhi.io.hdf5
import xarray as xr


class Form(enum.Enum):
    """The forms of result in core/outcome/form.hpp. Tables and plots depend only on the form."""

    ESTIMATES = enum.auto()
    INTERVALS = enum.auto()
    INDICES = enum.auto()
    RANKING = enum.auto()
    HISTOGRAM = enum.auto()
    RECORDS = enum.auto()


@dataclass
class Point:
    """An output of one run, or of one point of a sweep."""

    form: Form
    fields: xr.Dataset
    history: xr.Dataset
    histogram: bh.Histogram[Any] | None
    warnings: list[str]


def _form_of(node: xr.DataTree) -> Form:
    """Looks at the stored fields only, since a name in `show=` could be mistaken for one."""
    fields = node.variables
    if "storage" in node.children:
        return Form.HISTOGRAM
    if "total" in fields and "inputs" in fields:
        return Form.INDICES
    if "value" not in fields:
        return Form.RECORDS
    if "sample" in fields:
        return Form.RANKING
    return Form.INTERVALS if fields["value"].dims[-1:] == ("end",) else Form.ESTIMATES


def _histogram_fields(node: xr.DataTree) -> xr.Dataset:
    """Turns the underflow and overflow bins into fields of their own, as the JSON does."""
    storage = node["storage"].to_dataset().load()
    fields = node.to_dataset().drop_vars(["axes", "automatic_range"]).load()
    inner = {name: slice(1, -1) for name in storage.dims if str(name).endswith("bin")}
    fields = fields.isel(inner)
    for stored, name in (("values", "counts"), ("variances", "variances")):
        if stored in storage:
            fields[name] = storage[stored].isel(inner).variable
    if len(inner) == 1:
        fields["underflow"], fields["overflow"] = (
            storage["values"][..., k].variable for k in (0, -1)
        )
    else:
        whole = storage["values"].copy()
        whole[inner] = 0
        fields["outside"] = whole.sum(list(inner)).variable
    return fields


def _read_point(stored: h5py.Group, node: xr.DataTree, history: xr.DataTree | None) -> Point:
    form = _form_of(node)
    is_histogram = form is Form.HISTOGRAM
    fields = _histogram_fields(node) if is_histogram else node.to_dataset().load()
    warnings = [str(text) for text in fields["warnings"].values] if "warnings" in fields else []
    fields = fields.drop_vars("warnings", errors="ignore")
    for kind in ("show", "show_labels"):
        for shown, values in node.children[kind].data_vars.items() if kind in node.children else ():
            if kind == "show":
                fields[f"show_{shown}" if shown in fields else shown] = values.load().variable
            else:
                fields = fields.assign_coords({values.dims[0]: values.values})
    for variable in fields.variables.values():
        variable.attrs.pop("dimensions", None)
    earlier = xr.Dataset() if history is None else history.to_dataset().load()
    histogram = bh.Histogram(uhi.io.hdf5.read(stored)) if is_histogram else None
    return Point(form, fields, earlier, histogram, warnings)


def _tree(group: h5netcdf.Group) -> xr.DataTree:
    children = {name: _tree(child) for name, child in group.groups.items()}
    return xr.DataTree(xr.open_dataset(xr.backends.H5NetCDFStore(group)), children=children)


def read_points(run: h5py.Group, same_run: h5netcdf.Group) -> dict[str, Point]:
    """Reads only the groups that it needs, since the run's state would take far longer."""
    outputs, history = _tree(same_run["outputs"]), _tree(same_run["history"])
    return {
        name: _read_point(stored, outputs.children[name], history.children.get(name))
        for name, stored in run["outputs"].items()
    }
