// Scripts do not run during print layout, so the page takes the paper's width beforehand and draws every chart.
let expandedLists = [];

addEventListener("beforeprint", () => {
  document.documentElement.classList.add("is-printing");
  expandedLists = [...document.querySelectorAll("details.more:not([open])")];
  for (const list of expandedLists) list.open = true;
  refreshCharts(document);
});

addEventListener("afterprint", () => {
  document.documentElement.classList.remove("is-printing");
  for (const list of expandedLists) list.open = false;
  refreshCharts(document);
});
