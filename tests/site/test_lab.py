"""The M and κ sliders in a live JupyterLab."""

import os
import secrets
import socket
import subprocess
import sys
import time

import nbformat
import numpy as np
import pytest

import pcr_notes

CELLS = {
    "M": "meat = load_tecator(distinct=True); explore_components(meat.X, meat.fat)",
    "kappa": "explore_theorem()",
}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    for name, source in CELLS.items():
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(f"from pcr_notes import *\n{source}")]
        )
        notebook.metadata.kernelspec = {
            "name": "python3",
            "display_name": "Python 3",
            "language": "python",
        }
        nbformat.write(notebook, folder / f"{name}.ipynb")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        "--expose-app-in-browser",
    ]
    offline = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    offline.append("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
    settings = os.environ | {"JUPYTER_TOKEN": token, "JUPYTER_CONFIG_DIR": str(folder / "config")}
    command = [sys.executable, "-m", "jupyterlab", *options, *offline]
    with subprocess.Popen(command, cwd=folder, env=settings, stderr=subprocess.DEVNULL) as server:
        for _ in range(300):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield (
            lambda name: f"http://127.0.0.1:{port}/doc/workspaces/{name}/tree/{name}.ipynb?token={token}"
        )
        server.terminate()


@pytest.mark.parametrize("name", CELLS)
def test_slider_follows_the_keys(name, lab, page):
    meat = pcr_notes.load_tecator(distinct=True)
    explorable = (
        pcr_notes.explore_components(meat.X, meat.fat) if name == "M" else pcr_notes.explore_theorem()
    )
    places = [slider.place(slider.start) for slider in explorable.sliders]
    wanted = [explorable.frame([places[0] + step, *places[1:]]).readout for step in range(1, 11)]

    page.set_default_timeout(120_000)
    page.goto(lab(name))
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")
    handle, milliseconds = page.locator(".noUi-handle").first, []
    handle.focus()
    for readout in wanted:
        before, start = page.inner_html(".pcr-panels"), time.perf_counter()
        page.keyboard.press("ArrowRight")
        page.wait_for_function(
            "text => document.querySelector('.pcr-readout').textContent == text", arg=readout
        )
        milliseconds.append(1000 * (time.perf_counter() - start))
        assert page.inner_html(".pcr-panels") != before
    print(f"\n{name} in JupyterLab: median {np.median(milliseconds):.0f} ms from key to picture")
