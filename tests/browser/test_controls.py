"""The filters, the heat map's panel and the keyboard focus."""

import pytest
from report_tables import build_drifted_sales, build_wide_monitor

SECTIONS = {".heat-map": ".scores .ytick text", ".features": ".feature-rows strong"}


@pytest.fixture
def wide_page(open_report):
    return open_report(build_wide_monitor())


def test_features_are_worst_first_and_can_be_sorted_filtered_and_searched(wide_page):
    for section, names in SECTIONS.items():
        assert wide_page.get_texts(names)[:5] == ["f40", "f07", "f55", "f20", "f00"]
        wide_page.set_value(f"{section} [name=order]", "name")
        assert wide_page.get_texts(names) == [f"f{index:02}" for index in range(25)]
        for verdict, expected in {
            "alert": ["f07", "f40"],
            "alerted_earlier": ["f55"],
            "differs": ["f20"],
        }.items():
            wide_page.set_value(f"{section} [name=verdict]", verdict)
            assert wide_page.get_texts(names) == expected
        wide_page.set_value(f"{section} [name=search]", "nothing")
        assert wide_page.get_texts(names) == []
        wide_page.set_value(f"{section} [name=verdict]", "")
        wide_page.set_value(f"{section} [name=search]", "F59")
        assert wide_page.get_texts(names) == ["f59"]
    wide_page.click(".features summary")
    assert wide_page.get_texts(".features .ytick text") == ["a", "f59 in week 3"]


def test_clicking_an_earlier_alert_shows_that_window(wide_page):
    wide_page.click(".scores .point", 2)
    assert wide_page.get_texts(".cell .messages p") == ["Alert. Drift score 0.005.", "f55 moved in week 1."]
    assert wide_page.get_texts(".cell .ytick text") == ["a", "f55 in week 1"]
    assert wide_page.map_elements(".cell select", "element.value") == ["f55", "2024-02-19 to 2024-02-25 ◆"]


def test_the_panel_works_with_the_keyboard(wide_page):
    wide_page.map_elements(".cell summary", "element.focus()")
    for key in ("Enter", "Tab", "Tab", "ArrowUp"):
        wide_page.press_key(key)
    assert wide_page.get_texts(".cell .ytick text") == ["a", "f40 in week 2"]
    assert wide_page.get_focused_name() == "window"


def test_a_cell_beyond_the_size_limit_says_so(open_report):
    page = open_report(build_wide_monitor(200))
    page.click(".scores .point", 2)
    assert page.get_texts(".cell .omitted") == []
    page.set_value(".cell [name=feature]", "f199")
    assert "no details for that window" in page.get_text(".cell .omitted")
    assert page.get_boxes(".cell .chart") == []


def test_the_focus_stays_on_the_button_at_the_last_page(wide_page):
    for section, names in SECTIONS.items():
        wide_page.map_elements(f"{section} [name=next]", "element.focus()")
        for _ in range(3):
            wide_page.press_key("Enter")
        assert wide_page.get_text(f"{section} output") == "51\N{EN DASH}60 of 60"
        assert len(wide_page.get_texts(names)) == 10
        assert wide_page.get_focused_name() == "next"


def test_every_tab_stop_is_visible(open_report):
    page = open_report(build_drifted_sales())
    page.driver.navigate(page.driver.evaluate("location.href"))
    for expected in page.get_texts("summary"):
        page.press_key("Tab")
        assert page.get_texts(":focus") == [expected]
