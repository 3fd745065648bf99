"""Writes reports to files."""

from collections.abc import Sequence
from datetime import time
from pathlib import Path
from urllib.parse import quote

from driftline.reporting.monitor_report import MonitorReport
from driftline.reporting.rendering import render_html, render_markdown


def write_report_files(reports: Sequence[MonitorReport], output_directory: Path) -> None:
    """Write report.html, report.md, and each stored window's `report_json` under json/."""
    write_text(output_directory / "report.html", render_html(reports))
    write_text(output_directory / "report.md", render_markdown(reports))
    for report in reports:
        _write_json_files(report, output_directory / "json")


def write_text(path: Path, content: str) -> None:
    """Write UTF-8 text, creating the parent directories."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8")


def _write_json_files(report: MonitorReport, directory: Path) -> None:
    # Percent-encoding removes path separators, and keeps distinct names distinct.
    monitor = quote(report.name, safe="")
    for window in report.history:
        if window["report_json"] is not None:
            end = window["window_end"]
            timestamp = end.strftime("%Y-%m-%d" if end.time() == time.min else "%Y-%m-%dT%H%M%S")
            write_text(directory / f"{monitor}_{timestamp}.json", window["report_json"] + "\n")
