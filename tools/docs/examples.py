"""A MkDocs hook that gives each file of configs/ a page of the site.

The docs link to ../configs/NAME.yaml, which works in a checkout but lies outside the site.
"""

import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File

CONFIGS = Path(__file__).resolve().parents[2] / "configs"


def on_files(files: Any, config: Any) -> None:
    for path in sorted(CONFIGS.glob("*.yaml")):
        page = (
            f"# {path.name}\n\nRun this example with `tombola run configs/{path.name}`. "
            f"The [gallery](../gallery.md) has its result.\n\n```yaml\n{path.read_text()}```\n"
        )
        files.append(File.generated(config, f"configs/{path.stem}.md", content=page))


def on_page_markdown(markdown: str, **_: Any) -> str:
    return re.sub(r"\]\(\.\./(configs/[\w-]+)\.yaml\)", r"](\1.md)", markdown)
