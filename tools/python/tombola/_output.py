"""One output, in the forms of xarray, pandas and boost-histogram."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING, Any

import boost_histogram as bh
import numpy as np
import pandas as pd
import xarray as xr

from ._point import Form, Point

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A table has a row for each item of this field, or else of `value`.
LEADING_FIELDS = {Form.HISTOGRAM: "counts", Form.INDICES: "first", Form.RECORDS: "values"}


def _table(point: Point) -> pd.DataFrame:
    """A row for each estimate, bin, rank or kept sample. Other axes become columns."""
    form, fields = point.form, point.fields
    leading = fields[LEADING_FIELDS.get(form, "value")]
    rows = [axis for axis in leading.dims if axis != "end"]
    if form is Form.RECORDS:
        rows, fields = rows[:1], fields[["values"]]
    columns: dict[str, xr.DataArray] = {}
    for name, field in fields.data_vars.items():
        others = [axis for axis in field.dims if axis not in rows]
        if form is Form.HISTOGRAM and str(name).endswith("edges"):
            prefix = str(name).removesuffix("edges")
            for end, edges in (("low", field[:-1]), ("high", field[1:])):
                columns[prefix + end] = xr.DataArray(edges.values, dims=prefix + "bin")
        elif form is not Form.HISTOGRAM or name in ("counts", "variances"):
            for place in np.ndindex(*(field.sizes[axis] for axis in others)):
                at = dict(zip(others, place, strict=True))
                label = ", ".join(str(field[axis].values[k]) for axis, k in at.items())
                heading = ("low", "high")[place[0]] if others == ["end"] else f"{name}[{label}]"
                columns[heading if others else str(name)] = field.isel(at, drop=True)
    if not rows:
        return pd.DataFrame({name: [column.item()] for name, column in columns.items()})
    return pd.DataFrame(xr.Dataset(columns).to_dataframe(rows))


class Output:
    """Its fields are attributes, as in `output.value`: a number, or else a DataArray.

    In a sweep they have a first axis `point`, whose coordinates are the swept values.
    """

    def __init__(self, name: str, points: list[Point], swept: list[dict[str, Any]]) -> None:
        self.name = name
        self.reducer: str = points[0].fields.attrs["reducer"]
        self._points = points
        self._swept = swept

    @property
    def warnings(self) -> list[str]:
        """Why its numbers may mislead. In a sweep, each text starts with its point."""
        return [
            "".join(f"{name} = {value}: " for name, value in swept.items()) + text
            for point, swept in zip(self._points, self._swept, strict=True)
            for text in point.warnings
        ]

    def to_xarray(self) -> xr.Dataset:
        """All its fields."""
        if not self._swept[0]:
            return self._points[0].fields.copy(deep=True)
        fields = xr.concat([point.fields for point in self._points], "point", join="outer")
        swept = pd.DataFrame(self._swept)
        names = {
            name: f"set_{name}" if name in fields or name in fields.dims else name for name in swept
        }
        return fields.assign_coords(
            {names[name]: ("point", swept[name].to_numpy()) for name in swept}
        )

    def to_pandas(self) -> pd.DataFrame:
        """A row for each estimate, bin, rank or kept sample; of a sweep, for each point too."""
        tables = [_table(point) for point in self._points]
        if not self._swept[0]:
            return tables[0]
        keys = [tuple(swept.values()) for swept in self._swept]
        table = pd.concat(tables, keys=keys, names=list(self._swept[0]))
        return table.droplevel(-1) if tables[0].index.names == [None] else table

    def to_boost(self, point: int | None = None) -> bh.Histogram[Any]:
        """A histogram, with its flow bins. Of a sweep, say which point's."""
        if point is None and len(self._points) > 1:
            raise ValueError("this is a sweep; say which point's histogram, as in to_boost(0)")
        histogram = self._points[point or 0].histogram
        if histogram is None:
            raise TypeError(f"{self.name!r} is a {self.reducer}, not a histogram")
        return histogram.copy()

    def plot(self, ax: Axes | None = None, log: bool = False) -> Axes:
        """Draws it with matplotlib. `log` puts counts on a log scale."""
        # matplotlib is slow to import, so it waits until the first plot.
        from . import _plots

        return _plots.plot(self.name, self._points, self._swept, ax, log)

    def __getattr__(self, field: str) -> Any:
        if field.startswith("_") or field not in self._points[0].fields.variables:
            raise AttributeError(f"this output has no field {field!r}")
        values = self.to_xarray()[field]
        return values.item() if values.ndim == 0 else values

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *map(str, self._points[0].fields.variables)]

    def __repr__(self) -> str:
        warnings = "".join(f"\nwarning: {text}" for text in self.warnings)
        return f"{self.name}: {self.reducer}\n{self.to_pandas()}{warnings}"

    def _repr_html_(self) -> str:
        table = self.to_pandas().to_html(max_rows=20, max_cols=20)
        warnings = "".join(f"<p>warning: {html.escape(text)}</p>" for text in self.warnings)
        return f"<b>{html.escape(self.name)}</b>{table}{warnings}"
