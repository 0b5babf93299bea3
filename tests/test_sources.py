"""The notebooks are the source: generated files match them, and they carry no outputs."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from readme import ROOT, readme

NOTEBOOKS = [
    path for path in sorted((ROOT / "nbs").rglob("*.ipynb")) if ".ipynb_checkpoints" not in path.parts
]


def modules(root):
    return {
        str(path.relative_to(root)): path.read_bytes() for path in (root / "pcr_notes").rglob("*.py")
    }


def test_modules_match_the_notebooks(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    (tmp_path / "pcr_notes").mkdir()
    for name in ("pyproject.toml", "pcr_notes/__init__.py", "pcr_notes/__main__.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    subprocess.run([Path(sys.executable).with_name("nbdev-export")], cwd=tmp_path, check=True)
    exported, committed = modules(tmp_path), modules(ROOT)
    assert [name for name in exported | committed if exported.get(name) != committed.get(name)] == []


def test_readme_matches_the_first_page():
    assert (ROOT / "README.md").read_text(encoding="utf-8") == readme()


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_is_clean_and_in_the_book(path):
    notebook = json.loads(path.read_text(encoding="utf-8"))
    assert "widgets" not in notebook["metadata"]
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook["cells"])
    assert path.relative_to(ROOT / "nbs").as_posix() in (ROOT / "nbs/_quarto.yml").read_text()


@pytest.mark.parametrize(
    ("layer", "allowed"),
    [("core", []), ("crossval", ["core"]), ("regression", ["core", "crossval"]), ("risk", ["core"])],
)
def test_imports_run_one_way(layer, allowed):
    lines = [
        line.strip()
        for path in (ROOT / "pcr_notes" / layer).glob("*.py")
        for line in path.open(encoding="utf-8")
    ]
    assert {line.split(".")[2] for line in lines if line.startswith("from ..")} <= set(allowed)
