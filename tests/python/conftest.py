"""These tests run the `tombola` on the PATH, and import the package from the source tree."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = [*sorted((ROOT / "configs").glob("*.yaml")), ROOT / "tests" / "every-output.yaml"]
DEVICE = os.environ.get("TOMBOLA_TEST_DEVICE", "cpu")
os.environ["MPLBACKEND"] = "agg"


def command(*words, **options):
    done = subprocess.run(["tombola", *map(str, words)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
