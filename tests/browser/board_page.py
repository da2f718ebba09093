"""The page, driven as a person would: by its labels, and by clicks on the board."""

from sgfmill import common, sgf

POINT_ON_SCREEN = """(board, [x, y]) => {
  const point = new DOMPoint(x, y).matrixTransform(board.getScreenCTM());
  return [point.x, point.y];
}"""


class BoardPage:
    def __init__(self, page):
        self.page = page

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def new_game(self, **fields):
        self.press("New game")
        for name, value in fields.items():
            field = self.page.locator(f"#new-game-dialog [name={name}]")
            is_typed = name in ("komi", "minutes", "seconds", "periods", "top")
            (field.fill if is_typed else field.select_option)(str(value))
        with self.page.expect_response("**/api/position"):
            self.press("Start")
        self.settle()

    def settle(self):
        self.page.wait_for_selector("main:not([hidden]):not([aria-busy=true])")

    def where(self, vertex):
        board = self.page.locator("main:not([hidden]) .board-place .board")
        size = int(board.get_attribute("aria-label").split()[1])
        row, column = common.move_from_vertex(vertex, size)
        return board.evaluate(POINT_ON_SCREEN, [column, size - 1 - row])

    def click(self, vertices):
        for vertex in vertices.split():
            if vertex == "pass":
                self.press("Pass")
            else:
                self.page.mouse.click(*self.where(vertex))
            self.settle()

    def stones(self):
        """Such as {"B E5", "W C3"}."""
        self.settle()
        drawn = self.page.locator("main:not([hidden]) [data-stone]")
        return set(drawn.evaluate_all("all => all.map(stone => stone.dataset.stone)"))

    def text(self, element_id):
        return self.page.locator(f"#{element_id}").inner_text()

    def wait_for_text(self, element_id, text):
        self.page.locator(f"#{element_id}", has_text=text).wait_for()

    def open_file(self, contents):
        with self.page.expect_response("**/api/position"):
            with self.page.expect_file_chooser() as chooser:
                self.press("Open")
            chooser.value.set_files({"name": "game.sgf", "mimeType": "", "buffer": contents})
        self.settle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def save(self):
        with self.page.expect_download() as download:
            self.press("Save SGF")
        return sgf.Sgf_game.from_bytes(download.value.path().read_bytes())
