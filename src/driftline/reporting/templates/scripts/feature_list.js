// Shows the rows of "All features" that the filters select. Rows of other pages stay in order, for printing.
function initializeFeatureList(section, { features }) {
  const list = section.querySelector(".feature-rows");
  const rows = new Map(features.map((feature, index) => [feature, list.children[index]]));
  initializeFilters(section, features, (page, matches) => {
    for (const [feature, row] of rows) row.classList.toggle("other-page", !page.includes(feature));
    list.replaceChildren(...matches.map((feature) => rows.get(feature)));
  });
}
