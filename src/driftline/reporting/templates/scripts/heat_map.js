// Drift scores by feature and window. `selection` is the outlined cell, as { feature, column }.
function drawHeatMap(element, windows, features, selection) {
  const columns = [...windows.period.keys()];
  const plotWidth = element.clientWidth - (isNarrow(element) ? 100 : 220) - WINDOW_AXIS_MARGIN;
  const size = Math.min(10, Math.max(5, plotWidth / columns.length / 1.3));
  function buildMarkers(isMarked, marker) {
    const cells = features.flatMap((feature, y) => columns.filter((x) => isMarked(feature, x)).map((x) => [x, y]));
    return { x: cells.map(([x]) => x), y: cells.map(([, y]) => y), mode: "markers", hoverinfo: "skip", marker };
  }
  const scores = {
    type: "heatmap", z: features.map((feature) => feature.drift_score),
    text: features.map(({ name, drift_score }) => windows.period.map((period, column) => (
      `${escapeHtml(name)}<br>${period}<br>Drift score: ${drift_score[column]?.toFixed(3) ?? "none"}`
    ))),
    // A cell with no score can have an alert, so it must take clicks too.
    hovertemplate: "%{text}<extra></extra>", hoverongaps: true,
    // One fixed scale keeps pages and monitors comparable; it is steep where most scores lie.
    zmin: 0, zmax: 1, colorscale: [[0, "#f3f8fc"], [0.15, "#9cc8e6"], [0.4, "#3189bf"], [1, "#06305c"]],
    xgap: isNarrow(element) ? 0 : 1, ygap: 1,
    colorbar: {
      orientation: "h", x: 1, xanchor: "right", y: 1, yanchor: "bottom", xpad: 0, ypad: 6, thickness: 8,
      lenmode: "pixels", len: 120, outlinewidth: 0, tickvals: [0, 0.5, 1],
    },
  };
  const row = features.indexOf(selection?.feature);
  drawPlot(element, [
    scores,
    buildMarkers(({ alert }, column) => alert[column], { ...ALERT_MARKER, size }),
    buildMarkers(({ alert, drift_score }, column) => drift_score[column] === null && !alert[column], {
      symbol: "x-thin-open", color: COLORS.muted, size: size / 2,
    }),
  ], {
    height: 110 + 24 * features.length,
    margin: { l: 8, r: WINDOW_AXIS_MARGIN, t: 40, b: 48 },
    showlegend: false,
    shapes: row < 0 ? [] : [{
      type: "rect", x0: selection.column - 0.5, x1: selection.column + 0.5, y0: row - 0.5, y1: row + 0.5,
      line: { color: COLORS.text, width: 2 },
    }],
    xaxis: buildWindowAxis(windows.label, columns, [-0.5, columns.length - 0.5], plotWidth),
    yaxis: {
      ...buildLabelAxis(features.map(({ name }) => name), getRowLabelLength(element)),
      range: [features.length - 0.5, -0.5],
    },
  });
}

// Connects the section's filters, its chart and the panel that shows the clicked cell.
function initializeHeatMap(section, { history, features }) {
  const element = section.querySelector(".chart.scores");
  const columnCount = features[0].drift_score.length;
  const windows = { period: history.period.slice(-columnCount), label: history.label.slice(-columnCount) };
  let page = [];
  let selection;
  const showCell = initializeCellPanel(section.querySelector(".cell"), windows, features, (cell) => {
    selection = cell;
    scheduleChart(element, draw);
  });
  function draw() {
    drawHeatMap(element, windows, page, selection);
    element.removeAllListeners("plotly_click");
    element.on("plotly_click", ({ points: [{ x, y }] }) => showCell(page[y], x));
  }
  initializeFilters(section, features, (visibleFeatures) => {
    page = visibleFeatures;
    element.hidden = !page.length;
    scheduleChart(element, draw);
  });
}
