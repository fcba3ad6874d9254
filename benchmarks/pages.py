"""How a report page grows with its verdicts, beside Matplotlib drawing the same dots alone.

Usage: PYTHONPATH=tests python benchmarks/pages.py

The audit is made up: two judges, five arms, and passages of 415 words. With Chromium on PATH, it
also times opening the page and choosing a dot.
"""

import io
import shutil
import tempfile
import time
from pathlib import Path

from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright
from support.pages import made_up_audit

from samehand.lab import Lab
from samehand.report.html import write_finding_page


def least_seconds(work, *args):
    def once():
        start = time.process_time()
        work(*args)
        return time.process_time() - start

    return min(once() for _ in range(3))


def dots_alone(finding):
    figure, marks = Figure(), [mark for mark in finding.marks if mark.score is not None]
    dots = figure.subplots().scatter([m.score for m in marks], [m.arm for m in marks])
    dots.set_urls([f"#{mark.passage}" for mark in marks])
    figure.savefig(io.BytesIO(), format="svg")


def in_chromium(program, path):
    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=program).new_page()
        tools = tab.context.new_cdp_session(tab)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy():
            """The page's CPU seconds, up to its next frame. Other programs' load is left out."""
            tab.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        tab.goto(path.as_uri(), timeout=120_000)
        opened = busy()
        tab.evaluate("document.querySelector('svg a').focus()")
        tab.keyboard.press("Enter")
        assert tab.evaluate("document.querySelector('dialog').open")
        return f"opens in {opened:.2f} s; a dot in {busy() - opened:.2f} s"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        path, chromium = Path(scratch, "page.html"), shutil.which("chromium")
        for passages in (10, 100, 1000):
            finding = made_up_audit(passages, words=415)
            ours = least_seconds(write_finding_page, path, finding, Lab.open(scratch))
            peer = least_seconds(dots_alone, finding)
            print(
                f"{len(finding.marks):,} verdicts: {ours:.2f} s, {ours / peer:.1f} times the dots "
                f"alone; {path.stat().st_size / 1e6:.1f} MB",
                in_chromium(chromium, path) if chromium else "",
                sep="; ",
            )
