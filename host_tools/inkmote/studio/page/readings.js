// What several screens show alike: a reading, and the way through the pictures.

import { currentModel, get, latestOnly } from "./api.js";
import { fill, h, iconButton, isTaken, percent } from "./dom.js";

const SURE_LINE = 0.8;
const SURE_CHARACTER = 0.9;

/** The picture that was last looked at, which the next screen starts with. */
export const looking = { at: "" };

/** @param {number} confidence */
export const toneOf = (confidence) => (confidence >= SURE_LINE ? "sure" : "doubtful");

/** @param {number} confidence */
export const confidenceBadge = (confidence) =>
  h(
    "span",
    { className: `badge ${toneOf(confidence)}`, title: "The chance that all is right" },
    percent(confidence),
  );

/** A model may read right to left and write Latin letters. @param {string} text */
export const directionOf = (text) => (/\p{L}/u.test(text) ? "auto" : currentModel().direction);

/** With its doubtful characters marked. @param {Guess} guess */
export function markedText({ text, doubts }) {
  const characters = [...text].map((character, at) =>
    doubts[at] < SURE_CHARACTER
      ? h("mark", { title: `${percent(doubts[at])} sure` }, character)
      : character,
  );
  const shown = text ? characters : [h("i", "muted", "nothing")];
  return h("span", { className: "text", dir: directionOf(text) }, ...shown);
}

export class Pager {
  element = h("div", "pager");
  #latest = latestOnly();
  /** @type {Place | null} */ place = null;

  /** @param {AbortSignal} signal @param {(place: Place) => unknown} onPlace */
  constructor(signal, onPlace) {
    this.onPlace = onPlace;
    /** @param {KeyboardEvent} event */
    const step = (event) => {
      if (isTaken(event) || event.altKey || !this.place) return;
      if (event.key === "ArrowLeft") this.go(this.place.previous);
      if (event.key === "ArrowRight") this.go(this.place.next);
    };
    addEventListener("keydown", step, { signal });
  }

  /** @param {string} id */
  async go(id) {
    /** @type {Place | null} */
    const place = await this.#latest(get("place", { id }));
    if (!place) return;
    [this.place, looking.at] = [place, place.id];
    fill(
      this.element,
      iconButton("left", "Previous picture", () => this.go(place.previous)),
      iconButton("right", "Next picture", () => this.go(place.next)),
      h(
        "span",
        "muted",
        `${place.number.toLocaleString("en")} of ${place.total.toLocaleString("en")}`,
      ),
      h("bdi", { className: "name", title: place.name }, place.name),
    );
    await this.onPlace(place);
  }
}
