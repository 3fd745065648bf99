"""Names the cause of a feature's part in the classifier's AUC."""

from dataclasses import dataclass

from driftline.alerts.rules import DRIFT
from driftline.messages import notes

# A feature drives the classifier with this importance, or with this AUC alone.
MIN_IMPORTANCE, MIN_FEATURE_AUC = 0.02, 0.6
# Below this AUC alone, an important feature matters only together with others.
MAX_INTERACTION_AUC = 0.55


@dataclass(frozen=True)
class Driver:
    """What the classifier and the alert rules say about one feature in one window."""

    importance: float
    feature_auc: float
    auc_low: float
    artefact: str | None
    alert_kind: str | None
    # Whether the classifier alerts in this window.
    is_window_alert: bool = False

    @property
    def is_data_fault(self) -> bool:
        """Whether its alert is about data quality rather than drift."""
        return self.alert_kind not in (None, DRIFT.kind)


def diagnose_driver(driver: Driver, has_data_fault: bool) -> tuple[str | None, str | None]:
    """Return the cause, and advice if it is behind an alert. `has_data_fault` covers all of the features."""
    cause = _find_cause(driver, has_data_fault)
    # The classifier's alert is about a faulty feature if there is one, and never about an artefact.
    drives_alert = driver.is_window_alert and not has_data_fault and not driver.artefact
    return cause, notes.RECOMMENDATIONS[cause] if cause and (driver.alert_kind or drives_alert) else None


def _find_cause(driver: Driver, has_data_fault: bool) -> str | None:
    if driver.is_data_fault:
        return "data_fault"
    is_important = driver.importance >= MIN_IMPORTANCE
    if not driver.alert_kind and (
        driver.auc_low <= 0.5 or not (is_important or driver.feature_auc >= MIN_FEATURE_AUC)
    ):
        return None
    if driver.artefact:
        return driver.artefact
    is_weak_alone = driver.feature_auc < MAX_INTERACTION_AUC and driver.importance > 2 * (
        driver.feature_auc - 0.5
    )
    if is_important and is_weak_alone and not driver.alert_kind:
        # A faulty feature also breaks its relations with the others, which are then not the cause.
        return None if has_data_fault else "interaction"
    return "population_change"
