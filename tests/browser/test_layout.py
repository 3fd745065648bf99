"""Small screens, rotation and paper."""

from itertools import pairwise

import pytest
from report_tables import LAST_END, WEEK, build_drifted_sales

# The width of A4 inside margins of 1 cm, in CSS pixels.
PAPER_WIDTH = 718


@pytest.fixture
def reports():
    reports = build_drifted_sales(price="a_very_long_feature_name" * 4, category="a_long_category" * 4)
    for weeks_ago in range(3, 40):
        reports.add_window(window_end=LAST_END - weeks_ago * WEEK)
    return reports


def list_overflowing_elements(page, width):
    is_outside = f"element.getBoundingClientRect().right > {width}"
    is_clipped = "element.scrollWidth > element.clientWidth + 1"
    results = page.map_elements(
        "section, .verdict, td, .chart, .main-svg",
        f"({is_outside} || {is_clipped}) && element.outerHTML.slice(0, 80)",
    )
    return list(filter(None, results))


def test_nothing_is_clipped_at_any_width(open_report, reports):
    page = open_report(reports, width=320)
    assert page.get_boxes(".scores .nsewdrag")[0]["width"] > 100
    for width in (320, 568, 700, 768):
        page.resize(width)
        assert page.driver.evaluate("document.documentElement.scrollWidth") <= width
        assert list_overflowing_elements(page, width) == []


def test_labels_do_not_overlap_after_a_rotation(open_report, reports):
    page = open_report(reports, width=844)
    landscape_count = len(page.get_boxes(".scores .xtick text"))
    page.resize(320, 844)
    assert 0 < len(page.get_boxes(".scores .xtick text")) < landscape_count
    for chart in (".scores", "[data-chart=share]", "[data-chart=volume]"):
        labels = page.get_boxes(f"{chart} .xtick text")
        assert all(left["right"] < right["left"] for left, right in pairwise(labels))


def test_printing_draws_every_chart_within_the_paper(open_report, reports):
    page = open_report(reports)
    page.driver.navigate(page.driver.evaluate("location.href"))
    # This listener runs after the page's own, and so sees what the printer gets.
    page.driver.evaluate(
        """addEventListener("beforeprint", () => {
            window.printedWidths = [...document.querySelectorAll(".chart")]
                .filter((chart) => chart.checkVisibility())
                .map((chart) => chart.querySelector(".main-svg")?.getBoundingClientRect().width ?? 0);
        })"""
    )
    assert page.driver.print_pdf().startswith(b"%PDF")
    widths = page.driver.evaluate("window.printedWidths")
    assert len(widths) >= 6 and all(0 < width < PAPER_WIDTH for width in widths)
    page.resize(1200)
    assert page.get_boxes(".scores .main-svg")[0]["width"] > 1000
