// Draws a chart when it nears the viewport, and again when its width changes, because its labels depend on that.
const charts = new Map();

function refreshChart(element) {
  const chart = charts.get(element);
  if (!element.checkVisibility() || !element.clientWidth || element.clientWidth === chart.drawnWidth) return;
  chart.drawnWidth = element.clientWidth;
  chart.draw();
}

const intersectionObserver = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => refreshChart(entry.target)),
  { rootMargin: "600px" },
);

// Drawing changes an element's height, which a ResizeObserver's own callback must not do.
const resizeObserver = new ResizeObserver((entries) => requestAnimationFrame(() => {
  for (const { target } of entries) if (charts.get(target).drawnWidth) refreshChart(target);
}));

// Sets the function that draws `element`. A chart that is already drawn is replaced at once.
function scheduleChart(element, draw) {
  const wasDrawn = charts.get(element)?.drawnWidth !== undefined;
  charts.set(element, { draw, drawnWidth: wasDrawn ? -1 : undefined });
  intersectionObserver.observe(element);
  resizeObserver.observe(element);
  if (wasDrawn) refreshChart(element);
}

function refreshCharts(container) {
  for (const element of container.querySelectorAll(".chart")) if (charts.has(element)) refreshChart(element);
}

// The toggle event does not bubble.
addEventListener("toggle", (event) => refreshCharts(event.target), { capture: true });
