import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="session")
def browser():
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert program, "These tests need chromium on the PATH, or its path in CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser):
    """A page that cannot leave this machine. Script errors and outside requests collect in `problems`."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    page = context.new_page()
    page.problems = []

    def refuse(route):
        page.problems.append(f"outside request: {route.request.url}")
        route.abort()

    context.route(
        lambda url: not url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")), refuse
    )
    page.on("pageerror", lambda error: page.problems.append(f"script error: {error}"))
    yield page
    context.close()
