import os
import shutil

import pytest

from harness.office import Office, command

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_LEAN = (
    "--disable-gpu",
    "--in-process-gpu",
    "--disable-software-rasterizer",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,RenderDocument,"
    "PaintHolding,HttpsUpgrades",
)
"""Half of what a fresh profile costs goes on an address bar and a spare process that no test uses."""


@pytest.fixture(scope="package")
def browser():
    """Not for the session, since Playwright holds the thread's event loop for as long as it runs."""
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if path is None:
        required = (os.environ.get("CI"), os.environ.get("SAVEFOLD_REQUIRE_BROWSER")) == ("true", "1")
        (pytest.fail if required else pytest.skip)("browser tests need Chromium, and none is on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_LEAN)


@pytest.fixture
def visit(browser):
    """Opens an address or a file in a fresh profile. Any error in a page fails the test."""
    contexts, faults = [], []

    def visit(where, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(where if isinstance(where, str) else where.as_uri())
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """The examples and a bundle with a question, with proposals in many states. Tests only read it."""
    office = Office(tmp_path_factory.mktemp("examples"))
    command("init", "--examples", "--root", office.root)
    office.project("two-quotes")
    office.write("bundles/two-quotes/quote.csv", "description,amount\nGravel,600000\nStone,900000\n")
    office.run()
    first, fourth, *_, second, third = office.proposals("fv42-road")
    office.drop(first, saving=1000)
    office.drop(second, "rejected", reason="too_late", rationale="The contract is signed.")
    office.drop(third, "deferred", until="2999-01-01")
    office.drop(fourth, saving=1e12)
    office.drop(office.proposal("Stop Virtual town hall", "portal-programme"), rationale="")
    office.run()
    office.judge(first, "realised", saving=900)
    return office
