"""Write README.md from the book's first page. The page's explorable becomes a picture."""

import re
from pathlib import Path

import nbformat

ROOT = Path(__file__).parent.parent
PICTURE = "![Risk against the share of components kept: it falls, spikes at p = n, and falls lower still.](nbs/double_descent.png)"  # noqa: E501


def readme() -> str:
    parts = ["<!-- Generated from nbs/index.ipynb by `make export`. -->"]
    for cell in nbformat.read(ROOT / "nbs/index.ipynb", as_version=4).cells:
        if cell.cell_type == "markdown":
            parts.append(re.sub(r"\]\((\S+\.ipynb)\)", r"](nbs/\1)", cell.source))
        else:
            parts.append(PICTURE if "explore_" in cell.source else f"```python\n{cell.source}\n```")
    return "\n\n".join([*parts, "To work on the project, see [CONTRIBUTING.md](CONTRIBUTING.md).\n"])


if __name__ == "__main__":
    (ROOT / "README.md").write_text(readme(), encoding="utf-8")
