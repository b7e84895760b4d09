// Step 4: one line after another, for the keyboard. Nothing moves on before it is on disk.

import {
  command,
  cropUrl,
  currentModel,
  get,
  onState,
  pictureUrl,
  post,
  Refusal,
  setState,
  state,
} from "../api.js";
import {
  button,
  count,
  emptyState,
  failure,
  fill,
  h,
  icon,
  link,
  select,
  waiting,
} from "../dom.js";
import { confidenceBadge, directionOf, looking, markedText } from "../readings.js";
import { rectangle, Stage, turnButton, turned } from "../stage.js";

/** @typedef {{picture: string, before: Label | null, after: Label | null, first: boolean}} Edit */

const COMMAND_KEY = /Mac/.test(navigator.userAgent) ? "⌘" : "Ctrl+";
/** @type {Turn} */
const BEFORE_ALL = [-1, "", []];
/** Kept from one visit to the next. @type {Edit[]} */
const edits = [];
let showsPalette = false;

/** @param {Line | null} line @returns {Label | null} */
const labelOf = (line) => line && { corners: line.corners, text: line.text, skipped: line.skipped };

/** @param {Sheet} sheet @param {Corners | undefined} corners */
const lineAt = (sheet, corners) =>
  sheet.lines.find((line) => String(line.corners) === String(corners)) ?? null;

/** @param {Line} line */
const isPending = (line) => !line.text && !line.skipped;

/** @param {string} url */
async function fetched(url) {
  const image = h("img", { src: url, alt: "The line" });
  await image.decode().catch(() => {}); // a box outside its picture has none
  return image;
}

class CorrectScreen {
  /** @type {Sheet | null} */ sheet = null;
  /** @type {Line | null} */ line = null;
  /** While going through the skipped lines, the last of them. @type {Turn | null} */ skippedAfter =
    null;
  /** The picture whose lines come before all others. */ staysOn = "";
  offered = "";
  isBusy = false;
  input = h("input", {
    className: "answer text",
    ariaLabel: "The line's text",
    spellcheck: false,
    autocomplete: "off",
  });
  crop = h("div", "crop");
  guess = h("div", "row guess");
  status = h("div", { className: "save-state grow", role: "status" });
  progress = h("div", "progress grow");
  name = h("bdi", "name");
  palette = h("div", "palette");
  body = h("div", "column grow");
  stage = new Stage({
    onSelect: (at) => this.act(() => this.show(this.sheet, this.sheet?.lines[at] ?? null)),
    onMove: (corners) => this.place(this.line, corners),
    onDraw: (corners) => this.place(null, corners),
  });
  buttons = {
    accept: this.action("Accept", "Enter", () => this.accept(), "primary"),
    skip: this.action("Skip", "Esc", () => this.skip()),
    remove: this.action("Not text", `${COMMAND_KEY}D`, () => this.remove()),
    undo: this.action("Undo", `${COMMAND_KEY}Z`, () => this.undo()),
    turn: turnButton(() => this.line && this.place(this.line, turned(this.line.corners))),
  };

  /** @param {Visit} visit */
  constructor({ root, signal, subject }) {
    this.signal = signal;
    const { accept, skip, remove, undo, turn } = this.buttons;
    const letters = button("Letters", () => this.drawPalette(!showsPalette), "small");
    this.editor = h(
      "section",
      "panel editor",
      this.crop,
      this.guess,
      this.input,
      this.palette,
      h("div", "row", accept, skip, remove, undo, this.status, turn, letters),
    );
    const sources = [
      ["regions", "The fields' regions"],
      ["all", "All text that is found"],
    ];
    const source = select(sources, state.uses_regions ? "regions" : "all", (value) =>
      this.act(() => command("settings", { regions: value === "regions" }).then(() => this.next())),
    );
    fill(
      root,
      h("div", "row", this.progress, state.has_regions && h("label", "inline", "Lines", source)),
      this.body,
    );
    this.input.oninput = () => this.checkText();
    addEventListener("keydown", (event) => this.press(event), { signal });
    onState(signal, () => {
      this.drawProgress();
      if (
        !this.sheet &&
        !this.isBusy &&
        (state.counts.pending || this.body.querySelector(".waiting"))
      )
        this.act(() => this.next());
    });
    this.drawProgress();
    this.drawPalette(showsPalette);
    this.act(() => (subject ? this.open(subject) : this.next()));
  }

