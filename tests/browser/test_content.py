"""What the HTML page says and draws."""

import re
from datetime import timedelta

import duckdb
from report_tables import LAST_END, WEEK, ReportTables, build_drifted_sales

import driftline
from driftline.embedded.runner import run_models


def test_the_page_shows_every_section_offline(open_report):
    page = open_report(build_drifted_sales())
    assert page.get_text("h1") == "sales needs a look: 1 incident, on price."
    assert page.get_texts("section > h3") == [
        "What changed",
        "Where it changed",
        "Does it hurt the model?",
        "Drift by feature and window",
        "Trends",
        "For information",
        "Not checked",
        "Which validation split to use",
        "All features",
        "Columns left out",
    ]
    assert page.get_trace_values("[data-chart=share]", "y") == [[0, 0, 1], [0.5] * 3, [None, None, 1]]
    assert page.get_trace_values(".scores", "z")[0] == [[0.01, 0.01, 0.42], [0.01, 0.01, 0.5]]
    assert len(page.get_boxes(".scores .point")) == 1
    assert page.get_trace_values(".drivers [data-key='0']", "y") == [[0.33333] * 3, [0.16667, 0.33333, 0.5]]
    assert page.get_trace_values(".drivers [data-key='1']", "x") == [[0.5, 0.5], [0.33333, 0.66667]]
    assert page.get_texts(".advice li p") == ["Accepted: We launched web."]
    assert page.get_texts(".segments td") == [
        "channel = web",
        "price",
        "Alert",
        "Score 0.600",
        "\N{EN DASH}",
        "25%",
    ]


def test_the_first_screen_has_the_whole_incident(open_report):
    page = open_report(build_drifted_sales().add_window(monitor="ads"))
    facts = dict(zip(page.get_texts(".incident dt"), page.get_texts(".incident dd"), strict=True))
    assert facts.pop("Hurts the model?")
    assert facts == {
        "What": "price has moved.",
        "Where": "Mainly where channel = web",
        "Since": "2024-03-04 (1 window)",
        "What to do": "Retrain on recent price.",
    }
    assert page.get_boxes(".incident")[0]["bottom"] < 600
    assert page.get_text("main").count("Retrain") == 1
    assert "The population has changed" not in page.get_text("main")


def test_a_daily_fault_is_drawn_on_its_day(open_report):
    reports = ReportTables()
    for days_ago in (2, 1, 0):
        end = LAST_END - timedelta(days_ago)
        window = {"window_start": end - timedelta(1), "window_end": end, "alert": days_ago == 1}
        reports.add_window(**window).add_feature("price", **window)
    page = open_report(reports)
    for chart in (".scores", "[data-chart=volume]"):
        assert page.get_texts(f"{chart} .xtick tspan.line:first-child") == ["Mar 8", "Mar 9", "Mar 10"]
    [marker], label = page.get_boxes(".scores .point"), page.get_boxes(".scores .xtick text")[1]
    assert label["left"] < marker["left"] < label["right"]


def test_the_model_section_answers_and_draws_the_prediction(open_report):
    reports = build_drifted_sales().add_row(
        "drift_columns", column_name="score", role="prediction", is_watched=True
    )
    reports.rows["drift_performance"].clear()
    reports.add_metric("f1", 0.8, 0.5, is_worse=True, alert=True).add_metric(
        "accuracy", 0.9, 0.9, is_worse=False
    )
    page = open_report(reports.add_bins("score", ["low", "high"]))
    assert page.get_text(".answer") == "Yes. The model's F1 is 0.5, against 0.8 in the reference."
    assert page.get_texts(".performance .badge") == ["Not worse", "Worse"]
    assert page.get_texts("[data-chart=outcome] .ytick text") == ["low", "high"]
    page.click(".performance summary")
    assert page.get_trace_values("[data-key=f1]", "y")[1] == [None, None, 0.5]


