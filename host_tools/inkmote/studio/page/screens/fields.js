// Step 3: where each value is and what it is held to. Every edit is saved to fields.toml.

import { get, latestOnly, modelName, post, refresh, Refusal, state } from "../api.js";
import {
  button,
  dialog,
  emptyState,
  failure,
  fill,
  h,
  icon,
  iconButton,
  sentence,
  toast,
} from "../dom.js";
import { confidenceBadge, looking, Pager } from "../readings.js";
import { Stage, turnButton, turned } from "../stage.js";
import { fieldForm, newField } from "./field-form.js";
import { describe, FieldValues } from "./field-values.js";

const PAUSE_MS = 350;

class FieldsScreen {
  selected = 0;
  isAdding = false;
  edits = 0;
  savedEdits = 0;
  timer = 0;
  saving = Promise.resolve();
  /** This picture's values, on their own. @type {Value[]} */ here = [];
  /** What the finder offers for a new field. @type {Guess[]} */ found = [];
  latestValues = latestOnly();
  latestPicture = latestOnly();
  side = h("section", "panel side");
  status = h("div", { className: "save-state", role: "status" });
  reads = h("div", "reads");
  tabs = h("div", "tabs grow");
  hint = h("span", "muted");
  stage = new Stage({});

  /** @param {Visit} visit @param {FieldsFile} file */
  constructor({ root, signal }, file) {
    this.file = file;
    this.pager = new Pager(signal, (place) => this.showPicture(place));
    this.values = new FieldValues(signal, (id) => this.pager.go(id));
    const left = h(
      "div",
      "column grow",
      h("div", "row", this.pager.element, this.hint),
      this.stage.element,
      this.values.element,
    );
    fill(root, left, this.side);
    addEventListener(
      "beforeunload",
      (event) => this.edits === this.savedEdits || event.preventDefault(),
      { signal },
    );
    this.drawSide();
    this.pager.go(looking.at || (file.reference_id ?? ""));
    if (file.fields.length) this.values.load();
  }

  /** @returns {Field | undefined} */
  get field() {
    return this.isAdding ? undefined : this.file.fields[this.selected];
  }

  /** Regions are the reference's, so only there can they be drawn. */
  get isOnReference() {
    return !this.file.reference_id || this.file.reference_id === this.pager.place?.id;
  }

  /** @param {Place} place */
  async showPicture(place) {
    const reading = await this.latestPicture(get(`pictures/${place.id}/reading`));
    if (!reading) return;
    [this.found, this.here] = [reading.lines, []];
    this.stage.show(place, reading.size);
    this.drawPicture();
    await this.readHere();
  }

  async readHere() {
    if (!this.file.fields.length || !this.pager.place) return;
    // The list of values tells why they cannot be read.
    const row = await this.latestValues(
      get(`pictures/${this.pager.place.id}/values`).catch(() => ({ values: [] })),
    );
    if (row) this.here = row.values;
    this.drawPicture();
  }

  drawPicture() {
    const { field, file, stage } = this;
    const value = this.here[this.selected];
    this.values.element.hidden = !file.fields.length;
    this.values.show(this.selected, field?.unit ?? "", this.pager.place?.id ?? "");
    fill(
      this.reads,
      ...(field && value
        ? [h("bdi", "text grow", describe(value, field.unit)), confidenceBadge(value.confidence)]
        : []),
    );
    if (!field) {
      stage.handlers = {
        onDraw: (corners) => this.add(corners),
        onSelect: (at) => this.add(this.found[at].corners),
      };
      stage.setBoxes(this.found.map(({ corners }) => ({ corners, label: "", tone: "plain" })));
      fill(this.hint, "Drag around the value, or click a box");
      return;
    }
    const placed = file.fields.flatMap((each, at) => {
      const corners =
        each.region && (this.isOnReference ? each.region : (this.here[at]?.region ?? each.region));
      return corners ? [{ corners, at }] : [];
    });
    const move = this.isOnReference
      ? (/** @type {Corners} */ corners) => this.setRegion(corners)
      : undefined;
    stage.handlers = { onMove: move, onDraw: move, onSelect: (at) => this.choose(placed[at].at) };
    stage.setBoxes(
      placed.map(({ corners, at }) => ({
        corners,
        label: file.fields[at].name,
        tone: "plain",
        selected: at === this.selected,
      })),
    );
    const back = button(
      "Move it on the reference picture",
      () => this.pager.go(file.reference_id ?? ""),
      "quiet",
    );
    fill(
      this.hint,
      !this.isOnReference
        ? back
        : field.region
          ? "Drag its corners"
          : "Found anywhere; drag to give it a region",
    );
  }

  drawTabs() {
    const tabs = this.file.fields.map((each, at) =>
      button(
        h("bdi", "", each.name || "…"),
        () => this.choose(at),
        each === this.field ? "selected" : "",
      ),
    );
    fill(this.tabs, ...tabs);
  }

