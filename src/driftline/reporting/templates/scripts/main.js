// Connects each monitor's <article> to the JSON inside it.
const DRIVER_CATEGORY_LIMIT = 10;

const CHART_TYPES = {
  share: drawShareTimeline,
  auc: drawAucTimeline,
  volume: drawVolumeTimeline,
  metric: drawMetricTimeline,
  outcome: (element, { outcomes }, role) => drawDistribution(element, outcomes[role], DRIVER_CATEGORY_LIMIT),
  driver: (element, { features }, index) => drawDistribution(element, features[index].bins, DRIVER_CATEGORY_LIMIT),
  distribution: (element, { features }, index) => drawDistribution(element, features[index].bins),
};

for (const article of document.querySelectorAll("article")) {
  const data = JSON.parse(article.querySelector("script").textContent);
  for (const element of article.querySelectorAll("[data-chart]")) {
    scheduleChart(element, () => CHART_TYPES[element.dataset.chart](element, data, element.dataset.key));
  }
  for (const section of article.querySelectorAll(".heat-map")) initializeHeatMap(section, data);
  for (const section of article.querySelectorAll(".features")) initializeFeatureList(section, data);
}

// In a notebook's srcdoc frame, a fragment link would load the notebook's own address.
for (const link of document.querySelectorAll("a[href^='#']")) {
  link.addEventListener("click", (event) => {
    if (location.href !== "about:srcdoc") return;
    event.preventDefault();
    document.querySelector(link.getAttribute("href")).scrollIntoView();
  });
}