def test_missing_numbers_have_a_bar(open_report):
    shares = {"reference_missing_share": 0.0, "production_missing_share": 0.5}
    reports = ReportTables().add_window().add_feature("age", alert=True, **shares)
    page = open_report(reports.add_bins("age", ["up to 4", "5 and over"], "range"))
    assert page.get_texts(".drivers .xtick text") == ["up to 4", "5 and over", "(missing)"]
    assert page.get_trace_values(".drivers .chart", "y") == [[0.5, 0.5, 0], [0.16667, 0.33333, 0.5]]


def test_the_tables_of_a_real_run_with_irregular_monitors(open_report, tmp_path):
    def select_rows(columns, count=400, start="2024-03-31 20:00"):
        return (
            f"select {columns}, timestamp '{start}' + to_seconds(36 * i) as seen_at from range({count}) t(i)"
        )

    numbers = "i % 17 as x, i % 5 as y"
    reference = select_rows(numbers, start="2024-01-01")
    labels = """i % 17 as x, ['<b>', '=1+1', null, {}][i % 4 + 1] as "it's" """
    cases = {
        "hourly": (reference, select_rows(numbers), {"time_column": "seen_at", "window": "1 hour"}),
        "stopped": (reference, select_rows(numbers, start="2024-03-15"), {"time_column": "seen_at"}),
        "few": (reference, select_rows(numbers, count=3), {}),
        "emptied": (reference, select_rows("null::int as x"), {"features": ["x", "y"]}),
        "labels": (
            select_rows(labels.format("''")),
            select_rows(labels.format("'{{ x }}'")),
            {"segments": ["it's"]},
        ),
    }
    with duckdb.connect(tmp_path / "run.duckdb") as connection:
        monitors = {}
        for name, (reference_query, production_query, settings) in cases.items():
            connection.execute(f"create table {name}_r as {reference_query}")
            connection.execute(f"create table {name}_p as {production_query}")
            monitors[name] = {
                "reference": f"{name}_r",
                "production": f"{name}_p",
                "adversarial": False,
            } | settings
        run_models(connection, {"drift_monitors": monitors, "drift_as_of": "2024-04-01"})
        incidents = connection.sql(
            "select message from main_drift.drift_incidents where status = 'open'"
        ).fetchall()
    page = open_report(tmp_path / "run.duckdb")
    verdicts = {sentence.split()[0]: sentence for sentence in page.get_texts("h2")}
    assert verdicts["hourly"].startswith("hourly has no alert")
    assert verdicts["stopped"] == "stopped needs a look: no production rows arrived."
    assert verdicts["few"] == "few is unchecked."
    assert verdicts["emptied"].startswith("emptied needs a look: 2 incidents")
    assert "it's" in verdicts["labels"] and "an empty segment" in verdicts["labels"]
    assert sorted(page.get_texts(".incident dd:first-of-type")) == sorted(message for (message,) in incidents)
    assert {"<b>", "=1+1", "{{ x }} (new)"} <= set(page.get_texts(".drivers .ytick text"))
    assert not re.search(r"\b(None|nan|undefined|drift_\w+)\b", page.get_text("main"))


def test_user_data_is_escaped(open_report):
    name, category = "</script><b>&amp;", "<a href='x'>\"{{ x }}%{y}"
    page = open_report(build_drifted_sales(price=name, category=category))
    assert page.get_text("h1") == f"sales needs a look: 1 incident, on {name}."
    assert name in page.get_text(".incident .recommendation") and category in page.get_text(".advice li")
    assert page.get_texts(".scores .ytick text")[0] == name
    assert page.get_texts(".drivers [data-key='1'] .ytick text") == ["shop", category]
    page.hover(".drivers [data-key='1'] .point", 3)
    assert category in page.wait_for_text(".drivers .hovertext")
    page.hover(".scores .point")
    assert name in page.wait_for_text(".scores .hovertext")
    page.click(".scores .point")
    assert f"{name} has moved." in page.get_texts(".cell .messages p")
    assert page.get_boxes("main b, main a") == []


