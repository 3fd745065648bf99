"""Renders the HTML and Markdown templates. Both escape every value, so user data never becomes markup."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from driftline.reporting import (
    check_text,
    feature_text,
    formatting,
    incident_text,
    metric_text,
    model_effect,
    text,
)
from driftline.reporting.charts import build_chart_data
from driftline.reporting.monitor_report import MAX_EARLIER_CELLS, MAX_LISTED_INCIDENTS, MonitorReport

# An underscore inside a word is not Markdown syntax, and most column names have one.
MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def render_html(reports: Sequence[MonitorReport]) -> str:
    """Return a self-contained HTML page."""
    from plotly.offline import get_plotlyjs

    template = _create_environment(autoescape=True).get_template("report.html")
    return template.render(reports=reports, build_chart_data=build_chart_data, plotly=get_plotlyjs())


def render_markdown(reports: Sequence[MonitorReport]) -> str:
    """Return a Markdown summary for a pull request or a model card."""
    return _create_environment(finalize=_escape_markdown).get_template("report.md").render(reports=reports)


def _create_environment(**escaping_options: Any) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **escaping_options,
    )
    environment.globals |= {
        "text": text,
        "check_text": check_text,
        "feature_text": feature_text,
        "incident_text": incident_text,
        "metric_text": metric_text,
        "model_effect": model_effect,
        "NO_VALUE": formatting.NO_VALUE,
        "MAX_EARLIER_CELLS": MAX_EARLIER_CELLS,
        "MAX_LISTED_INCIDENTS": MAX_LISTED_INCIDENTS,
    }
    environment.filters |= {"get_state": feature_text.get_state, "list_verdicts": feature_text.list_verdicts}
    environment.filters |= {
        name: value for name, value in vars(formatting).items() if name.startswith("format_")
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _escape_markdown(value: object) -> str:
    """Escape Markdown syntax, and remove line breaks, which would end a table row."""
    return MARKDOWN_SYNTAX.sub(r"\\\g<0>", re.sub(r"[\r\n]+", " ", str(value)))
