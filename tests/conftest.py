import shutil

import pytest


@pytest.fixture(scope="session")
def chromium():
    """A headless Chromium, as a Playwright `Browser`."""
    from playwright.sync_api import sync_playwright

    executable = shutil.which("chromium")
    if executable is None:
        pytest.fail("The browser tests need `chromium` on PATH.", pytrace=False)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """A new tab with cookies and storage of its own."""
    with chromium.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(60_000)
        yield context.new_page()