  /** @param {string} label @param {string} key @param {() => unknown} work @param {string} [className] */
  action(label, key, work, className) {
    return button([h("span", "", label), h("kbd", "", key)], work, className);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const target = event.target instanceof Element ? event.target : null;
    if (event.isComposing || target?.closest("dialog, select")) return;
    // By position where the layout has no Latin letters.
    const letter = /^[a-z]$/i.test(event.key)
      ? event.key.toLowerCase()
      : event.code.replace("Key", "").toLowerCase();
    const chord =
      (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey ? letter : "";
    let work;
    if (event.key === "Enter" && !target?.closest("a, button")) work = this.accept;
    else if (event.key === "Escape") work = this.skip;
    else if (chord === "d") work = this.remove;
    else if (chord === "z") work = this.undo;
    else return;
    event.preventDefault();
    // A key that is held down must not accept lines that nobody has seen.
    if (!event.repeat) work.call(this);
  }

  /** One thing at a time. What fails keeps the line and what was typed. @param {() => Promise<unknown>} work */
  async act(work) {
    if (this.isBusy) return;
    this.isBusy = this.input.readOnly = true;
    this.body.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      if (this.sheet && error instanceof Refusal && error.status)
        await this.reload(this.sheet).catch(() => {});
      if (this.sheet) fill(this.status, failure(error));
      else
        fill(
          this.body,
          emptyState(
            "warning",
            "This cannot be shown",
            failure(error),
            button("Go on", () => this.act(() => this.next())),
          ),
        );
      this.drawBoxes();
    }
    this.isBusy = this.input.readOnly = false;
    this.body.ariaBusy = "false";
    this.buttons.undo.disabled = !edits.length;
    if (!this.signal.aborted) this.input.focus();
  }

  /** Shows what is on disk now, or goes on if the picture is gone. @param {Sheet} stale */
  async reload(stale) {
    const typed = this.typed;
    /** @type {Sheet | null} */
    const sheet = await get(`pictures/${stale.id}/lines`).catch(() => null);
    if (!sheet) {
      this.staysOn = "";
      return this.next();
    }
    await this.show(sheet, lineAt(sheet, this.line?.corners) ?? sheet.lines[0] ?? null, typed);
  }

  /** Null if the text is as it was offered. */
  get typed() {
    return this.input.value === this.offered ? null : this.input.value;
  }

  /** A picture that was asked for is gone through from its top. @param {string} id */
  async open(id) {
    /** @type {Sheet} */
    const sheet = await get(`pictures/${id}/lines`);
    this.staysOn = id;
    await this.show(sheet, sheet.lines.find(isPending) ?? sheet.lines[0] ?? null);
  }

  /** @returns {Promise<void>} */
  async next() {
    const left = this.sheet?.id === this.staysOn && this.sheet?.lines.find(isPending);
    if (left) return this.show(this.sheet, left);
    this.staysOn = "";
    /** @type {{turn: Turn | null, sheet: Sheet, counts: Counts, ahead: (Picture & {corners: Corners})[]}} */
    const { turn, sheet, counts, ahead } = await post("next", { skipped_after: this.skippedAfter });
    const wasSkipped = this.skippedAfter;
    this.skippedAfter &&= turn;
    setState({ ...state, counts });
    if (!turn) return wasSkipped && counts.pending ? this.next() : this.show(null, null);
    await this.show(sheet, lineAt(sheet, turn[2]));
    for (const each of ahead) {
      if (each.corners.length) fetched(cropUrl(each, each.corners));
      fetched(pictureUrl(each, "large"));
    }
  }

