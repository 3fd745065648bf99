"""A browser for tests, which resolves no host but loopback."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def launch_chromium():
    path = shutil.which("chromium")
    if path is None:
        pytest.fail("there is no chromium on PATH")
    with sync_playwright() as playwright:
        resolver_rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=path, args=[resolver_rules])


class ChromiumDriver:
    """One tab, with the methods of FirefoxDriver."""

    def __init__(self, browser):
        self.page, self.errors = browser.new_page(), []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on(
            "request", lambda sent: sent.url.startswith(("file:", "data:")) or self.errors.append(sent.url)
        )

    def navigate(self, url):
        self.page.goto(url)

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def evaluate(self, expression):
        return self.page.evaluate(f"async () => await ({expression}) ?? null")

    def move_pointer(self, x, y):
        self.page.mouse.move(x, y)

    def click_pointer(self):
        self.page.mouse.down()
        self.page.mouse.up()

    def press_key(self, key):
        self.page.keyboard.press(key)

    def print_pdf(self):
        return self.page.pdf(format="A4", margin=dict.fromkeys(("top", "right", "bottom", "left"), "1cm"))
