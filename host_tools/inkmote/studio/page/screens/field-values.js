// One field's value in every picture, as a plot and as a list.

import { get } from "../api.js";
import { Chart } from "../chart.js";
import { count, failure, fill, h } from "../dom.js";

const ROW_HEIGHT = 26;
const ROWS_IN_VIEW = 12;
const POLL_MS = 400;
/** @type {Record<string, string>} */
const REASONS = {
  "not-aligned": "unlike the reference",
  "no-match": "nothing that fits",
  ambiguous: "several matches",
  unsure: "unsure",
  "not-a-number": "not a number",
  "out-of-range": "out of range",
  fell: "it fell",
  "rose-too-fast": "rose too fast",
  "awaiting-agreement": "awaits agreement",
};

/** @param {Value} value @param {string} unit */
export const describe = (value, unit) =>
  value.value === null
    ? `${REASONS[value.status] ?? value.status}${value.text ? ` (${value.text})` : ""}`
    : `${value.value} ${unit}`.trim();

/** @param {number} seconds @param {boolean} isBrief whether all lies within an hour */
const clock = (seconds, isBrief) =>
  new Date(1000 * seconds).toLocaleString(
    undefined,
    isBrief
      ? { timeStyle: "medium" }
      : { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" },
  );

export class FieldValues {
  /** @type {Row[]} */ #rows = [];
  #version = "";
  #total = 0;
  #round = 0;
  #shown = { index: 0, unit: "", picture: "" };
  #summary = h("h2", "grow");
  #items = h("div");
  #list = h("div", { className: "value-list", onscroll: () => this.#drawList() }, this.#items);
  #onlyRefused = h("input", { type: "checkbox", onchange: () => this.#drawList() });
  #chart = new Chart("The value over time", (at) => this.onPick(this.#rows[at].id));
  #head = h("div", "row", this.#summary, h("label", "inline", this.#onlyRefused, "Only refused"));
  #body = h("div", "value-body", this.#chart.element, this.#list);
  element = h("section", "panel values");

  /** @param {AbortSignal} signal @param {(id: string) => unknown} onPick */
  constructor(signal, onPick) {
    this.signal = signal;
    this.onPick = onPick;
  }

  /** Follows the saved fields until every picture is read. */
  async load() {
    const round = ++this.#round;
    try {
      do {
        const answer = await get("values", {
          version: this.#version,
          start: String(this.#rows.length),
        });
        if (round !== this.#round) return;
        this.#rows = (answer.version === this.#version ? this.#rows : []).concat(answer.rows);
        [this.#version, this.#total] = [answer.version, answer.total];
        if (!this.#body.isConnected) fill(this.element, this.#head, this.#body);
        this.#draw();
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      } while (this.#rows.length < this.#total && !this.signal.aborted);
    } catch (error) {
      if (round === this.#round) fill(this.element, failure(error));
    }
  }

  /** @param {number} index of the field @param {string} unit @param {string} picture */
  show(index, unit, picture) {
    const hasMoved = picture !== this.#shown.picture;
    this.#shown = { index, unit, picture };
    this.#draw();
    const top = ROW_HEIGHT * this.#listed.findIndex((row) => row.id === picture);
    const { scrollTop, clientHeight } = this.#list;
    const isOutOfView = top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight;
    if (hasMoved && top >= 0 && isOutOfView) this.#list.scrollTop = top - 2 * ROW_HEIGHT;
  }

  /** @param {Row} row */
  #isRefused = (row) => (row.values[this.#shown.index]?.value ?? null) === null;

  /** @param {Row} row */
  #textOf(row) {
    const value = row.values[this.#shown.index];
    return value ? describe(value, this.#shown.unit) : (row.error ?? "");
  }

  #draw() {
    const rows = this.#rows;
    const refused = rows.filter(this.#isRefused).length;
    fill(
      this.#summary,
      count(rows.length - refused, "value"),
      refused > 0 && h("span", "badge bad", `${refused.toLocaleString("en")} refused`),
      rows.length < this.#total &&
        h("small", "muted", `reading ${rows.length + 1} of ${this.#total}…`),
    );
    const times = rows.flatMap((row) => row.time ?? []);
    const span = times[times.length - 1] - times[0];
    // Copied files often have times that say nothing, and are then counted instead.
    const isTimed =
      span >= times.length / 2 && times.every((time, at) => !at || time >= times[at - 1]);
    const dots = rows.flatMap((row, at) => {
      const value = row.values[this.#shown.index];
      const y = this.#isRefused(row) ? null : value.is_number ? Number(value.value) : 0;
      const x = isTimed ? (row.time ?? times[0]) : at + 1;
      return {
        x,
        y,
        title: `${row.name}: ${this.#textOf(row)}`,
        selected: row.id === this.#shown.picture,
      };
    });
    const hasText = rows.some(
      (row) => !this.#isRefused(row) && !row.values[this.#shown.index].is_number,
    );
    this.#chart.show({
      dots: hasText ? dots.map((dot) => ({ ...dot, y: dot.y === null ? null : 1 })) : dots,
      xLabel: (x) => (isTimed ? clock(x, span < 3600) : `picture ${Math.round(x)}`),
      yLabel: hasText ? (y) => (y === 1 ? "read" : "") : String,
      fromZero: hasText,
    });
    this.#drawList();
  }

  get #listed() {
    return this.#onlyRefused.checked ? this.#rows.filter(this.#isRefused) : this.#rows;
  }

  /** Only the rows in view are made. */
  #drawList() {
    const rows = this.#listed;
    this.#items.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.#items.style.paddingTop = "0";
    const first = Math.floor(this.#list.scrollTop / ROW_HEIGHT);
    this.#items.style.paddingTop = `${first * ROW_HEIGHT}px`;
    const items = rows.slice(first, first + ROWS_IN_VIEW).map((row) =>
      h(
        "button",
        {
          className: row.id === this.#shown.picture ? "selected" : "",
          title: `${row.name}: ${this.#textOf(row)}`,
          onclick: () => this.onPick(row.id),
        },
        h("bdi", "name", row.name),
        h("bdi", this.#isRefused(row) ? "refused" : "", this.#textOf(row)),
      ),
    );
    fill(this.#items, ...items);
  }
}
