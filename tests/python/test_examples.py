"""Every example, through the schema, the usual libraries, the package and a browser."""

import json
import shutil
from pathlib import Path

import boost_histogram
import h5py
import jsonschema
import matplotlib.pyplot as plt
import numpy as np
import pytest
import tombola
import uhi.io.hdf5
import xarray
import yaml
from conftest import DEVICE, EXAMPLES, ROOT, command
from playwright.sync_api import sync_playwright

SCHEMA = json.loads((ROOT / "docs" / "experiment.schema.json").read_text())


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser):
    """Opens the report of out.h5, which must ask for nothing else and raise no complaint."""
    page, requests, complaints = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

    def opened(*options):
        command("report", "out.h5", *options)
        page.goto(Path("out.html").absolute().as_uri())
        assert (set(requests), complaints) == ({page.url}, [])
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        return page

    yield opened
    page.close()


def run(file, *options, **more):
    words = ["run", file, "-o", "out.h5", "--json", "--device", DEVICE, *options]
    return json.loads(command(*words, **more))


def check_libraries(printed, group, tree):
    assert group.attrs["samples"] == printed["samples"]
    for name, fields in printed["outputs"].items():
        if "counts" in fields:
            histogram = boost_histogram.Histogram(uhi.io.hdf5.read(group["outputs"][name]))
            assert histogram.values().tolist() == fields["counts"], name
        elif "value" in fields:
            value = tree["outputs"][name]["value"]
            np.testing.assert_array_equal(value, np.array(fields["value"], float))
            assert not any(dimension.startswith("phony") for dimension in value.dims)


def check_package(points):
    for name, output in tombola.open("out.h5").items():
        for field in {"value", "counts", "total", "overflow", "outside"} & set(
            points[0]["outputs"][name]
        ):
            expected = np.array([point["outputs"][name][field] for point in points], float)
            found = getattr(output, field)
            np.testing.assert_allclose(np.ravel(found), expected.ravel(), rtol=1e-14)
            assert not any(axis.startswith("phony") for axis in getattr(found, "dims", ()))
        assert len(output.to_pandas()) >= len(points)
        assert name in output._repr_html_()
        figure = output.plot().figure
        assert figure.axes[0].has_data()
        plt.close(figure)


@pytest.mark.parametrize("file", EXAMPLES, ids=lambda file: file.stem)
def test_an_example_opens_everywhere(file, show):
    experiment = yaml.safe_load(file.read_text())
    jsonschema.validate(experiment, SCHEMA)
    printed = run(file, "--set", "samples=2^14")
    with h5py.File("out.h5") as stored, xarray.open_datatree("out.h5", engine="h5netcdf") as tree:
        assert (stored.attrs["format"], stored.attrs["format_version"]) == ("tombola", 1)
        check_libraries(printed, stored, tree)
    check_package([printed])

    page = show()
    assert page.inner_text("h1") == experiment["title"]
    assert page.locator("pre").nth(1).text_content() == file.read_text()
    assert set(printed["outputs"]) <= set(page.locator("h2, td").all_inner_texts())
    tests = sum(formula.startswith("pvalue") for formula in experiment["outputs"].values())
    assert page.locator("text.mark").count() >= tests


def test_a_sweep_opens_everywhere(show):
    printed = run(EXAMPLES[-1], "--set", "samples=4096", "--sweep", "seed=1,2")
    with h5py.File("out.h5") as stored, xarray.open_datatree("out.h5", engine="h5netcdf") as tree:
        for k, point in enumerate(printed):
            check_libraries(point, stored["sweep"][str(k)], tree["sweep"][str(k)])
    check_package(printed)
    page = show()
    assert page.locator("section").first.locator("circle").count() == 2
    assert "--sweep seed=1,2" in page.inner_text("pre")


@pytest.mark.parametrize(
    "mistake",
    [{"sample": 1}, {"sampler": "haltn"}, {"inputs": {"x": "normall()"}}, {"outputs": {"m": {}}}],
)
def test_the_schema_refuses_a_mistake(mistake):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"inputs": {"x": "normal()"}, **mistake}, SCHEMA)


