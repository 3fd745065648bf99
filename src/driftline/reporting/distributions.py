"""The bars of a feature's distribution chart."""

from collections.abc import Sequence

from driftline.reporting.monitor_report import Row

SIDES = ("reference", "production")
MAX_LABEL_LENGTH = 200


def list_bars(feature: Row, bins: Sequence[Row]) -> list[Row]:
    """Return `bins` as shares of all rows. Numeric bins omit missing values, so those get a bar here."""
    bars = shorten_labels(bins)
    missing = {f"{side}_share": feature[f"{side}_missing_share"] or 0.0 for side in SIDES}
    if feature["stattest"] != "ks" or not any(missing.values()):
        return bars
    return [
        *(bar | {key: (bar[key] or 0.0) * (1 - share) for key, share in missing.items()} for bar in bars),
        {"bin": "(missing)", "bin_kind": "missing"} | missing,
    ]


def shorten_labels(bins: Sequence[Row]) -> list[Row]:
    """Return `bins` with labels of bounded length."""
    return [
        row | {"bin": f"{row['bin'][:MAX_LABEL_LENGTH]}…"}
        if len(row["bin"] or "") > MAX_LABEL_LENGTH
        else row
        for row in bins
    ]
