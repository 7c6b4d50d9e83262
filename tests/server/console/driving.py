"""Short ways to serve a registry to a browser, and to find and disturb things on its page."""

import asyncio
import threading
from contextlib import asynccontextmanager, contextmanager

import uvicorn

from ontology_tools.server import create_app, running
from tests.server.support import PATIENCE

PHONE = {"width": 375, "height": 740}
LAPTOP = {"width": 1280, "height": 800}


@contextmanager
def served(registry, **options):
    """The console's address. The server is on a thread, so that the test can reach into its registry."""
    app, listener = create_app(registry, **options), running.listen("127.0.0.1", 0)
    server = uvicorn.Server(uvicorn.Config(app, ws="none", log_config=None, timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join(PATIENCE)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def field(page, name):
    return page.get_by_label(name, exact=True)


def cells(page):
    return page.get_by_role("region", name="Result").get_by_role("cell")


def title(page):
    return page.get_by_role("heading", level=1)


async def fits_the_screen(page):
    return await page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")


@asynccontextmanager
async def answer_held(page, action, then="deliver"):
    """The next request of this action reaches the server. When the block ends, its answer is delivered or "lost"."""
    reached, released = asyncio.Event(), asyncio.Event()

    async def hold(route):
        response = await route.fetch()
        reached.set()
        await released.wait()
        await (route.abort() if then == "lost" else route.fulfill(response=response))

    await page.route(f"**/api/{action}", hold, times=1)
    yield lambda: asyncio.wait_for(reached.wait(), PATIENCE)
    released.set()