def test_bars_are_as_tall_as_their_counts_on_either_scale(show):
    dice = "sampler: all\ninputs:\n  k: integers(0, 110)\n"
    run("-", input=dice + "outputs:\n  h: histogram(k, edges=[0, 1, 11, 111])\n")

    def heights(page):
        bars = page.locator("rect.bar:visible").all()
        return np.array([bar.bounding_box()["height"] for bar in bars])

    page = show()
    np.testing.assert_allclose(heights(page) / heights(page)[2], [0.01, 0.1, 1], atol=0.002)
    page.check("input")
    assert np.diff(heights(page), 2) == pytest.approx(0, abs=0.1)
    assert np.diff(heights(show("--log")), 2) == pytest.approx(0, abs=0.1)


def test_the_null_distribution_is_that_of_the_statistic(show):
    run("-", input="inputs:\n  s: signs(4)\noutputs:\n  p: pvalue(sum(s))\n")
    with h5py.File("out.h5") as stored:
        counts = stored["history/p/null_counts"][0]
    np.testing.assert_allclose(
        counts[counts > 0] / counts.sum(), np.array([1, 4, 6, 4, 1]) / 16, atol=0.02
    )
    page = show()
    last, mark = (page.locator(part).last.bounding_box() for part in ("rect.bar", "path.mark"))
    assert last["x"] < mark["x"] + mark["width"] / 2 < last["x"] + last["width"]


def test_a_report_of_many_tests_shows_the_leading_ones(show):
    effects = "\n".join(
        ",".join(f"{(i + j) % 3 + 9 * (j == 97) * (i < 6)}" for j in range(100)) for i in range(12)
    )
    header = ",".join(f"gene{j}" for j in range(100))
    Path("x.csv").write_text(f"{header}\n{effects}\n{'NA,' * 99}NA\n")
    experiment = {
        "sampler": "all",
        "data": {"X": 'matrix("x.csv", missing=drop)'},
        "inputs": {"g": "shuffle((1..12) <= 6)"},
        "outputs": {"p": "pvalue(mean(X[g]) - mean(X[not g]), adjust=BH)"},
    }
    run("-", input=yaml.safe_dump(experiment))
    page = show()
    text = page.inner_text("body")
    assert "x.csv: n = 12 rows" in text
    assert "13 rows read, 1 dropped" in text
    assert "100 tests, adjusted by Benjamini and Hochberg" in text
    assert "Discoveries at 0.05: 0." in text
    assert tombola.open("out.h5")["p"].value.min() == pytest.approx(100 / 924)
    assert "gene97" in page.locator("figure").nth(0).text_content()
    assert "null distribution of statistic gene97" in page.locator("figure").nth(1).text_content()


def test_a_report_keeps_confidence_intervals_apart_from_monte_carlo_error(show):
    run(ROOT / "configs" / "cluster-bootstrap.yaml", "--set", "outputs.mean=mean(clinics[0])")
    headings = [row.inner_text() for row in show().locator("tr:has(th)").all()]
    assert "95% Monte Carlo interval" in headings[0]
    assert "confidence" not in headings[0]
    assert "95% confidence interval (BCa)\tMonte Carlo errors" in headings[1]


def test_users_text_stays_text(show):
    text = "</title></svg><img src=x onerror='alert(1)'>&amp;"
    Path("d.csv").write_text(f"name,v\n{text},1\nother,2\n")
    experiment = {
        "title": text,
        "data": {"M": 'matrix("d.csv")', "d": 'table("d.csv")', "label": "1"},
        "inputs": {"x": "normal()", "word": "choice(d.name)"},
        "outputs": {"m": "mean(x*sum(transpose(M)))", "best": "top(x, 9, show=[word])"},
    }
    run("-", "--sweep", f'label="{text}","b"', input=yaml.safe_dump(experiment))
    page = show()
    assert (page.title(), page.locator("img, script").count()) == (text, 0)
    assert text in page.locator("td").all_text_contents()


def test_a_million_bins_and_thousands_of_labels_make_a_small_page(show):
    Path("d.csv").write_text("name,v\n" + "".join(f"gene{k},{k}\n" for k in range(5000)))
    outputs = {
        "line": "histogram(x, bins=10^6)",
        "plane": "histogram(x, y, bins=[1000, 1000])",
        "labelled": "mean(x + v)",
        "rows": "histogram(x + v, bins=10, range=[0, 5000])",
    }
    data = {"v": 'sum(transpose(matrix("d.csv")))'}
    experiment = {"samples": 4096, "data": data, "inputs": {"x": "normal()", "y": "normal()"}}
    command("run", "-", "-o", "out.h5", input=yaml.safe_dump({**experiment, "outputs": outputs}))
    page = show()
    assert "4,800 more rows" in page.inner_text("body")
    assert page.locator("*").count() < 12_000
