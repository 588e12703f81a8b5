"""The check that dependencies run one way, tried on small trees."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[2] / ".ci/layers.py"
CLEAN = {
    "core/support/text.hpp": '#include <string>\n#include "tombola/scalar.hpp"',
    "core/kernel/lanes.hpp": "",
    "core/ir/graph.hpp": '#include "core/support/text.hpp"',
    "include/tombola/scalar.hpp": "",
    "include/tombola/plugin.hpp": '#include "core/kernel/lanes.hpp"',
    "tools/cli/commands.hpp": "",
    "tools/python/tombola/__init__.py": "from ._high import High",
    "tools/python/tombola/_high.py": "import os\nfrom ._low import Low",
    "tools/python/tombola/_low.py": "",
}


def check(tree, files):
    for name, text in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text)
    return subprocess.run([sys.executable, CHECK, tree], capture_output=True, text=True)


def test_a_folder_may_include_what_lies_below_it(tmp_path):
    done = check(tmp_path, CLEAN)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "core/support/a.cpp",
            '#include "core/ir/graph.hpp"',
            "a.cpp:1: support may not include ir",
        ),
        ("core/support/a.cpp", '#include "../ir/graph.hpp"', "support may not include ir"),
        ("core/support/a.cpp", "#include <tombola/plugin.hpp>", "support may not include kernel"),
        ("core/app/a.cpp", '#include "tools/cli/commands.hpp"', "app may not include tools"),
        ("core/new/a.cpp", "", "core/new is not in the table"),
        ("tools/python/tombola/_low.py", "def f():\n from . import _high", "cycle"),
        ("tools/python/tombola/_low.py", "if TYPE_CHECKING:\n from ._high import High", "cycle"),
        ("tools/python/tombola/_low.py", "import tombola", "cycle"),
    ],
)
def test_a_dependency_that_points_up_is_named(tmp_path, name, text, message):
    done = check(tmp_path, CLEAN | {name: text})
    assert done.returncode == 1
    assert message in done.stderr
