"""Collects the column names that a monitor's privacy rule depends on."""

from driftline.config.dependent_columns import list_dependent_names
from driftline.config.relations import parse_relation_call
from driftline.config.settings import MonitorSettings
from driftline.privacy.rule import LEAF_PATH, PrivacyRule
from driftline.runtime.run import Run


def create_privacy_rule(run: Run, monitor_name: str, settings: MonitorSettings) -> PrivacyRule:
    """Return the rule for a configured monitor, from its settings, dbt's `meta` and its redactions."""
    paths = {name: feature.sql or name for name, feature in settings.declared_features.items()}
    watched_paths = {name.lower(): path for name, path in paths.items() if LEAF_PATH.fullmatch(path)}
    shown_names = {name.lower() for name in paths} - watched_paths.keys()
    if name := settings.version_column:
        watched_paths.setdefault(name.lower(), name)
    marked_names: set[str] = set()
    for expression in (str(settings.reference), settings.production):
        call = parse_relation_call(expression)
        table_name = call.arguments[-1] if call else expression.rpartition(".")[2]
        marked_names |= run.project.personal_columns.get(table_name.lower(), frozenset())
    redacted_names = {column for name, column in run.redactions if name == monitor_name}
    redacted_names |= {
        name.lower() for each in redacted_names for name in list_dependent_names(settings, each)
    }
    return PrivacyRule(
        shown_names=sorted(shown_names | {name.lower() for name in settings.segments + settings.show_values}),
        watched_paths=watched_paths,
        marked_names=sorted(marked_names),
        redacted_names=sorted(redacted_names),
    )
