// The messages and the distribution of one feature in one window. Its two lists make it usable without a pointer.
// Returns a function that opens the panel at a cell.
function initializeCellPanel(panel, windows, features, onSelect) {
  const [featureList, windowList] = panel.querySelectorAll("select");
  const chart = panel.querySelector(".chart");
  const createParagraph = (textContent) => Object.assign(document.createElement("p"), { textContent });

  function update(column) {
    const feature = features[featureList.selectedIndex];
    const { messages = [], bins } = feature.cells[column] ?? {};
    windows.period.forEach((period, index) => {
      windowList.options[index] = new Option(feature.alert[index] ? `${period} ◆` : period);
    });
    windowList.selectedIndex = column;
    const score = feature.drift_score[column]?.toFixed(3);
    panel.querySelector(".messages").replaceChildren(...[
      `${feature.alert[column] ? "Alert" : "No alert"}. ${score ? `Drift score ${score}` : "No score"}.`, ...messages,
    ].map(createParagraph));
    panel.querySelector(".omitted").hidden = column in feature.cells;
    chart.hidden = !bins;
    if (bins) scheduleChart(chart, () => drawDistribution(chart, bins));
    refreshCharts(panel);
    onSelect({ feature, column });
  }

  featureList.append(...features.map(({ name }) => new Option(name)));
  const getColumn = () => (windowList.length ? windowList.selectedIndex : windows.period.length - 1);
  panel.addEventListener("change", () => update(getColumn()));
  panel.addEventListener("toggle", () => (panel.open ? update(getColumn()) : onSelect(undefined)));
  return (feature, column) => {
    featureList.selectedIndex = features.indexOf(feature);
    panel.open = true;
    update(column);
    panel.scrollIntoView({ block: "nearest" });
  };
}
