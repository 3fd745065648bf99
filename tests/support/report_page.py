"""What a user does with the HTML report, in the terms that both browser drivers share."""

import json
import time

TIMEOUT_SECONDS = 30
# Resolves after the observers of the current frame, and the drawing that they request, have run.
NEXT_FRAMES = """(async () => {
    for (let index = 0; index < 4; index++) await new Promise(requestAnimationFrame);
})()"""


class ReportPage:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, width=1200):
        """Load the page, and scroll through it so that every visible chart is drawn."""
        self.driver.resize(width, 800)
        self.driver.navigate(path.as_uri())
        self.driver.evaluate(
            f"""(async () => {{
                const deadline = performance.now() + {1000 * TIMEOUT_SECONDS};
                for (const chart of document.querySelectorAll(".chart")) {{
                    while (chart.checkVisibility() && !chart.data) {{
                        chart.scrollIntoView();
                        await {NEXT_FRAMES};
                        if (performance.now() > deadline) throw new Error("A chart was not drawn.");
                    }}
                }}
                scrollTo(0, 0);
            }})()"""
        )
        return self

    def resize(self, width, height=800):
        self.driver.resize(width, height)
        self.driver.evaluate(NEXT_FRAMES)

    def map_elements(self, selector, expression):
        """Return the value of a JavaScript expression for each visible `element` that `selector` matches."""
        return self.driver.evaluate(
            f"""[...document.querySelectorAll({json.dumps(selector)})]
                .filter((element) => element.checkVisibility()).map((element) => ({expression}))"""
        )

    def get_texts(self, selector):
        texts = self.map_elements(selector, "element.innerText ?? element.textContent")
        return [" ".join(text.split()) for text in texts]

    def get_text(self, selector):
        [text] = self.get_texts(selector)
        return text

    def get_boxes(self, selector):
        return self.map_elements(selector, "element.getBoundingClientRect().toJSON()")

    def get_trace_values(self, selector, field):
        """Return a field of each trace of the first chart that `selector` matches."""
        return self.map_elements(selector, f"element.data.map((trace) => trace.{field})")[0]

    def get_focused_name(self):
        return self.driver.evaluate("document.activeElement.name ?? document.activeElement.tagName")

    def hover(self, selector, index=0):
        self.driver.evaluate(
            f"document.querySelectorAll({json.dumps(selector)})[{index}].scrollIntoView({{block: 'center'}})"
        )
        self.driver.evaluate(NEXT_FRAMES)
        box = self.get_boxes(selector)[index]
        self.driver.move_pointer(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.driver.evaluate(NEXT_FRAMES)

    def click(self, selector, index=0):
        self.hover(selector, index)
        self.driver.click_pointer()
        self.driver.evaluate(NEXT_FRAMES)

    def press_key(self, key):
        self.driver.press_key(key)
        self.driver.evaluate(NEXT_FRAMES)

    def set_value(self, selector, value):
        """Type into a search box, or choose from a list."""
        self.driver.evaluate(
            f"""(async () => {{
                const control = document.querySelector({json.dumps(selector)});
                control.value = {json.dumps(value)};
                for (const type of ["input", "change"]) {{
                    control.dispatchEvent(new Event(type, {{bubbles: true}}));
                }}
                await {NEXT_FRAMES};
            }})()"""
        )

    def wait_for_text(self, selector):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (texts := self.get_texts(selector)):
            assert time.monotonic() < deadline, f"Nothing matches {selector}."
        return texts[0]
