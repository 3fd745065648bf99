"""Replaces each version of a monitor with its alias, wherever the stored reports name it."""

import json
import re

from driftline.messages.alerts import NO_VERSION
from driftline.runtime.aliases import ALIAS
from driftline.runtime.history_editor import HistoryEditor
from driftline.runtime.monitor_names import name_version
from driftline.runtime.run import Run

# The sentences that can contain the name of a version's monitor.
SENTENCE_COLUMNS = {
    "drift_latest": ("health_reason", "no_verdict_reason", "not_checked", "model_status_reason"),
    "drift_runs": ("error_message",),
}


def mask_versions(run: Run, history: HistoryEditor) -> None:
    """Rename the monitors of all versions. Later runs give the versions the same aliases."""
    history.include_table("drift_notifications")
    tables, prefix = history.list_tables("monitor"), name_version(history.monitor, "")
    versions = {
        name.removeprefix(prefix)
        for table in tables
        for name in history.list_values(table, "monitor")
        if name.startswith(prefix)
    }
    if not (aliases := _choose_aliases(run, versions)):
        return
    names = {prefix + version: prefix + alias for version, alias in aliases.items()}
    pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
    for table, columns in SENTENCE_COLUMNS.items():
        for column in columns:
            sentences = filter(pattern.search, history.list_values(table, column))
            replacements = {each: pattern.sub(lambda match: names[match[0]], each) for each in sentences}
            history.replace_values(table, column, replacements)
    lists = {
        text: json.dumps([names.get(name, name) for name in json.loads(text)])
        for text in history.list_values("drift_incidents", "affected_monitors")
    }
    history.replace_values("drift_incidents", "affected_monitors", lists)
    for table in history.list_tables("model_version"):
        history.replace_values(table, "model_version", aliases)
    for table in tables:
        history.replace_values(table, "monitor", names)


def _choose_aliases(run: Run, stored_versions: set[str]) -> dict[str, str]:
    """A version that was stored before it was masked may also have a history under its alias. Both stay."""
    readable = sorted(each for each in stored_versions if each != NO_VERSION and not ALIAS.fullmatch(each))
    aliases, used = run.aliases.fetch_version_aliases(readable), set(stored_versions)
    for version in readable:
        while (alias := aliases[version]) in used:
            aliases[version] = run.aliases.fetch_aliases([alias])[alias]
        used.add(alias)
    return aliases
