import os
import sys

import pytest
from board_page import BoardPage
from program import outside_program
from server import Server


@pytest.fixture(scope="package")
def browser():
    """Skips the test if scripts/test could not install Playwright, but fails it in CI."""
    chromium = outside_program("chromium")
    if "KEIMA_PLAYWRIGHT" not in os.environ:
        assert os.environ.get("CI") != "true", "Playwright is not installed"
        pytest.skip("Playwright is not installed: KEIMA_PLAYWRIGHT names its folder")
    sys.path.append(os.environ["KEIMA_PLAYWRIGHT"])
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def server():
    with Server("--threads=1", "--set=review.live_visits=300", "--set=review.visits=50") as started:
        yield started


@pytest.fixture
def visit(browser):
    """Opens a page, which must raise no error and ask for nothing from elsewhere."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(120_000)
    faults = []

    def open_page(server, view="play"):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda asked: server.url[:-1] in asked.url or faults.append(asked.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{server.url}#{view}")
        if view != "watch":
            page.wait_for_selector(f"#{view}-board .board")
        board = BoardPage(page)
        board.settle()
        return board

    yield open_page
    context.close()
    assert faults == []
