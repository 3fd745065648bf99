// Searches, filters, sorts and pages a list of features, which arrives worst first.
const COMPARATORS = {
  severity: () => 0,
  score: (a, b) => (b.score ?? -1) - (a.score ?? -1),
  alerts: (a, b) => b.alert_count - a.alert_count,
  name: (a, b) => a.name.localeCompare(b.name, "en", { numeric: true }),
};

// Calls `show` with the current page and with all matches, now and after each change.
function initializeFilters(section, features, show) {
  const controls = section.querySelector(".filters");
  if (!controls) return show(features, features);
  const getControl = (name) => controls.querySelector(`[name=${name}]`);
  const [search, verdict, order, previous, next] = ["search", "verdict", "order", "previous", "next"].map(getControl);
  const pageSize = Number(controls.dataset.pageSize);
  let offset = 0;

  function update() {
    const matches = features
      .filter(({ name }) => name.toLowerCase().includes(search.value.toLowerCase()))
      .filter(({ verdicts }) => !verdict.value || verdicts.includes(verdict.value))
      .sort(COMPARATORS[order.value]);
    const page = matches.slice(offset, offset + pageSize);
    controls.querySelector("output").textContent = page.length
      ? `${offset + 1}–${offset + page.length} of ${matches.length}` : "No match";
    // A button with the attribute `disabled` would lose the keyboard focus.
    previous?.setAttribute("aria-disabled", offset === 0);
    next?.setAttribute("aria-disabled", offset + pageSize >= matches.length);
    show(page, matches);
  }

  controls.addEventListener("input", () => { offset = 0; update(); });
  for (const [button, step] of [[previous, -pageSize], [next, pageSize]]) {
    button?.addEventListener("click", () => {
      if (button.ariaDisabled === "true") return;
      offset += step;
      update();
    });
  }
  return update();
}
