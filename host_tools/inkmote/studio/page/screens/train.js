// Step 5: fine-tuning, as it runs and when it is done.

import { command, get, modelName, state, watch } from "../api.js";
import { Chart } from "../chart.js";
import {
  button,
  count,
  dialog,
  emptyState,
  failure,
  fill,
  h,
  icon,
  labelled,
  link,
  select,
  waiting,
} from "../dom.js";

const GOOD_START = 50;
const FEW_TO_JUDGE_BY = 30;
const NO_EXTRA =
  'training needs one more package; run `pip install "inkmote[train]"` and start the studio again';
const STATUSES = {
  starting: "Starting",
  training: "Training",
  quantizing: "Making the int8 model",
  finished: "Finished",
  stopped: "Stopped",
  failed: "Failed",
};
const plan = { minutes: "3" };
let chosen = "";

/** @param {number} seconds */
const duration = (seconds) =>
  `${Math.floor(Math.round(seconds) / 60)}:${String(Math.round(seconds) % 60).padStart(2, "0")}`;

const isBusy = () => state.runs.some((run) => run.running) || Boolean(state.jobs.train?.running);
const shownRun = () => state.runs.find((run) => run.name === chosen) ?? state.runs.at(-1);

function startForm() {
  const { accepted } = state.counts;
  const base = select(
    state.models.map(({ id, name }) => [id, name]),
    state.model,
  );
  const minutes = h("input", {
    type: "number",
    value: plan.minutes,
    min: "0.01",
    max: "1440",
    step: "any",
    required: true,
  });
  minutes.oninput = () => (plan.minutes = minutes.value);
  const start = button(
    "Start training",
    async () => {
      if (!minutes.reportValidity()) return;
      chosen = "";
      await command("runs", { from: base.value, minutes: minutes.value });
    },
    "primary",
  );
  start.disabled = isBusy() || !state.can_train || accepted < state.least_lines;
  const advice = accepted < GOOD_START ? `${GOOD_START} are a good start. ` : "";
  return [
    h(
      "div",
      "",
      h("h2", "", "A new run"),
      h(
        "p",
        "muted",
        `${count(accepted, "line")} accepted. ${advice}About a fifth is kept out, to judge the result by.`,
      ),
    ),
    h("div", "pair", labelled("Start from", base), labelled("Minutes", minutes)),
    start,
    !state.can_train && failure(NO_EXTRA),
    state.jobs.train?.error && failure(state.jobs.train.error),
  ];
}

/** @param {Run} run */
async function showLog(run) {
  const { lines } = await get(`runs/${run.name}/log`);
  const intro = h("p", "muted", "In the pictures' folder, this command does the same:");
  dialog(
    `Log of ${run.name}`,
    [intro, h("pre", "", run.command), h("pre", "", lines.join("\n") || "Nothing yet.")],
    [],
  ).classList.add("wide");
}

/** @param {Run} run */
function headOf(run) {
  const lines = `${count(run.lines.train, "line")} to learn from, ${run.lines["kept-out"]} kept out`;
  const facts = [
    `From ${modelName(run.from)}`,
    lines,
    run.skipped && `${run.skipped} skipped`,
    run.new_letters && `new letters ${run.new_letters}`,
  ];
  const resume = button("Resume", () => command(`runs/${run.name}/resume`), "primary");
  resume.disabled = isBusy();
  const isInUse = state.model === run.model;
  return [
    h(
      "div",
      "grow",
      h("h2", "", run.name, h("span", `badge ${run.status}`, STATUSES[run.status])),
      h("p", "muted", facts.filter(Boolean).join(" · ")),
    ),
    button("Log", () => showLog(run)),
    run.running && button("Stop", () => command(`runs/${run.name}/stop`)),
    !run.running && run.status !== "finished" && resume,
    run.status === "finished" &&
      (isInUse
        ? h("span", "saved", icon("check"), "In use")
        : button("Use this model", () => command("settings", { model: run.model }), "primary")),
  ];
}

/** @param {Run} run */
function clockOf(run) {
  const budget = 60 * run.minutes;
  const note = run.running
    ? "It goes on if you close this tab."
    : "It resumes from the last point of its curve.";
  return [
    run.error && failure(run.error),
    h(
      "div",
      "progress",
      h("progress", {
        className: "grow",
        value: budget - run.seconds_left,
        max: budget,
        ariaLabel: "Training",
      }),
      h(
        "b",
        "",
        run.status === "quantizing" ? "Nearly done" : `${duration(run.seconds_left)} left`,
      ),
      h("span", "muted", note),
    ),
  ];
}

/** @param {Run} run */
function curvesOf({ history, minutes, running }) {
  if (!history.length) return [running && waiting("The curves begin after a tenth of the time.")];
  /** @param {string} title @param {"cer" | "loss"} key @param {string} unit */
  function curve(title, key, unit) {
    const chart = new Chart(`${title}, over the minutes of training`);
    const dots = history.map((at) => ({
      x: at.minutes,
      y: at[key],
      title: `${at[key].toFixed(2)}${unit}`,
    }));
    const end = Math.max(minutes, dots[dots.length - 1].x);
    chart.show({
      dots,
      xLabel: (x) => duration(60 * x),
      yLabel: (y) => `${y}${unit}`,
      xRange: [0, end],
      fromZero: true,
    });
    return h("div", "column grow", h("span", "muted", title), chart.element);
  }
  return [
    curve("Wrong characters in validation", "cer", "%"),
    curve("Loss in training", "loss", ""),
  ];
}

