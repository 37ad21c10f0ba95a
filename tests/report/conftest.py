import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=["--disable-background-networking"])
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """An offline page of 1280 by 800 pixels, on which no script may fail and no text may run."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 800})
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    assert (errors, page.evaluate("window.ran")) == ([], None)
    context.close()
