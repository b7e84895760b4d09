// Step 6: the boards that the model fits, and the ways onto one.

import { command, cropUrl, currentModel, get, send, state, watch } from "../api.js";
import { portOptions } from "../bringing.js";
import {
  button,
  dialog,
  emptyState,
  failure,
  fill,
  h,
  icon,
  kilobytes,
  labelled,
  select,
  sentence,
  waiting,
} from "../dom.js";
import { looking } from "../readings.js";

const NOTE =
  "Sizes are calculated. The manual's page on boards says which have been tried, and how.";

/** @param {number} used @param {number} available */
const gauge = (used, available) =>
  h(
    "td",
    "",
    h(
      "div",
      "gauge",
      `${Math.round(used / 1024)} of ${kilobytes(available)}`,
      h("progress", { value: used, max: available }),
    ),
  );

/** @param {Board} board */
async function emulate({ board }) {
  const place = await get("place", { id: looking.at });
  await command("emulate", { board, picture: place.id });
}

/** @param {Board} board */
async function confirmFlash({ board }) {
  const ports = await portOptions();
  const port = select([["", "Find it for me"], ...ports], "");
  const flash = async () => {
    box.close();
    await command("flash", { board, port: port.value });
  };
  const box = dialog(
    `Flash ${board}?`,
    [
      h(
        "p",
        "",
        `This replaces the program on the board with inkmote's serial reader and the model ${currentModel().name}. The first build downloads the board's tools, and takes minutes.`,
      ),
      ports.length
        ? labelled("Port", port)
        : h("div", "notice warn", "No board is plugged in. Connect it with a data cable first."),
    ],
    [button("Flash", flash, "primary")],
    "Cancel",
  );
}

/** @param {Board} board */
function rowOf(board) {
  const [tries, flashes] = [
    button("Emulate", () => emulate(board), "small"),
    button("Flash…", () => confirmFlash(board), "small"),
  ];
  tries.disabled = !state.pictures || Boolean(state.jobs.emulate?.running);
  flashes.disabled = Boolean(state.jobs.flash?.running);
  return h(
    "tr",
    "",
    h("td", "", h("b", "", board.board)),
    h("td", "", board.fits ? h("span", "badge sure", "Fits") : h("span", "badge bad", "Too small")),
    gauge(board.flash_bytes, board.flash_available),
    gauge(board.ram_bytes, board.ram_available),
    h(
      "td",
      "",
      h(
        "div",
        "row end",
        board.fits && board.emulated && tries,
        board.fits && board.flashed && flashes,
      ),
    ),
  );
}

/** @param {{corners: Corners | null, text: string, host_text: string, instructions: number, ram_bytes: number}} line @param {Picture} picture */
function triedLine(line, picture) {
  const cost = `${(line.instructions / 1e6).toFixed(1)} million instructions · ${kilobytes(line.ram_bytes)} of RAM`;
  const agrees = line.text === line.host_text;
  return h(
    "div",
    "line",
    line.corners && h("img", { src: cropUrl(picture, line.corners), alt: "The line" }),
    h(
      "span",
      "row",
      h("bdi", "text", line.text || "(nothing)"),
      h(
        "span",
        agrees ? "badge sure" : "badge bad",
        agrees ? "Same as here" : `Here: ${line.host_text}`,
      ),
    ),
    h("small", "muted", cost),
  );
}

function emulation() {
  const job = state.jobs.emulate;
  if (job?.running)
    return [waiting("Building the firmware and reading. The first time takes a minute.")];
  if (job?.error) return [failure(job.error)];
  if (!job) {
    const how = state.pictures ? "Choose Emulate beside a board." : "Bring a picture first.";
    return [
      h(
        "p",
        "muted",
        `${how} Its real firmware then reads your picture in an emulator, with no hardware needed.`,
      ),
    ];
  }
  const { board, model, picture, lines } = job.result;
  const intro = h("p", "muted", `${model} on ${board}, reading `, h("bdi", "", picture.name));
  return [
    intro,
    h("div", "lines", ...lines.map((/** @type {any} */ line) => triedLine(line, picture))),
  ];
}

function flashing() {
  const job = state.jobs.flash;
  if (!job) return null;
  if (job.running)
    return h(
      "div",
      "notice",
      h("i", "spinner"),
      "Building and flashing. Leave the board plugged in.",
    );
  return job.error
    ? failure(job.error)
    : h(
        "div",
        "notice good",
        `${job.result.board} passed its self-test with ${job.result.model} on ${job.result.port}.`,
      );
}

/** @param {string} kind @param {string} name */
async function download(kind, name) {
  const href = URL.createObjectURL(await (await send(`download/${kind}`)).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function downloads() {
  const esphome = button([icon("download"), "ESPHome component"], () =>
    download("esphome", "inkmote_esphome.zip"),
  );
  esphome.disabled = !state.fields;
  return h(
    "section",
    "panel",
    h("h2", "", "In your own firmware"),
    button([icon("download"), "Library"], () => download("library", "inkmote_model.zip")),
    h(
      "small",
      "muted",
      `The model${state.fields ? " and your fields" : ""}, for Arduino, PlatformIO and ESP-IDF.`,
    ),
    esphome,
    h(
      "small",
      "muted",
      state.fields
        ? "Each field becomes a sensor in Home Assistant."
        : "It needs a field, which becomes a sensor in Home Assistant.",
    ),
  );
}

function unusedRun() {
  const run = state.runs.findLast((each) => each.status === "finished");
  if (!run || state.runs.some((each) => each.model === state.model)) return null;
  const text = h("span", "", `You have trained ${run.name}, but this is ${currentModel().name}.`);
  return h(
    "div",
    "notice warn brief",
    text,
    button(`Use ${run.name}`, () => command("settings", { model: run.model }), "quiet"),
  );
}

/** @param {Visit} visit */
export async function showDeploy({ root, signal }) {
  fill(root, waiting("Measuring the model against the boards…"));
  /** @type {{model_bytes: number, boards: Board[]} | void} */
  const answer = await get("boards").catch((error) =>
    fill(root, emptyState("warning", "The model cannot be opened", sentence(error))),
  );
  if (!answer) return;
  const { model_bytes: size, boards } = answer;
  const [rows, tried, flashed] = [h("tbody"), h("section", "panel grow"), h("div", "stack")];
  const heads = ["Board", "", "Flash", "RAM for a short line", ""].map((title) =>
    h("th", "", title),
  );
  const title = h(
    "h2",
    "",
    `${currentModel().name} fits ${boards.filter((board) => board.fits).length} of ${boards.length} boards`,
    h("small", "muted", kilobytes(size)),
  );
  const table = h("div", "scrolls", h("table", "", h("thead", "", h("tr", "", ...heads)), rows));
  fill(
    root,
    h("section", "panel grow", title, unusedRun(), flashed, table, h("small", "muted", NOTE)),
    h("div", "column side", tried, downloads()),
  );
  watch(
    signal,
    () => state.jobs,
    () => {
      fill(rows, ...boards.map(rowOf));
      fill(tried, h("h2", "", "On an emulated board"), ...emulation());
      fill(flashed, flashing());
    },
  );
}