  /** @param {Sheet | null} sheet @param {Line | null} line @param {string | null} [typed] @param {boolean} [keepsView] */
  async show(sheet, line, typed = null, keepsView = false) {
    const crop = sheet && line && (await fetched(cropUrl(sheet, line.corners)));
    [this.sheet, this.line] = [sheet, line];
    if (!sheet) return this.drawEnd();
    looking.at = sheet.id;
    if (!this.editor.isConnected) {
      const hint = h("span", "muted", "Drag to add a box, or a corner to move it");
      fill(
        this.body,
        h("div", "framed grow", this.stage.element, h("div", "caption", this.name, hint)),
        this.editor,
      );
    }
    this.name.textContent = sheet.name;
    this.stage.show(sheet, sheet.size);
    this.drawBoxes();
    if (line && !keepsView) this.stage.reveal(line.corners);
    fill(
      this.crop,
      crop || h("p", "muted", "No text was found here. Drag a box around any that you see."),
    );
    fill(
      this.guess,
      ...(line?.guess
        ? [
            h("span", "muted", "The model reads"),
            markedText(line.guess),
            confidenceBadge(line.guess.confidence),
          ]
        : []),
      line?.text && h("span", "saved", icon("check"), "Accepted as", h("bdi", "name", line.text)),
      line?.skipped && h("span", "badge", "Skipped"),
    );
    this.offered = line?.text ?? line?.guess?.text.replaceAll("\ufffd", "") ?? "";
    this.input.value = typed ?? this.offered;
    this.input.hidden = !line;
    const { accept, remove, turn } = this.buttons;
    fill(accept.children[0], line ? "Accept" : "It has no text");
    remove.disabled = turn.disabled = !line;
    this.checkText();
  }

  checkText() {
    const { alphabet } = currentModel();
    const text = this.input.value.normalize("NFC");
    this.input.dir = directionOf(text);
    const lacking = [...new Set(text)].filter(
      (letter) => !alphabet.includes(letter) && /[^\s\p{Cf}]/u.test(letter),
    );
    this.guess.querySelector(".new-letters")?.remove();
    if (lacking.length)
      this.guess.append(
        h(
          "span",
          "badge doubtful new-letters",
          `Training will add ${lacking.join(" ")} to the alphabet`,
        ),
      );
  }

  /** @param {Label | null} before @param {Label | null} after @param {string} done */
  async save(before, after, done) {
    const picture = /** @type {Sheet} */ (this.sheet).id;
    /** @type {{sheet: Sheet, saved: Label | null, first: boolean}} */
    const { sheet, saved, first } = await post(`pictures/${picture}/lines`, { before, after });
    edits.push({ picture, before, after: saved, first });
    [this.sheet, this.line] = [sheet, lineAt(sheet, saved?.corners)];
    fill(
      this.status,
      h("span", "saved", icon("check"), done, saved?.text && h("bdi", "name", saved.text)),
    );
  }

  /** @param {Label | null} after @param {string} done */
  settle(after, done) {
    if (!this.sheet) return;
    this.act(async () => {
      await this.save(labelOf(this.line), after, done);
      await this.next();
    });
  }

  accept() {
    if (!this.line) return this.settle(null, "Saved as without text");
    if (!this.input.value.trim())
      return fill(this.status, failure("type what is written, or choose Skip or Not text"));
    this.settle({ corners: this.line.corners, text: this.input.value, skipped: false }, "Saved");
  }

  skip() {
    if (!this.sheet) return;
    if (this.line?.text) return void this.act(() => this.next());
    const corners = this.line?.corners ?? rectangle([0, 0], this.sheet.size);
    this.settle({ corners, text: null, skipped: true }, "Skipped");
  }

