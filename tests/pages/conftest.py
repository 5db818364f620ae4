import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 90_000


@pytest.fixture(scope="module")
def browser():
    """Only for a module: while Playwright runs, its event loop keeps async tests from starting."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if a script throws, or breaks the content security policy."""
    contexts, faults = [], []

    def open_page(url, **options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
