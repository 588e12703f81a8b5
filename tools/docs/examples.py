"""A MkDocs hook that gives each file of configs/ a page of the site.

The docs link to ../configs/NAME.yaml, which works in a checkout but lies outside the site.
"""

import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File

CONFIGS = Path(__file__).resolve().parents[2] / "configs"


def on_files(files: Any, config: Any) -> None:
    for path in sorted([*CONFIGS.rglob("*.yaml"), *CONFIGS.rglob("*.c")]):
        name = path.relative_to(CONFIGS.parent)
        gallery = "../" * len(name.parent.parts) + "gallery.md"
        page = (
            f"# {path.name}\n\nThis is `{name}`. The [gallery]({gallery}) has its result.\n\n"
            f"```{path.suffix[1:]}\n{path.read_text()}```\n"
        )
        files.append(File.generated(config, f"{name}.md", content=page))


def on_page_markdown(markdown: str, **_: Any) -> str:
    return re.sub(r"\]\(\.\./(configs/[\w/-]+\.(?:yaml|c))\)", r"](\1.md)", markdown)