  drawSide() {
    const { field, file } = this;
    this.drawTabs();
    const head =
      file.fields.length > 0 &&
      h(
        "div",
        "row",
        this.tabs,
        iconButton("add", "Add a field", () => this.beginAdding()),
      );
    if (!field) {
      const text = "Drag a box around the value in the picture, with a little room on each side.";
      const skip = "If the text is elsewhere in each picture, leave this step out.";
      const guide = emptyState(
        "fit",
        file.fields.length ? "Another field" : "Where is the value?",
        text,
      );
      fill(this.side, head, guide, file.fields.length ? this.status : h("p", "muted", skip));
      return;
    }
    const follows = h("input", { type: "checkbox", checked: Boolean(file.reference) });
    follows.onchange = () => {
      const { place } = this.pager;
      [file.reference, file.reference_id] =
        follows.checked && place ? [place.name, place.id] : [null, null];
      this.edited();
    };
    const form = fieldForm(field, () => this.edited(PAUSE_MS));
    form.append(
      h(
        "label",
        { className: "inline", title: "This picture becomes the reference" },
        follows,
        "Follow the camera if it shifts",
      ),
      h(
        "div",
        "row",
        turnButton(() => field.region && this.setRegion(turned(field.region))),
        button("Find it anywhere", () => this.setRegion(false), "small"),
        h("span", "grow"),
        button("Delete", () => this.confirmRemoval(field), "small danger"),
      ),
    );
    const adopt = () => {
      file.model = state.model;
      this.edited();
      this.drawSide();
    };
    const differs =
      file.model !== null &&
      file.model !== state.model &&
      h(
        "div",
        "notice warn brief",
        h("span", "", `fields.toml names ${modelName(file.model)}.`),
        button(`Use ${modelName(state.model)}`, adopt, "quiet"),
      );
    fill(this.side, head, this.reads, differs, form, this.status);
  }

  /** @param {number} index */
  choose(index) {
    [this.selected, this.isAdding] = [index, false];
    this.drawSide();
    this.drawPicture();
  }

  beginAdding() {
    this.isAdding = true;
    this.drawSide();
    this.drawPicture();
    if (!this.isOnReference) this.pager.go(this.file.reference_id ?? "");
  }

  /** @param {Corners} region */
  add(region) {
    const { fields } = this.file;
    let name = "value";
    for (let number = 2; fields.some((each) => each.name === name); number++)
      name = `value${number}`;
    fields.push(newField(name, region));
    this.choose(fields.length - 1);
    this.edited();
  }

  /** @param {Corners | false} region */
  setRegion(region) {
    const { field } = this;
    if (!field) return;
    if (!region && !field.pattern && !field.check)
      return toast("give it a pattern first, or any text could be taken for it", "bad");
    field.region = region;
    this.edited();
  }

  /** @param {Field} field */
  confirmRemoval(field) {
    const remove = () => {
      box.close();
      this.file.fields.splice(this.file.fields.indexOf(field), 1);
      this.here = [];
      this.choose(0);
      this.edited();
    };
    const text = h("p", "", "Its region and rules are removed. Lines that you have accepted stay.");
    const box = dialog(
      `Delete ${field.name}?`,
      [text],
      [button("Delete", remove, "danger")],
      "Cancel",
    );
  }

  /** @param {number} [pause] for more typing */
  edited(pause = 0) {
    this.edits += 1;
    fill(this.status, h("span", "muted", "Saving…"));
    this.drawTabs();
    this.drawPicture();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => (this.saving = this.saving.then(() => this.save())), pause);
  }

  async save() {
    const { file, edits } = this;
    const sent = file.fields.map((field) => ({ field, name: field.name.trim() }));
    try {
      /** @type {FieldsFile} */
      const saved = await post("fields", file);
      [file.revision, file.model, this.savedEdits] = [saved.revision, saved.model, edits];
      sent.forEach(({ field, name }) => (field.was = name));
    } catch (error) {
      const isStale = error instanceof Refusal && error.status === 409;
      if (isStale || !this.status.isConnected) toast(error, "bad");
      fill(
        this.status,
        h(
          "div",
          { className: "notice bad", role: "alert" },
          h("span", "", h("b", "", "Not saved. "), sentence(error)),
        ),
      );
      if (isStale && this.status.isConnected) dispatchEvent(new HashChangeEvent("hashchange"));
      return;
    }
    if (edits !== this.edits) return;
    fill(this.status, h("span", "saved", icon("check"), "Saved in fields.toml"));
    if (file.fields.length) this.values.load();
    this.readHere();
    refresh();
  }
}

/** @param {Visit} visit */
export async function showFields(visit) {
  try {
    const file = await get("fields");
    if (!visit.signal.aborted) new FieldsScreen(visit, file);
  } catch (error) {
    const again = button("Try again", () => showFields(visit));
    fill(visit.root, emptyState("warning", "fields.toml cannot be used", failure(error), again));
  }
}
