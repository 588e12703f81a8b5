"""A call from Python under mpirun is a run of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import DEVICE, ROOT

SCRIPT = f"""
import os, pathlib, tombola
rank = int(os.environ["OMPI_COMM_WORLD_RANK"])
experiment = {{"inputs": {{"x": "uniform()"}}, "outputs": {{"most": "max(k + 0*x)"}}}}
# The ranks make different numbers of calls, so any wait for each other would hang.
for _ in range(rank + 1):
    results = tombola.run(experiment, data={{"k": rank + 5}}, samples=100, device="{DEVICE}")
pathlib.Path(f"rank{{rank}}").write_text(str(float(results["most"].value)))
"""


@pytest.mark.skipif(shutil.which("ompi_info") is None, reason="there is no Open MPI")
def test_each_rank_gets_the_results_of_its_own_call():
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader"]
    subprocess.run(
        [*launcher, "-n", "2", sys.executable, "-c", SCRIPT],
        env={**os.environ, "PYTHONPATH": str(ROOT / "tools" / "python")},
        check=True,
        timeout=300,
    )
    assert [Path(f"rank{rank}").read_text() for rank in range(2)] == ["5.0", "6.0"]
