"""Checks NAME.h5 against NAME.json, which the same run printed, through the usual libraries."""

import json
import sys
from pathlib import Path

import boost_histogram
import h5py
import numpy as np
import uhi.io.hdf5
import xarray


def check_run(run, group, tree):
    assert group.attrs["samples"] == run["samples"]
    for name, fields in run["outputs"].items():
        stored = group["outputs"][name]
        if "counts" in fields:
            histogram = boost_histogram.Histogram(uhi.io.hdf5.read(stored))
            assert histogram.values().tolist() == fields["counts"], name
        elif "value" in fields:
            value = tree["outputs"][name]["value"]
            np.testing.assert_array_equal(value, np.array(fields["value"], float))
            assert not any(dimension.startswith("phony") for dimension in value.dims)


for stem in sys.argv[1:]:
    runs = json.loads(Path(f"{stem}.json").read_text())
    with h5py.File(f"{stem}.h5") as file:
        tree = xarray.open_datatree(f"{stem}.h5", engine="h5netcdf")
        assert (file.attrs["format"], file.attrs["format_version"]) == ("tombola", 1)
        if isinstance(runs, dict):
            check_run(runs, file, tree)
        else:
            for k, run in enumerate(runs):
                check_run(run, file["sweep"][str(k)], tree["sweep"][str(k)])
