// Line charts with one point per window.

// One outline per unbroken run of windows, because Plotly fills between two lines incorrectly at a gap.
function buildIntervalTrace(x, low, high) {
  const runs = [[]];
  low.forEach((value, index) => (value === null ? runs.push([]) : runs.at(-1).push(index)));
  const buildOutline = (lower, upper) => runs.flatMap((run) => [
    ...run.map((index) => lower[index]), ...run.map((index) => upper[index]).reverse(), null,
  ]);
  return {
    x: buildOutline(x, x), y: buildOutline(low, high), mode: "none", fill: "toself",
    fillcolor: `${COLORS.production}22`, showlegend: false, hoverinfo: "skip",
  };
}

// Draws each entry of `lines`. `alerts` are marked on the first, and `band` lies behind them all.
function drawTimeline(element, history, { lines, band, format, yaxis, alerts = history.alert }) {
  const x = history.position;
  const traces = lines.filter(({ y }) => y.some((value) => value !== null)).map(({ name, y, color, dash }) => ({
    x, y, name, mode: dash ? "lines" : "lines+markers", line: { color, dash, width: dash ? 1.5 : 2 },
    marker: { size: 3 }, text: history.period, hovertemplate: `%{text}<br>${name}: %{y:${format}}<extra></extra>`,
  }));
  const markers = {
    x, y: lines[0].y.map((value, index) => (alerts[index] ? value : null)),
    mode: "markers", marker: { ...ALERT_MARKER, size: x.length > 45 ? 6 : 9 }, cliponaxis: false,
    showlegend: false, hoverinfo: "skip",
  };
  drawPlot(element, [...(band ? [buildIntervalTrace(x, ...band)] : []), ...traces, markers], {
    showlegend: true,
    margin: { l: WINDOW_AXIS_MARGIN, r: WINDOW_AXIS_MARGIN, t: 28, b: 8 },
    xaxis: buildWindowAxis(history.label, x, [x[0], x.at(-1)], element.clientWidth - 2.4 * WINDOW_AXIS_MARGIN),
    yaxis: { nticks: 6, ...yaxis },
  });
}

const buildThresholdLine = (y) => ({ name: "Threshold", y, color: COLORS.muted, dash: "dash" });

const drawShareTimeline = (element, { history }) => drawTimeline(element, history, {
  lines: [
    { name: "Share", y: history.drift_share, color: COLORS.production },
    buildThresholdLine(history.drift_share_threshold),
  ],
  format: ".0%",
  yaxis: { range: [-0.04, 1.04], tickformat: ".0%" },
});

const drawAucTimeline = (element, { history }) => drawTimeline(element, history, {
  lines: [
    { name: "AUC", y: history.adversarial_auc, color: COLORS.production },
    // Within the AUC's own interval, a second line would only be noise.
    ...(history.auc_without_artefacts.some((auc, index) => auc !== null && auc < history.adversarial_auc_low[index])
      ? [{ name: "No artefacts", y: history.auc_without_artefacts, color: COLORS.text, dash: "dot" }] : []),
    buildThresholdLine(history.auc_threshold),
  ],
  band: [history.adversarial_auc_low, history.adversarial_auc_high],
  format: ".3f",
  yaxis: { autorangeoptions: { include: [0.48, 1.02] } },
});

const drawVolumeTimeline = (element, { history }) => drawTimeline(element, history, {
  lines: [{ name: "Rows", y: history.production_rows, color: COLORS.production }],
  format: ",",
  yaxis: { rangemode: "tozero", tickformat: "~s" },
});

function drawMetricTimeline(element, { history, performance }, metric) {
  const values = performance[metric];
  const isDriftScore = metric.endsWith("_drift");
  drawTimeline(element, history, {
    lines: [
      { name: isDriftScore ? "Drift score" : "Measured", y: values.realized_value, color: COLORS.production },
      { name: "Estimated", y: values.estimated_value, color: COLORS.text, dash: "dot" },
      { name: "Reference", y: values.reference_value, color: COLORS.muted, dash: "dash" },
    ],
    alerts: values.alert,
    band: [values.estimate_low, values.estimate_high],
    format: ",.3~r",
    yaxis: { rangemode: isDriftScore ? "tozero" : "normal" },
  });
}
