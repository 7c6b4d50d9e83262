import os
import shutil
from contextlib import asynccontextmanager

import pytest

from tests.server.support import PATIENCE

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
async def browser():
    programs = filter(None, (os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"))
    if not (program := next(filter(None, map(shutil.which, programs)), None)):
        problem = "The console's tests need Chromium, on PATH or named by CHROMIUM"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(problem)
    from playwright.async_api import async_playwright, expect

    expect.set_options(timeout=PATIENCE * 1000)
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture
async def page(browser):
    async with _watched_page(browser) as page:
        yield page


@pytest.fixture
async def other_page(browser):
    async with _watched_page(browser) as page:
        yield page


@asynccontextmanager
async def _watched_page(browser):
    """Fails its test if a script throws, or if the page breaks its own Content-Security-Policy."""
    page = await browser.new_page()
    page.set_default_timeout(PATIENCE * 1000)
    problems = []
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("console", lambda said: "Content Security Policy" in said.text and problems.append(said.text))
    yield page
    await page.context.close()
    assert problems == []
