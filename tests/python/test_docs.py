"""Runs each example in the README and the docs, and checks the results that they show.

The blocks of a page run in order, in one folder:

- A `yaml` block is an experiment. It is saved as example.yaml, or under the name in a first line
  such as `# cable.yaml`, and run.
- An `sh` block is run by bash. A page's `python` blocks run last, as one script.
- A `text` block is part of what the block before it printed. A line `...` stands for any lines.

A comment on the line above a block changes that:

- `<!-- exits 3 -->`: it must end with that exit status.
- `<!-- in FILE -->`: it is part of that file, which other tests build or run.
- `<!-- COMMAND -->`: it is all that the command prints.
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
    r"(?:<!-- (?:in (\S+)|exits (\d+)|([^\n]+)) -->\n)?^```(\w*)\n(.*?)^```",
    re.DOTALL | re.MULTILINE,
)
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
CONFIGS = sorted((ROOT / "configs").glob("*.yaml"))
# The commands that set up are those that ran this test.
SET_UP = ("tools/run ", "tools/test ")
ENVIRONMENT = {
    **os.environ,
    "PYTHONPATH": str(ROOT / "tools" / "python"),
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
}


def without_timing(text):
    return re.sub(r"[\d.]+(e-\d+)? s on \S+", "", text)


def assert_shown(text, printed):
    for part in text.split("...\n"):
        assert without_timing(part) in without_timing(printed), f"{part}is not in\n{printed}"


def printed_by(words, status=0, **variables):
    done = subprocess.run(words, capture_output=True, text=True, env=ENVIRONMENT | variables)
    assert done.returncode == status, done.stderr
    return done.stderr + done.stdout


def run_yaml(text, status):
    named = re.match(r"# (\S+\.yaml)\n", text)
    file = named[1] if named else "example.yaml"
    Path(file).write_text(text)
    return printed_by(["tombola", "run", file, "--device", "cpu"], status)


def run_shell(text, status):
    """Runs a script once, or once for each task of a Slurm job array."""
    array = re.search(r"--array=0-(\d+)", text)
    tasks = range(int(array[1]) + 1 if array else 1)
    return "".join(
        printed_by(["bash", "-ec", text], status, SLURM_ARRAY_TASK_ID=str(task)) for task in tasks
    )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```" in page.read_text()], ids=lambda page: page.stem
)
def test_the_examples_of_a_page_work(page):
    for folder in ("configs", "experiments"):
        shutil.copytree(ROOT / folder, folder)
    shutil.copytree(ROOT / "configs" / "data", "data")
    python, shown_for_python, printed, previous = "", [], "", ""
    for file, status, shown_by, language, text in BLOCK.findall(page.read_text()):
        if file:
            assert all(line.strip() in (ROOT / file).read_text() for line in text.splitlines()), (
                text
            )
        elif shown_by:
            assert subprocess.check_output(shown_by, shell=True, text=True) == text
        elif language == "yaml":
            printed = run_yaml(text, int(status or 0))
        elif language == "text" and previous == "python":
            shown_for_python.append(text)
        elif language == "text":
            assert_shown(text, printed)
        elif language == "python":
            python += text
        elif language == "sh" and text.startswith(SET_UP):
            assert all(line.startswith(SET_UP) for line in text.splitlines())
        elif language == "sh":
            printed = run_shell(text, int(status or 0))
        else:
            pytest.fail(f"nothing runs this block:\n{text}")
        previous = language
    if python:
        printed = printed_by([sys.executable, "-W", "error", "-c", python])
        for text in shown_for_python:
            assert_shown(text, printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_links_of_a_page_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / link).exists(), link


@pytest.mark.parametrize("file", CONFIGS, ids=lambda file: file.stem)
def test_the_gallery_has_each_example_with_its_result(file):
    entries = (ROOT / "docs" / "gallery.md").read_text().split("\n### ")[1:]
    entry = next((entry for entry in entries if f"/configs/{file.name})" in entry), None)
    assert entry, f"docs/gallery.md has no entry for {file.name}"
    # Results are in bold, as the command prints them.
    results = re.findall(r"\*\*(.+?)\*\*", entry)
    assert results
    printed = command("run", file, "--device", "cpu")
    for result in results:
        assert result in printed