  remove() {
    if (this.line) this.settle(null, "Box deleted");
  }

  /** Moves a line's box, or adds one. @param {Line | null} line @param {Corners} corners */
  place(line, corners) {
    const typed = line && this.typed;
    if (this.isBusy) this.drawBoxes();
    this.act(async () => {
      await this.save(
        labelOf(line),
        { text: null, skipped: false, ...labelOf(line), corners },
        "Box saved",
      );
      await this.show(this.sheet, this.line, typed, true);
    });
  }

  /** First what was typed, then edit by edit. */
  undo() {
    this.act(async () => {
      if (this.sheet && this.typed !== null) return this.show(this.sheet, this.line, null, true);
      const edit = edits.at(-1);
      if (!edit) return;
      const request = { before: edit.after, after: edit.before, first: edit.first, undoes: true };
      const { sheet } = await post(`pictures/${edit.picture}/lines`, request).catch((error) => {
        if (error.status === 409) edits.pop();
        throw error;
      });
      edits.pop();
      const typed = !edit.before?.text && edit.after?.text;
      await this.show(sheet, lineAt(sheet, edit.before?.corners) ?? sheet.lines[0] ?? null);
      if (typed) this.input.value = this.offered = typed;
      fill(this.status, h("span", "saved", icon("check"), "Undone"));
      setState(await get("state"));
    });
  }

  drawBoxes() {
    this.stage.setBoxes(
      (this.sheet?.lines ?? []).map((line) => ({
        corners: line.corners,
        label: line === this.line ? "" : (line.text ?? ""),
        tone: line.text ? "sure" : "plain",
        selected: line === this.line,
      })),
    );
  }

  drawProgress() {
    const { accepted, pending, skipped, unread } = state.counts;
    const rest = [
      `${pending.toLocaleString("en")} to go`,
      skipped && `${skipped} skipped`,
      unread && `reading ${count(unread, "more picture")}…`,
    ];
    fill(
      this.progress,
      h("progress", {
        value: accepted,
        max: accepted + pending + skipped || 1,
        ariaLabel: "Accepted lines",
      }),
      h("b", "", `${accepted.toLocaleString("en")} accepted`),
      h("span", "muted", rest.filter(Boolean).join(" · ")),
    );
  }

  /** @param {boolean} shows */
  drawPalette(shows) {
    showsPalette = shows;
    this.palette.hidden = !shows;
    const keys = [...currentModel().alphabet.replace(" ", "")].map((letter) =>
      button(/\p{M}/u.test(letter) ? `◌${letter}` : letter, () => {
        this.input.setRangeText(
          letter,
          this.input.selectionStart ?? 0,
          this.input.selectionEnd ?? 0,
          "end",
        );
        this.input.focus();
        this.checkText();
      }),
    );
    // Those that a keyboard is least likely to have come first.
    const isAscii = (/** @type {HTMLElement} */ key) => Number(String(key.textContent) < "\x80");
    fill(this.palette, ...keys.sort((a, b) => isAscii(a) - isAscii(b)));
    this.input.focus();
  }

  drawEnd() {
    const { accepted, skipped, unread } = state.counts;
    if (unread) return fill(this.body, waiting("Reading the pictures…"));
    const revisit = () => {
      this.skippedAfter = BEFORE_ALL;
      this.act(() => this.next());
    };
    const text = `You have accepted ${count(accepted, "line")}. To change one, open its picture.`;
    const actions = [
      edits.length > 0 && this.action("Undo", `${COMMAND_KEY}Z`, () => this.undo()),
      skipped > 0 && button(`See the ${skipped} skipped`, revisit),
      link("#train", "Train on them", "primary"),
    ];
    fill(this.body, emptyState("check", "No line is waiting", text, ...actions));
  }
}

/** @param {Visit} visit */
export const showCorrect = (visit) => new CorrectScreen(visit);
