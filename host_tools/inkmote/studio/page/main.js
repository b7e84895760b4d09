// The frame around the screens: the steps, the model, and the studio's state.

import { command, onState, refresh, state, watch } from "./api.js";
import { acceptDrops, tellCaptureFailures } from "./bringing.js";
import { count, emptyState, fill, h, icon, link, sentence, toast } from "./dom.js";
import { showCorrect } from "./screens/correct.js";
import { showDeploy } from "./screens/deploy.js";
import { showFields } from "./screens/fields.js";
import { showPictures } from "./screens/pictures.js";
import { showRead } from "./screens/read.js";
import { showTrain } from "./screens/train.js";

const BUSY_POLL_MS = 700;
const IDLE_POLL_MS = 3000;

const STEPS = [
  {
    id: "pictures",
    title: "Pictures",
    purpose: "Bring pictures like those that your camera will take.",
    show: showPictures,
    note: () =>
      state.pictures ? count(state.pictures, state.is_samples ? "sample" : "picture") : "None yet",
  },
  {
    id: "read",
    title: "Read",
    purpose: "See what the model makes of them. Doubtful characters are marked.",
    show: showRead,
    needsPictures: true,
    note: () =>
      state.counts.unread
        ? `${state.counts.unread.toLocaleString("en")} to go…`
        : "What the model sees",
  },
  {
    id: "fields",
    title: "Fields",
    purpose: "For a camera that watches one thing: say where its value is, and what it may be.",
    show: showFields,
    needsPictures: true,
    note: () => (state.fields ? count(state.fields, "field") : "Optional"),
  },
  {
    id: "correct",
    title: "Correct",
    purpose: "Accept or correct each line, least certain first. Only what you accept is learnt.",
    show: showCorrect,
    needsPictures: true,
    note: () => `${count(state.counts.accepted, "line")} accepted`,
  },
  {
    id: "train",
    title: "Train",
    purpose: "Teach the model your lines, and see what that gains.",
    show: showTrain,
    needsPictures: true,
    note: () =>
      state.runs.some((run) => run.running)
        ? "Training…"
        : state.runs.length
          ? count(state.runs.length, "run")
          : "No run yet",
  },
  {
    id: "deploy",
    title: "Deploy",
    purpose: "Try the model on a board, flash it, or take it into your own firmware.",
    show: showDeploy,
    note: () => "To a board",
  },
];

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const modelChoice = /** @type {HTMLSelectElement} */ (part("model"));
let visit = new AbortController();

function here() {
  const [id, subject] = location.hash.slice(1).split("/");
  return {
    at: Math.max(
      STEPS.findIndex((step) => step.id === id),
      0,
    ),
    subject,
  };
}

function drawSteps() {
  const links = STEPS.map((step, at) =>
    h(
      "a",
      { href: `#${step.id}`, ariaCurrent: at === here().at ? "page" : null },
      h("span", "number", String(at + 1)),
      h("span", "", h("b", "", step.title), h("small")),
    ),
  );
  fill(part("steps"), ...links);
  drawNotes();
}

function drawNotes() {
  part("steps")
    .querySelectorAll("small")
    .forEach((note, at) => (note.textContent = STEPS[at].note()));
}

function drawModels() {
  fill(modelChoice, ...state.models.map((model) => h("option", { value: model.id }, model.name)));
  modelChoice.value = state.model;
}

function openScreen() {
  const { at, subject } = here();
  const [step, next] = [STEPS[at], STEPS[at + 1]];
  visit.abort();
  visit = new AbortController();
  document.title = `${step.title} · inkmote studio`;
  part("title").textContent = step.title;
  part("purpose").textContent = step.purpose;
  part("onward").hidden = !next || !state.pictures;
  part("onward").setAttribute("href", `#${next?.id}`);
  fill(part("onward"), `Next: ${next?.title}`, icon("right"));
  drawSteps();
  const root = h("div", `screen ${step.id}`);
  fill(part("screen"), root);
  if (step.needsPictures && !state.pictures) {
    const first = link("#pictures", "Bring pictures", "primary");
    fill(
      root,
      emptyState(
        "picture",
        "No pictures yet",
        "This step works on pictures: yours, or samples.",
        first,
      ),
    );
  } else {
    step.show({ root, signal: visit.signal, subject });
  }
}

async function hear() {
  try {
    await refresh();
    part("offline").hidden = true;
  } catch (error) {
    fill(part("offline"), sentence(error));
    part("offline").hidden = false;
  }
}

function start() {
  fill(
    part("folder"),
    h("small", "", "Folder"),
    h("bdi", { title: state.folder }, state.folder.split(/[/\\]/).pop()),
  );
  modelChoice.onchange = () =>
    command("settings", { model: modelChoice.value }).finally(drawModels);
  onState(undefined, drawNotes);
  watch(undefined, () => [state.models, state.model], drawModels);
  watch(undefined, () => [state.model, state.is_samples, state.pictures > 0], openScreen);
  addEventListener("hashchange", openScreen);
  // Files may have changed while another window was in front. A failure shows at the next poll.
  addEventListener("focus", () => command("look-again").catch(() => {}));
  acceptDrops();
  tellCaptureFailures();
}

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

addEventListener("unhandledrejection", (event) => toast(event.reason, "bad"));
for (await hear(); !state; await hear()) await sleep(IDLE_POLL_MS);
start();
for (let idle = 0; ; idle += BUSY_POLL_MS) {
  await sleep(BUSY_POLL_MS);
  const isBusy =
    state.counts.unread ||
    [...state.runs, ...Object.values(state.jobs)].some((each) => each?.running);
  if (isBusy || idle >= IDLE_POLL_MS) {
    idle = 0;
    await hear();
  }
}
