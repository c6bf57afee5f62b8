"""A real browser, and a stand-in for the desktop that would open one."""

import shutil
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.async_api import async_playwright

# Like many browsers, it chatters on standard output.
_RECORDER = """\
import os, sys
print("Opening in existing browser session.")
with open(sys.argv[1], "a") as tabs:
    print(sys.argv[2], file=tabs)
with open(sys.argv[1] + ".environment", "w") as seen:
    print(dict(os.environ), file=seen)
"""


@asynccontextmanager
async def browser_page(**options):
    """Fails if a page throws, or breaks its content security policy."""
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page = await (await browser.new_context(**options)).new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        yield page
        await browser.close()
    assert not faults


@dataclass
class Desktop:
    """Notes what a server asks it to open. Give `command` to the server as BROWSER."""

    folder: Path

    @property
    def command(self):
        (self.folder / "recorder.py").write_text(_RECORDER)
        return f'"{sys.executable}" "{self.folder / "recorder.py"}" "{self.folder / "tabs"}" %s'

    @property
    def tabs(self):
        opened = self.folder / "tabs"
        return opened.read_text().split() if opened.exists() else []

    @property
    def environment(self):
        return (self.folder / "tabs.environment").read_text()
