// Step 2: what the model reads in one picture, and what it saw.

import { get, latestOnly } from "../api.js";
import { count, emptyState, failure, fill, h, link, waiting } from "../dom.js";
import { confidenceBadge, looking, markedText, Pager, toneOf } from "../readings.js";
import { Stage } from "../stage.js";

/** @typedef {Guess & {saw: string}} Seen */

const CROWDED = "More looks like text than one picture may have. Read it in parts, with fields.";

/** @param {Visit} visit */
export function showRead({ root, signal, subject }) {
  /** @type {Seen[]} */
  let lines = [];
  let selected = -1;
  const [title, list, foot, latest] = [h("h2"), h("div", "lines"), h("div", "row"), latestOnly()];
  const stage = new Stage({ onSelect: choose });
  const tags = h("input", { type: "checkbox", checked: true, onchange: drawBoxes });

  function drawBoxes() {
    stage.setBoxes(
      lines.map(({ corners, text, confidence }, at) => ({
        corners,
        label: tags.checked ? text : "",
        tone: toneOf(confidence),
        selected: at === selected,
      })),
    );
  }

  /** @param {number} index */
  function choose(index) {
    selected = index;
    list.querySelectorAll(".line").forEach((row, at) => {
      if (row.classList.toggle("selected", at === index)) row.scrollIntoView({ block: "nearest" });
    });
    drawBoxes();
  }

  /** @param {Seen} line @param {number} at */
  function rowOf(line, at) {
    const onclick = () => {
      choose(at);
      stage.reveal(line.corners);
    };
    const head = h("span", "row", markedText(line), confidenceBadge(line.confidence));
    return h(
      "button",
      { className: "line", onclick },
      head,
      h("img", { src: line.saw, alt: "What the model saw" }),
    );
  }

  const pager = new Pager(signal, async (place) => {
    if (!signal.aborted) history.replaceState(null, "", `#read/${place.id}`);
    fill(list, waiting("Reading…"));
    fill(foot, link(`#correct/${place.id}`, "Correct this picture", "grow"));
    try {
      /** @type {{size: Point, lines: Seen[], crowded: boolean} | null} */
      const reading = await latest(get(`pictures/${place.id}/reading`));
      if (!reading) return;
      [lines, selected] = [reading.lines, -1];
      stage.show(place, reading.size);
      title.textContent = count(lines.length, "line");
      const none = emptyState(
        "picture",
        "No text found",
        "Try another model, or draw a box around it under Correct.",
      );
      fill(
        list,
        reading.crowded && h("div", "notice warn", CROWDED),
        ...lines.map(rowOf),
        !lines.length && none,
      );
    } catch (error) {
      lines = [];
      fill(list, failure(error));
    }
    drawBoxes();
  });
  const bar = h("div", "row", pager.element, h("label", "inline", tags, "Show text"));
  const hint = h("p", "muted", "Under each is what the model saw. Orange is doubtful.");
  fill(
    root,
    h("div", "column grow", bar, stage.element),
    h("section", "panel side", h("div", "", title, hint), list, foot),
  );
  pager.go(subject ?? looking.at);
}
