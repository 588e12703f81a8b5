"""Draws an output with matplotlib."""

import math
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from ._point import Form, Point

MOST_SERIES = 8
MOST_LABELS = 40


def _names(values: xr.DataArray) -> list[str]:
    """Names each item, in row-major order."""
    axes = [values[axis].values for axis in values.dims]
    return [
        ", ".join(str(axis[k]) for axis, k in zip(axes, place, strict=True))
        for place in np.ndindex(values.shape)
    ]


def _estimates(point: Point) -> tuple[xr.DataArray, Any, Any]:
    """The values, and the ends of their intervals."""
    fields = point.fields
    if point.form is Form.INDICES:
        total, reach = fields["total"], 2 * fields["total_std_error"]
        return total, (total - reach).values.ravel(), (total + reach).values.ravel()
    values = fields["value"]
    if point.form is not Form.ESTIMATES:
        return values, values.values.ravel(), values.values.ravel()
    return values, *fields["interval"].values.reshape(-1, 2).T


def _histogram(ax: Axes, fields: xr.Dataset, log: bool, label: str) -> None:
    counts = fields["counts"]
    if "x_edges" in fields:
        plane = counts.values.reshape(-1, *counts.shape[-2:]).sum(0).T
        mesh = ax.pcolormesh(
            fields["x_edges"], fields["y_edges"], plane, norm="log" if log else None
        )
        ax.figure.colorbar(mesh, ax=ax)
        return
    rows = counts.values.reshape(-1, counts.shape[-1])
    for row, item in list(zip(rows, _names(counts[..., 0]), strict=True))[:MOST_SERIES]:
        name = f"{label} {item}".strip()
        ax.stairs(row, fields["edges"].values, fill=not name, label=name)
    ax.set(yscale="log" if log else "linear", ylabel="count")


def _items(ax: Axes, point: Point) -> None:
    fields = point.fields
    values, low, high = _estimates(point)
    places = np.arange(values.size)
    if values.size > MOST_LABELS:
        # A few columns, or a few values of p, are a curve each.
        names = _names(values[0]) if values.ndim == 2 and values.shape[1] <= MOST_SERIES else [""]
        for k, name in enumerate(names):
            y, bottom, top = (part[k :: len(names)] for part in (values.values.ravel(), low, high))
            line = ax.plot(y, label=name)[0]
            ax.fill_between(places[: len(y)], bottom, top, alpha=0.3, color=line.get_color())
        return
    ax.hlines(places, low, high)
    are_indices = point.form is Form.INDICES
    ax.plot(values.values.ravel(), places, "o", label="total" if are_indices else "")
    if are_indices:
        ax.errorbar(
            fields["first"],
            places + 0.2,
            xerr=2 * fields["first_std_error"],
            fmt="s",
            label="first order",
        )
    ax.set_yticks(places, _names(values))
    ax.set_ylim(values.size - 0.5, -0.5)


def _sweep(ax: Axes, points: list[Point], swept: list[dict[str, Any]]) -> None:
    *others, last = swept[0]
    curves: dict[str, list[tuple[Any, float, float, float]]] = {}
    for point, settings in zip(points, swept, strict=True):
        values, low, high = _estimates(point)
        for k, item in enumerate(_names(values)[:MOST_SERIES]):
            name = " ".join([*(f"{other}={settings[other]}" for other in others), item]).strip()
            curves.setdefault(name, []).append(
                (settings[last], values.values.flat[k], low[k], high[k])
            )
    for name, rows in curves.items():
        is_text = any(isinstance(row[0], str) for row in rows)
        x, y, low, high = zip(*(rows if is_text else sorted(rows)), strict=True)
        x = tuple(map(str, x)) if is_text else x
        ax.fill_between(
            x, low, high, alpha=0.3, color=ax.plot(x, y, "o-", label=name)[0].get_color()
        )
    ax.set_xlabel(last)


def _draw(ax: Axes, points: list[Point], swept: list[dict[str, Any]], log: bool) -> None:
    form, fields, history = points[0].form, points[0].fields, points[0].history
    if form is Form.HISTOGRAM:
        for point, settings in list(zip(points, swept, strict=True))[
            : 1 if "x_edges" in fields else MOST_SERIES
        ]:
            _histogram(
                ax, point.fields, log, " ".join(f"{name}={x}" for name, x in settings.items())
            )
    elif form is Form.RECORDS:
        kept = fields["values"].values
        ax.plot(kept.reshape(len(kept), math.prod(kept.shape[1:]))[:, :MOST_SERIES], ".")
    elif swept[0]:
        _sweep(ax, points, swept)
    elif "null_counts" in history and history.sizes["statistic"] == 1:
        label = "bootstrap" if "limit" in fields.dims else "null"
        ax.stairs(history["null_counts"][0], history["null_edges"][0], fill=True, label=label)
        ax.axvline(float(history["null_observed"][0]), color="C1", label="observed")
        ax.set_yscale("log" if log else "linear")
    else:
        _items(ax, points[0])


def plot(
    name: str, points: list[Point], swept: list[dict[str, Any]], ax: Axes | None, log: bool
) -> Axes:
    if ax is None:
        ax = plt.subplots(layout="constrained")[1]
    # A label with two $ in it is still text.
    with matplotlib.rc_context({"text.parse_math": False}):
        _draw(ax, points, swept, log)
        ax.set_title(name)
        if ax.get_legend_handles_labels()[0]:
            ax.legend()
    return ax
