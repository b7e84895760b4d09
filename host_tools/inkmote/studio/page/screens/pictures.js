// Step 1: the folder's pictures, and the ways to add some.

import { command, get, latestOnly, pictureUrl, state, watch } from "../api.js";
import { chooseFiles, openCameraBoard, openWebcam } from "../bringing.js";
import {
  button,
  count,
  dialog,
  emptyState,
  failure,
  fill,
  h,
  icon,
  iconButton,
  select,
  sentence,
  waiting,
} from "../dom.js";

const query = { show: "all", find: "", page: "0" };

/** @param {string} [first] the first one's class */
const sources = (first) => [
  button([icon("add"), "Add files"], chooseFiles, first),
  button([icon("camera"), "Webcam"], openWebcam),
  button([icon("chip"), "Camera board"], openCameraBoard),
];

function listProblems() {
  const more = state.problem_count - state.problems.length;
  const items = state.problems.map((problem) => h("li", "", sentence(problem)));
  dialog(
    "Skipped files",
    [h("ul", "problems", ...items, more > 0 && h("li", "", `… and ${more} more`))],
    [],
  );
}

function notices() {
  const [first, { capture }] = [state.problems[0], state.jobs];
  const skipped = h("b", "", `Skipped ${count(state.problem_count, "file")}.`);
  return [
    state.is_samples &&
      h(
        "div",
        "notice",
        "These are rendered samples. Once you add pictures of your own, the studio starts afresh with those.",
      ),
    first &&
      h(
        "div",
        "notice warn brief",
        skipped,
        sentence(first),
        button("Show all", listProblems, "quiet"),
      ),
    capture?.running &&
      h(
        "div",
        "notice brief",
        h("i", "spinner"),
        h("span", "", "Taking pictures with the camera board…"),
        button("Stop", () => command("capture/stop"), "quiet"),
      ),
  ];
}

function welcome() {
  const { samples } = state.jobs;
  return h(
    "div",
    "dropzone",
    emptyState(
      "picture",
      "Drop pictures here",
      "Whole photos or crops of single lines; fifty are a good start. They are copied into your folder, and stay on this computer.",
      ...sources("primary"),
    ),
    samples?.running
      ? waiting("Rendering samples…")
      : h(
          "div",
          "row muted",
          "Nothing at hand?",
          button("Try it with samples", () => command("samples")),
        ),
    samples?.error && failure(samples.error),
  );
}

/** @param {Card} card */
function cardOf(card) {
  const text = card.text
    ? h("bdi", "text", card.text)
    : h("i", "muted", card.read ? "no text" : "reading…");
  return h(
    "a",
    { className: "card", href: `#read/${card.id}`, title: card.name },
    h("img", { loading: "lazy", src: pictureUrl(card, "small"), alt: "" }),
    card.done && h("span", { className: "done", title: "Labelled" }, icon("check")),
    h("div", "caption", text),
    h("bdi", "name", card.name),
  );
}

/** @param {Visit} visit */
export function showPictures({ root, signal }) {
  const top = h("div", "stack");
  watch(
    signal,
    () => [state.problems, state.problem_count, state.jobs.capture],
    () => fill(top, ...notices()),
  );
  if (!state.pictures) {
    watch(
      signal,
      () => state.jobs.samples,
      () => fill(root, top, welcome()),
    );
    return;
  }
  const [grid, pages, latest] = [h("div", "grid"), h("div", "pager"), latestOnly()];
  /** Cards that have not changed stay, with their focus. @type {Map<string, HTMLElement>} */
  let shown = new Map();

  /** @param {Partial<typeof query>} [change] */
  async function load(change) {
    /** @type {{total: number, page: number, pages: number, pictures: Card[]} | null} */
    const list = await latest(get("pictures", Object.assign(query, change)));
    if (!list) return;
    const keys = list.pictures.map((card) => JSON.stringify(card));
    if (!keys.length || String(keys) !== String([...shown.keys()])) {
      shown = new Map(keys.map((key, at) => [key, shown.get(key) ?? cardOf(list.pictures[at])]));
      fill(
        grid,
        ...shown.values(),
        !list.total && emptyState("picture", "No such picture", "Change the search or the filter."),
      );
    }
    if (change) grid.scrollTop = 0;
    const turn = (/** @type {number} */ by) => () =>
      load({ page: String((list.page + by + list.pages) % list.pages) });
    fill(
      pages,
      h("span", "muted", `Page ${list.page + 1} of ${list.pages}`),
      iconButton("left", "Previous page", turn(-1)),
      iconButton("right", "Next page", turn(1)),
    );
    pages.hidden = list.pages === 1;
  }

  const find = h("input", {
    type: "search",
    placeholder: "Find a name or text",
    ariaLabel: "Find",
    value: query.find,
  });
  find.oninput = () => load({ find: find.value, page: "0" });
  const kinds = [
    ["all", "All"],
    ["open", "To correct"],
    ["done", "Labelled"],
  ];
  const filter = Object.assign(
    select(kinds, query.show, (show) => load({ show, page: "0" })),
    { ariaLabel: "Show" },
  );
  const again = iconButton("again", "Look in the folder again", () => command("look-again"));
  fill(
    root,
    h("div", "row", ...sources(), again, h("span", "grow"), find, filter, pages),
    top,
    grid,
  );
  watch(
    signal,
    () => [state.version, state.counts],
    () => load(),
  );
}