/** @param {Pieces} pieces */
const marked = (pieces) =>
  h(
    "bdi",
    "text",
    ...pieces.map(([text, isWrong]) =>
      isWrong ? h("mark", text ? "wrong" : "wrong gap", text) : text,
    ),
  );

/** @param {string} title @param {number} before @param {number} after @param {boolean} isBetter */
function figure(title, before, after, isBetter) {
  const shown = (/** @type {number} */ share) => `${Number(share.toFixed(1))}%`;
  const tone = before === after ? "" : isBetter ? "better" : "worse";
  return h(
    "div",
    "figure",
    h("span", "muted", title),
    h("div", "", h("span", "muted", shown(before)), " → ", h("b", tone, shown(after))),
  );
}

/** @param {Run} run @param {Comparison} comparison */
function errorsOf(run, { before, after, wrong, errors }) {
  const rows = errors.map((error) =>
    h(
      "tr",
      "",
      h(
        "td",
        "",
        h(
          "a",
          { href: `#correct/${error.picture}`, title: "Open its picture" },
          h("img", {
            loading: "lazy",
            src: `api/runs/${run.name}/lines/${error.file}`,
            alt: "The line",
          }),
        ),
      ),
      ...[h("bdi", "text", error.label), marked(error.before), marked(error.after)].map((cell) =>
        h("td", "", cell),
      ),
    ),
  );
  const heads = ["Line", "Your label", "Before", "After"].map((title) => h("th", "", title));
  return [
    after.cer > before.cer &&
      h(
        "div",
        "notice warn",
        `It reads these lines worse than ${modelName(run.from)}. Check their labels, accept more lines, or train for longer.`,
      ),
    h(
      "h2",
      "",
      wrong
        ? `${wrong} of ${count(after.lines, "kept-out line")} still wrong`
        : `No error on ${count(after.lines, "kept-out line")}`,
      after.lines < FEW_TO_JUDGE_BY && h("small", "muted", "So few give only a rough figure."),
    ),
    wrong > 0 &&
      h(
        "div",
        "scrolls",
        h("table", "errors", h("thead", "", h("tr", "", ...heads)), h("tbody", "", ...rows)),
      ),
  ];
}

/** @param {HTMLElement} panel @param {Run} run @param {AbortSignal} signal */
async function followRun(panel, run, signal) {
  const now = () => state.runs.find((each) => each.name === run.name) ?? run;
  const [head, clock, curve] = [h("div", "row"), h("div", "stack"), h("div", "curves")];
  watch(
    signal,
    () => [now().status, isBusy()],
    () => fill(head, ...headOf(now())),
  );
  watch(
    signal,
    () => [now().history, now().running],
    () => fill(curve, ...curvesOf(now())),
  );
  if (run.status !== "finished") {
    watch(signal, now, () => fill(clock, ...clockOf(now())));
    return fill(panel, head, clock, curve);
  }
  fill(panel, head, waiting("Reading the kept-out lines with both models…"));
  try {
    /** @type {Comparison} */
    const comparison = await get(`runs/${run.name}/comparison`);
    const { before, after } = comparison;
    const figures = h(
      "div",
      "stack",
      figure("Kept-out lines exactly right", before.exact, after.exact, after.exact > before.exact),
      figure("Their wrong characters", before.cer, after.cer, after.cer < before.cer),
    );
    if (!signal.aborted)
      fill(panel, head, h("div", "outcome", figures, curve), ...errorsOf(run, comparison));
  } catch (error) {
    if (!signal.aborted) fill(panel, head, failure(error), curve);
  }
}

function noRun() {
  const lacking = state.least_lines - state.counts.accepted;
  return lacking > 0
    ? emptyState(
        "curve",
        `Accept ${count(lacking, "more line")} first`,
        "The model learns from the lines that you have accepted.",
        link("#correct", "Correct lines", "primary"),
      )
    : emptyState(
        "curve",
        "Ready to train",
        "A few minutes are enough to start with. Each run makes a new model, so nothing is lost by trying.",
      );
}

/** @param {Visit} visit */
export function showTrain({ root, signal }) {
  const [form, list, panel] = [
    h("section", "panel"),
    h("section", "panel runs"),
    h("section", "panel grow"),
  ];
  let following = new AbortController();

  function drawRun() {
    following.abort();
    following = new AbortController();
    const run = shownRun();
    if (state.jobs.train?.running) fill(panel, waiting("Cutting out your lines…"));
    else if (run) followRun(panel, run, AbortSignal.any([signal, following.signal]));
    else fill(panel, noRun());
  }

  function drawList() {
    const choose = (/** @type {Run} */ run) => () => {
      chosen = run.name;
      drawList();
      drawRun();
    };
    const rows = state.runs.map((run) =>
      button(
        [h("b", "grow", run.name), h("span", `badge ${run.status}`, STATUSES[run.status])],
        choose(run),
        run === shownRun() ? "selected" : "",
      ),
    );
    list.hidden = !rows.length;
    fill(list, ...rows.reverse());
  }

  fill(root, h("div", "column narrow", form, list), panel);
  watch(
    signal,
    () => [state.counts.accepted, state.models, state.jobs.train, isBusy()],
    () => fill(form, ...startForm()),
  );
  watch(signal, () => state.runs.map((run) => run.status), drawList);
  watch(
    signal,
    () => [
      state.jobs.train?.running,
      state.runs.map((run) => run.status === "finished"),
      state.runs.length || state.counts.accepted,
    ],
    drawRun,
  );
}
