const HISTOGRAM_LABEL_LENGTH = 24;

// The reference against production for one feature. Ranges overlay as a histogram; categories are horizontal
// bars, which fit long labels.
function drawDistribution(element, bins, categoryLimit = Infinity) {
  const isHistogram = bins.bin_kind.includes("range");
  const isTruncated = !isHistogram && bins.bin.length > categoryLimit;
  const binIndexes = [...bins.bin.keys()];
  const getGap = (index) => Math.abs(bins.production_share[index] - bins.reference_share[index]);
  if (isTruncated) binIndexes.sort((a, b) => getGap(b) - getGap(a)).splice(categoryLimit);

  const labels = binIndexes.map((index) => (
    (bins.bin[index] || "(empty)") + (bins.bin_kind[index] === "new_category" ? " (new)" : "")
  ));
  const [position, length] = isHistogram ? ["x", "y"] : ["y", "x"];
  const buildBars = (name, shares, color, width) => ({
    type: "bar", orientation: isHistogram ? "v" : "h", name, width, marker: { color },
    [position]: [...binIndexes.keys()], [length]: binIndexes.map((index) => shares[index]),
    hovertext: labels.map(escapeHtml), hovertemplate: `%{hovertext}<br>${name}: %{${length}:.1%}<extra></extra>`,
  });
  // Rotated labels take their room from the height.
  const labelLength = Math.min(HISTOGRAM_LABEL_LENGTH, Math.max(...labels.map((label) => label.length)));
  const histogramHeight = 220 + labelLength * (isNarrow(element) ? 7 : 4);
  drawPlot(element, [
    buildBars("Reference", bins.reference_share, COLORS.reference, isHistogram ? 0.96 : 0.84),
    buildBars("Production", bins.production_share, COLORS.production, isHistogram ? 0.5 : 0.4),
  ], {
    barmode: "overlay",
    height: isHistogram ? histogramHeight : Math.max(200, (isTruncated ? 80 : 60) + 19 * labels.length),
    [`${position}axis`]: {
      ...buildLabelAxis(labels, isHistogram ? HISTOGRAM_LABEL_LENGTH : getRowLabelLength(element)),
      autorange: isHistogram || "reversed",
      autotickangles: isNarrow(element) ? [0, -90] : [0, -40, -90], ticklabeloverflow: "allow",
    },
    [`${length}axis`]: {
      tickformat: ".1~%", nticks: isNarrow(element) ? 4 : 6, tickangle: 0,
      title: { text: isTruncated ? `The ${categoryLimit} that moved most` : "", font: { size: 12 } },
    },
  });
}
