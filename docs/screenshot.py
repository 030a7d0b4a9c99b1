"""Play the demos, and save the pictures of the viewer and the player beside this file: python docs/screenshot.py

The player's needs `chromium` on PATH, and the `test` extra.
"""

import asyncio
import io
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from darkforest import write_match_html
from darkforest.reports.browsing.library import Library
from darkforest.tui.look import DARK
from darkforest.tui.viewer.app import ViewerApp

KEYS = ("s", "d", "0", "v")  # the first strike, the decision after it, and seat 0 beside the truth
PLAYER_KEYS = ("f", "f", *["ArrowRight"] * 4)  # the second false claim, and the speech that follows it


def self_contained(svg: str) -> str:
    """Rich's template fetches a web font."""
    svg = re.sub(r"<!--.*?-->\s*", "", svg)
    return re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL).replace(
        "Fira Code, monospace", "Fira Code, DejaVu Sans Mono, Menlo, Consolas, monospace"
    )


def small(svg: str) -> str:
    """Rich gives every run of characters, even a blank one, a clip path and a background of its own."""
    svg = re.sub(r"terminal-\d+", "t", svg)
    svg = re.sub(
        r' clip-path="url\(#t-line-\d+\)"|<clipPath id="t-line.*?</clipPath>\s*', "", svg, flags=re.S
    )
    svg = re.sub(r"<text [^>]*>(?:&#160;|\s)*</text>", "", svg)
    svg = re.sub(rf'<rect fill="{DARK.background}"[^>]*/>', "", svg)
    return svg.replace('fill="#292929"', f'fill="{DARK.background}"')


async def capture(run: Path) -> None:
    library = Library(run)
    app = ViewerApp(library, library.find(0))
    async with app.run_test(size=(160, 46)) as pilot:
        while app.lobby.busy or getattr(app.screen, "records", None) is None:
            await pilot.pause(0.05)
        await pilot.press(*KEYS)
        await pilot.pause(0.5)
        svg = app.export_screenshot(title="darkforest view", simplify=True)
    Path(__file__).with_name("viewer.svg").write_text(small(self_contained(svg)), encoding="utf-8")


def capture_player(run: Path) -> None:
    file = run.with_suffix(".html")
    write_match_html(run, 0, file)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1340, "height": 780}, color_scheme="dark", offline=True)
        page.goto(file.as_uri())
        page.click("#tabs [value=talk]")
        page.locator("dialog").focus()
        for key in PLAYER_KEYS:
            page.keyboard.press(key)
        picture = Image.open(io.BytesIO(page.screenshot()))
    picture.save(Path(__file__).with_name("player.webp"), quality=88, method=6)


def demo(folder: str, game: str) -> Path:
    out = Path(folder, game)
    command = [sys.executable, "-m", "darkforest.cli", "demo", "--game", game, "--out", out]
    subprocess.run(command, check=True, capture_output=True)
    return out


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(capture(demo(folder, "dark-forest")))
        capture_player(demo(folder, "first-contact"))
