"""Runs each example in the README and the docs.

A block after `<!-- in FILE -->` is instead part of that file, which other tests build or run.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT, command

BLOCK = re.compile(
    r"(?:<!-- (?:in (\S+)|([^\n]+)) -->\n)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE
)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The commands that set up are those that ran this test.
SET_UP = ("tools/run ", "tools/test ")


def without_timing(text):
    return re.sub(r"[\d.]+(e-\d+)? s on \S+", "", text)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```" in page.read_text()], ids=lambda page: page.stem
)
def test_the_examples_of_a_page_work(page):
    for folder in ("configs", "experiments"):
        shutil.copytree(ROOT / folder, folder)
    shutil.copytree(ROOT / "configs" / "data", "data")
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "tools" / "python")}
    environment.update(
        OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMPI_MCA_btl="self,vader"
    )
    python, printed = "", ""
    for file, shown_by, language, text in BLOCK.findall(page.read_text()):
        if file:
            assert all(line.strip() in (ROOT / file).read_text() for line in text.splitlines()), (
                text
            )
        elif shown_by:
            assert subprocess.check_output(shown_by, shell=True, text=True) == text
        elif language == "yaml":
            Path("example.yaml").write_text(text)
            printed = command("run", "example.yaml", "--device", "cpu")
        elif language == "text":
            assert without_timing(text) in without_timing(printed)
        elif language == "python":
            python += text
        elif language == "sh" and text.startswith(SET_UP):
            assert all(line.startswith(SET_UP) for line in text.splitlines())
        elif language == "sh":
            # As Slurm would run a job array, and else once.
            array = re.search(r"--array=0-(\d+)", text)
            for task in range(int(array[1]) + 1 if array else 1):
                own = {**environment, "SLURM_ARRAY_TASK_ID": str(task)}
                subprocess.run(["bash", "-ec", text], check=True, env=own)
        else:
            pytest.fail(f"nothing runs this block:\n{text}")
    if python:
        subprocess.run([sys.executable, "-W", "error", "-c", python], check=True, env=environment)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_links_of_a_page_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / link).exists(), link
