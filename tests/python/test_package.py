import gc
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tombola
from conftest import ROOT

DIE = {
    "sampler": "all",
    "data": {"k": 1},
    "inputs": {"d": "integers(1, 6)"},
    "outputs": {"m": "mean(k*d)", "h": "histogram(d, edges=[1, 2, 7])"},
}


def test_runs_a_dict():
    results = tombola.run(DIE, set={"k": np.float32(0.5)})
    assert (list(results), results.attrs["samples"]) == (["m", "h"], 6)
    assert results["m"].value == 1.75
    assert results["h"].to_boost().values().tolist() == [1, 5]
    assert results["h"].to_pandas()[["low", "high", "counts"]].values.tolist() == [
        [1, 2, 1],
        [2, 7, 5],
    ]
    assert "1.75" in repr(results) and "1.75" in results._repr_html_()
    path = results.path
    del results
    gc.collect()
    assert not path.exists()


def test_arrays_arrive_exactly():
    x = np.array([0.1, 1 / 3, 1e-300])
    data = {
        "x": x,
        "chosen": x > 0.2,
        "words": np.array(["é", "b", "é"]),
        "M": np.eye(2, dtype="i2"),
    }
    outputs = {
        "x": "max(x + 0*d)",
        "m": "max(sum(x[chosen]) + sum(words == 'é')*sum(sum(M)) + 0*d)",
    }
    results = tombola.run({**DIE, "outputs": outputs}, data=data)
    assert results["x"].value.values.tolist() == x.tolist()
    assert results["m"].value == 1 / 3 + 4


def test_a_data_frame_replaces_a_table():
    frame = pd.DataFrame(
        {"group": ["ctrl", "ctrl", "trt2", "trt2", "trt1"], "weight": [1, 2, 3, 4.5, 9]}
    )
    file = ROOT / "configs" / "two-sample.yaml"
    test = tombola.run(file, data={"d": frame}, set={"sampler": "all"})["heavier"]
    assert (test.observed, test.hits, test.used) == (2.25, 1, 6)


def test_a_data_frame_replaces_a_matrix_and_keeps_its_labels():
    frame = pd.DataFrame({"$a$ $": [1.0, 2.0], "=b,c": [True, False]}, index=["001", "NA"])
    experiment = {**DIE, "data": {"R": 'matrix("absent.csv")'}, "outputs": {"m": "mean(R*d)"}}
    output = tombola.run(experiment, data={"R": frame})["m"]
    assert output.value.sel(labels="NA", column_labels="$a$ $") == 7
    assert output.to_pandas().loc[("001", "=b,c"), "value"] == 3.5
    output.plot().figure.savefig("plot.png")


def test_a_sweep_adds_an_axis():
    output = tombola.run(DIE, sweep={"k": np.array([1, 2])})["m"]
    assert output.to_pandas()["value"].to_dict() == {1: 3.5, 2: 7}
    assert output.value.k.values.tolist() == [1, 2]


def test_errors_have_the_commands_message():
    Path("bad.yaml").write_text("inputs:\n  x: normal()\noutputs:\n  m: mean(z)\n")
    said = subprocess.run(["tombola", "run", "bad.yaml"], capture_output=True, text=True).stderr
    with pytest.raises(tombola.Error) as caught:
        tombola.run("bad.yaml")
    assert (str(caught.value), caught.value.status) == (said.rstrip(), 2)
    with pytest.raises(tombola.Error, match="not a tombola results file"):
        tombola.open("bad.yaml")
    with pytest.raises(tombola.Error, match="line 3|:3:"):
        tombola.run(
            {**DIE, "outputs": {"m": "mean(t.v*d)"}}, data={"t": pd.DataFrame({"v": [1, None, 2]})}
        )


def test_invalid_samples_raise_or_warn_and_keep_their_results():
    experiment = {**DIE, "outputs": {"m": "mean(sqrt(d - 2))"}}
    with pytest.raises(tombola.Error, match="1 of 6") as caught:
        tombola.run(experiment)
    assert caught.value.results["m"].used == 5
    with pytest.warns(UserWarning, match="1 of 6"):
        tombola.run(experiment, set={"invalid": "skip"})


def test_ctrl_c_keeps_what_was_done(capsys):
    def press_once_it_runs():
        while "cases" not in capsys.readouterr().err:
            time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press_once_it_runs, daemon=True).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        tombola.run(DIE, set={"d": "integers(1, 2^50)"})
    assert caught.value.results.attrs["stopped_by"] == "signal"
    assert caught.value.results["h"].used > 0


def test_opens_format_version_1():
    results = tombola.open(ROOT / "tests" / "fixtures" / "format-1.h5")
    assert results["variance"].value == pytest.approx(1, abs=0.01)
    assert list(results["best"].to_pandas()["word"]) == ["two", "=one", "=one"]


def test_a_shown_name_is_not_taken_for_a_field():
    names = ["total", "counts", "hedges", "first", "values", "interval"]
    model = {name: f"{k}*d" for k, name in enumerate(names)}
    outputs = {"best": f"top(d, 2, show=[{', '.join(names)}])"}
    best = tombola.run(DIE | {"model": model, "outputs": outputs})["best"]
    assert best.to_pandas()[names].to_numpy().tolist() == np.outer([6, 5], range(6)).tolist()
    assert list(best.plot().lines[0].get_xdata()) == [6, 5]


def test_swept_formulas_of_numbers_are_numbers():
    assert list(tombola.run(DIE, sweep={"k": ["2^3", ".5"]})["m"].value["k"]) == [8, 0.5]


def test_an_output_carries_its_warnings():
    experiment = {
        "inputs": {"u": "uniform()"},
        "outputs": {"wild": "mean(1/u)", "tame": "mean(u)", "shape": "histogram(u)"},
    }
    with pytest.warns(UserWarning, match="heavy tail"):
        results = tombola.run(experiment, samples=4096)
    assert "heavy tail" in results["wild"].warnings[0]
    assert "heavy tail" in repr(results["wild"])
    assert results["tame"].warnings == results["shape"].warnings == []
    assert len(results["wild"].to_pandas()) == 1


def test_a_rare_event_says_how_it_was_reached():
    experiment = {"samples": 2**18, "rare": "x > 5", "inputs": {"x": "normal()"}}
    results = tombola.run(experiment | {"outputs": {"p": "probability(x > 5)"}})
    assert results["p"].value == pytest.approx(2.866516e-7, rel=0.03)
    assert results.rare["method"] == "importance sampling"


def test_a_series_that_replaces_a_labelled_vector_keeps_its_labels():
    experiment = {
        "data": {"price": 'labelled([1000, 10], ["a", "b"])'},
        "inputs": {"x": "uniform()"},
        "outputs": {"most": 'max(price["a"] + 0*x)'},
    }
    prices = pd.Series([20, 2000], index=["b", "a"])
    assert tombola.run(experiment, data={"price": prices}, samples=8)["most"].value == 2000


def test_an_output_that_kept_no_sample_has_an_empty_plot():
    nothing = tombola.run(DIE | {"outputs": {"kept": "keep(d, 5, where=d > 6)"}})["kept"]
    assert list(nothing.plot().lines[0].get_ydata()) == []
