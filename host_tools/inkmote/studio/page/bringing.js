// The ways in which pictures come: as files, from a webcam, and from a camera board.

import { command, get, send, state, watch } from "./api.js";
import {
  button,
  count,
  dialog,
  failure,
  fill,
  h,
  icon,
  labelled,
  select,
  sentence,
  toast,
  waiting,
} from "./dom.js";

const LARGEST_FILE_MB = 256;

/** @param {File} file @returns {Promise<boolean>} whether it was new */
async function upload(file) {
  if (file.size >= LARGEST_FILE_MB * 2 ** 20)
    throw new Error(`${file.name}: over ${LARGEST_FILE_MB} MB; scale it down`);
  const query = new URLSearchParams({ name: file.name, taken: String(file.lastModified / 1000) });
  return Boolean(
    (await (await send(`pictures?${query}`, { method: "POST", body: file })).json()).name,
  );
}

/** @param {File[]} files */
async function addFiles(files) {
  const refusals = [];
  let added = 0;
  for (const [at, file] of files.entries()) {
    toast(`Adding ${at + 1} of ${files.length}…`);
    try {
      added += Number(await upload(file));
    } catch (error) {
      refusals.push(h("li", "", sentence(error)));
    }
  }
  const known = files.length - added - refusals.length;
  toast(`Added ${count(added, "picture")}${known ? `; the folder already had ${known}` : ""}.`);
  if (refusals.length)
    dialog(`Skipped ${count(refusals.length, "file")}`, [h("ul", "problems", ...refusals)], []);
  await command("look-again");
  location.hash = "pictures";
}

export function chooseFiles() {
  const input = h("input", { type: "file", multiple: true, accept: "image/*" });
  input.onchange = () => addFiles([...(input.files ?? [])]);
  input.click();
}

/** @param {FileSystemEntry} entry @returns {Promise<File[]>} */
async function filesIn(entry) {
  if (entry.isFile)
    return [
      await new Promise((...ends) => /** @type {FileSystemFileEntry} */ (entry).file(...ends)),
    ];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((...ends) => reader.readEntries(...ends));
    if (!batch.length) return files;
    for (const each of batch) if (!each.name.startsWith(".")) files.push(...(await filesIn(each)));
  }
}

export function acceptDrops() {
  addEventListener(
    "dragstart",
    (event) => event.target instanceof HTMLImageElement && event.preventDefault(),
  );
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener(
    "dragleave",
    (event) => event.relatedTarget || document.body.classList.remove("dropping"),
  );
  addEventListener("drop", async (event) => {
    document.body.classList.remove("dropping");
    const items = [...(event.dataTransfer?.items ?? [])].filter((item) => item.kind === "file");
    if (!items.length) return;
    event.preventDefault();
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : (item.getAsFile() ?? []);
    });
    await addFiles((await Promise.all(found)).flat());
  });
}

/** @param {HTMLVideoElement} video */
async function snapshot(video) {
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  canvas.getContext("2d")?.drawImage(video, 0, 0);
  const time = new Date().toLocaleString("sv").replace(" ", "_").replaceAll(":", "");
  return new File(
    [await canvas.convertToBlob({ type: "image/jpeg", quality: 0.95 })],
    `webcam_${time}.jpg`,
  );
}

export async function openWebcam() {
  const video = h("video", { muted: true, hidden: true });
  const status = h(
    "div",
    "",
    waiting("Waiting for the camera. Your browser may ask for permission."),
  );
  let taken = 0;
  const take = button(
    [icon("camera"), "Take a picture"],
    async () => {
      try {
        taken += Number(await upload(await snapshot(video)));
        fill(status, h("p", "muted", `Saved ${count(taken, "picture")}.`));
      } catch (error) {
        fill(status, failure(error));
      }
    },
    "primary",
  );
  take.disabled = true;
  video.onplaying = () => {
    take.disabled = video.hidden = false;
    take.focus();
    fill(status, h("p", "muted", "Vary the light and the text, as they will vary later."));
  };
  const box = dialog("Webcam", [video, status], [take], "Done");
  const closed = new Promise((resolve) => box.addEventListener("close", resolve));
  try {
    const stream = await navigator.mediaDevices.getUserMedia({ video: { width: { ideal: 1280 } } });
    video.srcObject = stream;
    video.play().catch((error) => box.open && fill(status, failure(error)));
    await closed;
    stream.getTracks().forEach((track) => track.stop());
  } catch (error) {
    const isDenied = error instanceof DOMException && error.name === "NotAllowedError";
    const remedy = isDenied
      ? "allow it beside the address bar"
      : "plug one in, or close the program that has it";
    fill(status, failure(`the browser gives no camera; ${remedy}`));
  }
  if (taken) await command("look-again");
}

/** @returns {Promise<string[][]>} the USB serial ports, as options */
export async function portOptions() {
  /** @type {{ports: {device: string, name: string}[]}} */
  const { ports } = await get("ports");
  return ports.map(({ device, name }) => [device, `${device} (${name})`]);
}

/** Those that come after its dialog was closed. */
export function tellCaptureFailures() {
  watch(
    undefined,
    () => state.jobs.capture,
    () => {
      const error = state.jobs.capture?.error;
      if (error && !document.querySelector("dialog")) toast(error, "bad");
    },
  );
}

export async function openCameraBoard() {
  const ports = await portOptions();
  const url = h("input", {
    placeholder: "http://camera.local/capture",
    required: true,
    spellcheck: false,
  });
  const [light, flip] = [true, false].map((checked) => h("input", { type: "checkbox", checked }));
  const number = h("input", {
    type: "number",
    value: "10",
    min: "1",
    max: "10000",
    required: true,
  });
  const interval = h("input", {
    type: "number",
    value: "2",
    min: "0",
    max: "86400",
    step: "any",
    required: true,
  });
  const [settings, status] = [h("div"), h("div")];
  const port = select(
    [...ports, ["", "A camera on the network"]],
    ports[0]?.[0] ?? "",
    drawSettings,
  );

  function drawSettings() {
    const switches = h(
      "div",
      "pair",
      h("label", "inline", light, "With its light"),
      h("label", "inline", flip, "Upside down"),
    );
    fill(
      settings,
      port.value ? switches : labelled("The address at which it gives a picture", url),
    );
  }

  async function start() {
    if (![...box.querySelectorAll("input")].every((input) => input.reportValidity())) return;
    const camera = { port: port.value, url: url.value, light: light.checked, flip: flip.checked };
    await command("capture", { ...camera, count: number.value, interval: interval.value }).catch(
      (error) => fill(status, failure(error)),
    );
  }

  const take = button("Take pictures", start, "primary");
  const advice =
    "A board on USB needs inkmote's camera firmware, which you can flash under Deploy.";
  const box = dialog(
    "Camera board",
    [
      h("p", "muted", ports.length ? advice : `None is plugged in. ${advice}`),
      labelled("From", port),
      settings,
      h("div", "pair", labelled("Pictures", number), labelled("Seconds between them", interval)),
      status,
    ],
    [take],
  );
  drawSettings();
  const open = new AbortController();
  box.addEventListener("close", () => open.abort());
  watch(
    open.signal,
    () => state.jobs.capture,
    () => {
      const job = state.jobs.capture;
      take.disabled = Boolean(job?.running);
      if (job?.running)
        fill(status, waiting("Taking pictures. This goes on if you close the dialog."));
      else if (job)
        fill(
          status,
          job.error
            ? failure(job.error)
            : h("div", "notice good", `Saved ${count(job.result, "picture")}.`),
        );
    },
  );
}
