"""Times a click on the board until its position is drawn, with the engine idle and thinking.

It needs Debian's Chromium, and Playwright's folder in KEIMA_PLAYWRIGHT.
"""

import os
import statistics
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS / "cli"), str(TESTS / "browser"), os.environ["KEIMA_PLAYWRIGHT"]]
from board_page import BoardPage  # noqa: E402
from playwright.sync_api import sync_playwright  # noqa: E402
from program import outside_program  # noqa: E402
from server import Server  # noqa: E402

POINTS = [f"{column}{row}" for row in range(2, 19, 2) for column in "BDFHKMOQS"]
# From the event's own time, which includes its wait, to just after the frame that shows the move.
STOPWATCH = """() => {
  window.delays = [];
  let clicked;
  document.addEventListener("click", event => { clicked = event.timeStamp; }, true);
  new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => {
    if (clicked) delays.push(performance.now() - clicked);
    clicked = null;
  }))).observe(document.getElementById("review-status"), { childList: true });
}"""


def delays(browser, server, is_thinking):
    page = browser.new_context().new_page()
    page.goto(server.url + "#review")
    board = BoardPage(page)
    for name in ("Candidates", "Graph"):
        page.get_by_label(name).set_checked(is_thinking)
    board.settle()
    page.evaluate(STOPWATCH)
    for point in POINTS:
        page.wait_for_timeout(300)
        assert (server.ask("server")["searches"] > 0) == is_thinking
        board.click(point)
    found = page.evaluate("delays")
    page.close()
    return found


def main():
    with Server("--size=19") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=outside_program("chromium"))
        for name in ("idle", "thinking"):
            found = delays(browser, server, name == "thinking")
            median, most = statistics.median(found), max(found)
            print(f"{name}: median {median:.0f} ms, most {most:.0f} ms, of {len(found)} clicks")


if __name__ == "__main__":
    main()
