"""Draws docs/pictures/ from real runs. tools/docs/draw starts it."""

import io
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import tombola
from PIL import Image
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]


def save(name: str, png: bytes) -> None:
    """A small palette keeps the files small."""
    image = Image.open(io.BytesIO(png)).convert("RGB").quantize(64)
    image.save(ROOT / "docs" / "pictures" / f"{name}.png", optimize=True)


@contextmanager
def picture(name: str, xlabel: str, ylabel: str = "samples") -> Iterator[tuple[Any, Any]]:
    """Runs an example, and gives its results and the axes to draw them on."""
    figure, ax = plt.subplots(figsize=(5.6, 2.5), layout="constrained")
    yield tombola.run(ROOT / "configs" / f"{name}.yaml", device="cpu"), ax
    ax.set(title="", xlabel=xlabel, ylabel=ylabel)
    ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(frameon=False)
    png = io.BytesIO()
    figure.savefig(png, dpi=100)
    save(name, png.getvalue())


def gallery() -> None:
    with picture("borehole", "flow, m³ a year") as (results, ax):
        results["spread"].plot(ax)
    with picture("gillespie", "people who fell ill") as (results, ax):
        results["sizes"].plot(ax, log=True)
    with picture("insurance", "total of a year's claims") as (results, ax):
        results["spread"].plot(ax)
        ax.axvline(results["capital"].value, color="C1", label="99.5% quantile")
    with picture("two-sample", "difference in mean weight") as (results, ax):
        results["chance"].plot(ax)
        ax.axvline(results["heavier"].observed, color="C1", label="observed")
    with picture("ishigami", "input", "Sobol index") as (results, ax):
        indices, places = results["indices"], np.arange(3)
        ax.bar(places - 0.2, indices.first, 0.4, label="first order")
        ax.bar(places + 0.2, indices.total, 0.4, label="total")
        ax.set_xticks(places, ["x1", "x2", "x3"])
    with picture("newsvendor", "quantity ordered", "expected profit") as (results, ax):
        profit = results["expected"].value
        ax.plot(profit[profit.dims[0]].astype(float), profit, "o-")
    with picture("epidemic", "week", "share who are ill") as (results, ax):
        low, median, high = results["band"].value.values.T
        ax.fill_between(range(len(median)), low, high, alpha=0.25, label="5% to 95%")
        ax.plot(median, label="median")
        ax.set_xticks(range(0, len(median), 5))


def report() -> None:
    """The top of the report that the tutorial makes."""
    tutorial = (ROOT / "docs" / "tutorial.md").read_text()
    parts = re.findall(r"(?:# life.yaml|life.yaml <<END)\n(.*?)(?:```|END)", tutorial, re.DOTALL)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        experiment, html = Path(folder, "life.yaml"), Path(folder, "life.html")
        experiment.write_text("".join(parts))
        tombola.run(experiment, sweep={"corrosion": [0.002, 0.001, 0]}, device="cpu").report(html)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 900, "height": 690})
        page.goto(html.as_uri())
        save("report", page.screenshot())


if __name__ == "__main__":
    gallery()
    report()
