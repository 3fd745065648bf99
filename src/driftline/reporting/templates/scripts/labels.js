// Turns users' text and windows into axis labels that fit the chart's width.
const NARROW_CHART_PIXELS = 450;
// The widest window label, such as "Oct 28–Nov 3", with a gap.
const WINDOW_LABEL_PIXELS = 100;

// Plotly reads tags and entities in every label, so user data must be escaped.
const escapeHtml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const isNarrow = (element) => element.clientWidth < NARROW_CHART_PIXELS;

// The length of a label that takes its room from the plot's width.
const getRowLabelLength = (element) => (isNarrow(element) ? 12 : 28);

function truncateMiddle(text, length) {
  const characters = [...text];
  if (characters.length <= length) return text;
  // Generated names tend to differ at the end, so both ends stay.
  const tail = Math.floor(length / 3);
  return `${characters.slice(0, length - tail - 1).join("")}…${characters.slice(-tail).join("")}`;
}

// Labels are placed at numeric indexes: Plotly would merge equal ones, and read "007" or "2024-01" as values.
const buildLabelAxis = (labels, maxLength) => ({
  tickvals: [...labels.keys()],
  ticktext: labels.map((label) => escapeHtml(truncateMiddle(label, maxLength))),
  showgrid: false,
});

// Labels the newest window, and each earlier one that has room within `plotWidth` pixels.
function buildWindowAxis(labels, positions, range, plotWidth) {
  const minDistance = (WINDOW_LABEL_PIXELS * (range[1] - range[0])) / Math.max(plotWidth, 1);
  const indexes = [];
  for (const index of [...positions.keys()].reverse()) {
    if (!indexes.length || positions[indexes[0]] - positions[index] >= minDistance) indexes.unshift(index);
  }
  return {
    type: "linear", range, tickangle: 0, showgrid: false, ticks: "outside", tickcolor: COLORS.reference,
    ticklabeloverflow: "allow",
    tickvals: indexes.map((index) => positions[index]),
    ticktext: indexes.map((index) => labels[index].join("<br>")),
  };
}