def test_one_window_without_the_classifier_or_scores(open_report):
    reports = ReportTables().add_window(
        window_start=LAST_END, status="too_few_rows", alert=None, drift_share=None
    )
    page = open_report(reports.add_feature("price", status="all_missing", drift_score=None, alert=None))
    assert page.get_texts("section > h3") == ["All features"]
    assert "the whole table as of 2024-03-11" in page.get_text(".verdict")
    page.click(".features summary")
    assert "There are no values to draw." in page.get_text(".features details")
    assert "None" not in page.get_text("main")


def test_a_stopped_feed_does_not_show_the_last_good_result(open_report):
    late = {"window_end": LAST_END + WEEK}
    reports = build_drifted_sales().add_window(
        **late, status="no_data", alert=True, production_rows=0, drift_share=None
    )
    page = open_report(reports.add_alert(None, "No rows.", **late, kind="no_data", severity="critical"))
    assert (
        page.get_text("h1")
        == "sales needs a look: no production rows arrived; also open: 1 incident, on price."
    )
    assert page.get_boxes(".drivers, .advice, .segments") == []
    assert page.get_trace_values("[data-chart=share]", "y")[0] == [0, 0, 1, None]


def test_monitors_that_alert_come_first(open_report):
    page = open_report(build_drifted_sales().add_window(monitor="ads").add_feature("clicks", monitor="ads"))
    assert page.get_text("h1") == "1 of 2 monitors needs a look: sales."
    assert [verdict.split()[0] for verdict in page.get_texts("h2")] == ["sales", "ads"]
    assert page.get_texts("#monitor-2 .features strong") == ["clicks"]


def test_a_driver_shows_the_categories_that_moved_most_and_its_row_shows_all(open_report):
    reports = ReportTables().add_window().add_feature("city", drift_detected=True)
    for row in reports.add_bins("city", [f"c{n}" for n in range(30)]).rows["drift_distributions"]:
        row["reference_share"] = 0.0
    page = open_report(reports)
    assert page.get_texts(".drivers .ytick text") == [f"c{n}" for n in range(29, 19, -1)]
    page.click(".features summary")
    assert len(page.get_texts(".features .ytick text")) == 30


def test_a_failed_monitor_shows_its_error_and_no_earlier_result(open_report):
    page = open_report(build_drifted_sales().add_failure("The table is missing.", has_window=False))
    assert page.get_text("h1") == "sales needs a look: its last run failed."
    assert "The table is missing." in page.get_text(".incident")
    assert page.get_boxes(".ok, .stable, .features, .drivers, .splits, .answer") == []
    assert "None" not in page.get_text("main")


def test_a_content_row_opens_without_a_chart(open_report):
    page = open_report(
        ReportTables().add_window().add_feature("review", stattest="classifier", feature_type="text")
    )
    page.click(".features summary")
    row = page.get_text(".features details")
    assert "review text Classifier 0.010" in row and "there is no distribution to draw" in row


def test_the_notebook_frame_draws_its_charts(page, tmp_path):
    reference, production = (
        duckdb.sql(f"select i % 50 + {shift} as x from range(500) t(i)") for shift in (0, 25)
    )
    frame = driftline.compare(reference, production, adversarial=False)._repr_html_()
    # The sandbox hides the frame's document, so a script inside it reports what was drawn.
    probe = (
        "setInterval(() => parent.postMessage(document.querySelectorAll('.drivers .point').length, '*'), 50)"
    )
    (tmp_path / "notebook.html").write_text(
        "<meta charset=utf-8><link rel=icon href=data:,><p id=result></p>"
        "<script>onmessage = ({ data }) => { if (data) result.innerHTML = '<b>drawn</b>'; }</script>"
        + frame.replace('"></iframe>', f'&lt;script&gt;{probe}&lt;/script&gt;"></iframe>')
    )
    assert page.open(tmp_path / "notebook.html").wait_for_text("#result b") == "drawn"
