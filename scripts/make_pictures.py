"""Make the README's two pictures from the demo's real output.

It needs chromium. Run it in the environment that scripts/test makes: python scripts/make_pictures.py
"""

import io
import os
import pty
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

ROOT = Path(__file__).resolve().parent.parent
COLUMNS = 112
COMMANDS = ["git memory blame", "git memory why upmarket"]
TERMINAL_PAGE = """<meta charset="utf-8">
<pre style="width: fit-content; padding: 16px 20px; font: 13px/18px 'DejaVu Sans Mono', monospace;
            color: {foreground}; background: {background}">{code}</pre>"""


def run_in_terminal(command: str, folder: Path) -> str:
    """Return what a command prints to a terminal, with its colours."""
    reader, writer = pty.openpty()
    environment = os.environ | {"COLUMNS": str(COLUMNS), "TERM": "xterm-256color", "NO_COLOR": ""}
    process = subprocess.Popen(
        shlex.split(command), cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=writer
    )
    os.close(writer)
    output = b""
    try:
        while chunk := os.read(reader, 4096):
            output += chunk
    except OSError:
        pass  # Linux reports the end of a terminal's output as an error
    os.close(reader)
    if process.wait() != 0:
        raise SystemExit(f"`{command}` failed")
    return output.decode().replace("\r\n", "\n")


def draw_terminal(page: Page, shop: Path) -> None:
    """Save a picture of the commands and their output."""
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    for number, command in enumerate(COMMANDS):
        if number > 0:
            console.print()
        console.print(Text(f"$ {command}", style="bold bright_white"))
        console.print(Text.from_ansi(run_in_terminal(command, shop).rstrip()))
    page.set_content(console.export_html(theme=MONOKAI, code_format=TERMINAL_PAGE, inline_styles=True))
    page.locator("pre").screenshot(path=ROOT / "docs/terminal.png")


def draw_report(page: Page, shop: Path) -> None:
    """Save a picture of the report's list of beliefs, with the history of one of them open."""
    report = shop.parent / "report.html"
    subprocess.run(["gitmemory", "report", "--output", report], cwd=shop, check=True, stdout=subprocess.DEVNULL)
    page.goto(report.as_uri())
    page.locator("#memory .belief > summary", has_text="Revenue").click()
    page.mouse.move(0, 0)
    page.locator("#memory").screenshot(path=ROOT / "docs/report.png")


def main() -> None:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if chromium is None:
        raise SystemExit("Install chromium first.")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        shop = Path(folder) / "planner-shop"
        subprocess.run([ROOT / "examples/story.sh", shop], check=True, stdout=subprocess.DEVNULL)
        # Text without coloured fringes makes a smaller file.
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": 1000, "height": 1000})
        draw_terminal(page, shop)
        draw_report(page, shop)


if __name__ == "__main__":
    main()
