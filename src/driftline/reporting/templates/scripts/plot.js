// The colours and the Plotly layout that all charts share.
const rootStyle = getComputedStyle(document.documentElement);
const COLORS = Object.fromEntries(
  ["text", "muted", "line", "production", "reference", "alert"]
    .map((name) => [name, rootStyle.getPropertyValue(`--${name}`).trim()]),
);
const ALERT_MARKER = { symbol: "diamond", color: COLORS.alert, size: 9, line: { color: "white", width: 1 } };
// Half of a window label, which is centred on the first or the last window.
const WINDOW_AXIS_MARGIN = 44;

function drawPlot(element, traces, { xaxis, yaxis, ...layout }) {
  const axis = {
    automargin: true, ticklabelstandoff: 4, fixedrange: true, zeroline: false, ticks: "", gridcolor: COLORS.line,
  };
  Plotly.react(element, traces, {
    width: element.clientWidth,
    height: 220,
    margin: { l: 8, r: 22, t: 28, b: 8 },
    font: { family: rootStyle.fontFamily, size: 12, color: COLORS.muted },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    hoverlabel: { bgcolor: "white", bordercolor: COLORS.line, font: { color: COLORS.text } },
    dragmode: false,
    xaxis: { ...axis, ...xaxis },
    yaxis: { ...axis, ...yaxis },
    ...layout,
  }, { displayModeBar: false });
}
