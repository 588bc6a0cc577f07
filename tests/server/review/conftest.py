import pytest
from playwright.sync_api import expect

from wildtext.common.tables import open_table

expect.set_options(timeout=30_000)

DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files)
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


class Person:
    """What the tests do in a tab."""

    def __init__(self, page):
        self.page = page
        self.rows = page.locator(".row")
        self.summary = page.locator("#summary")

    def in_another_tab(self):
        other = Person(self.page.context.new_page())
        other.page.goto(self.page.url)
        expect(other.rows.first).to_be_visible()
        return other

    def paste(self, *lines):
        self.page.fill("#strings", "\n".join(lines))
        with self.page.expect_response("**/page/answers"):
            self.page.get_by_role("button", name="Match", exact=True).click()
        expect(self.rows.first).to_be_visible()

    def drop(self, files):
        with self.page.expect_response("**/page/strings"):
            self.page.evaluate(DROP, [[name, list(content)] for name, content in files.items()])

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def search(self, words, first_result):
        self.press("/")
        self.page.keyboard.type(words)
        expect(self.page.locator(".result.current")).to_contain_text(first_result)

    def wait_until_saved(self):
        expect(self.page.locator("body[data-unsaved]:not([data-unsaved='0'])")).to_have_count(0)

    def save(self, button):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=button).click()
        return started.value.path()

    def download(self, button):
        with open_table(self.save(button), header=True) as table:
            return [dict(zip(table.columns, row, strict=True)) for row in table]

    def corrections(self):
        return {row["text"].lstrip("'"): row["ids"] for row in self.download("Corrections")}


@pytest.fixture
def person(page):
    return Person(page)
