// A line over time, with marks below it where there is no value.

import { fill, h, svg } from "./dom.js";

/**
 * @typedef {object} Dot
 * @property {number} x
 * @property {number | null} y null where it was refused
 * @property {string} title
 * @property {boolean} [selected]
 *
 * @typedef {object} Plot
 * @property {Dot[]} dots
 * @property {(x: number) => string} xLabel
 * @property {(y: number) => string} [yLabel]
 * @property {Point} [xRange]
 * @property {boolean} [fromZero]
 */

const MOST_DOTS = 150;

/** Round numbers that enclose a range. @param {number} least @param {number} most */
function ticks(least, most) {
  const span = most - least || Math.abs(most) / 50 || 1;
  const power = 10 ** Math.floor(Math.log10(span / 3));
  const step = power * ([1, 2, 5].find((each) => each * power >= span / 4) ?? 10);
  const first = Math.floor(least / step);
  const length = Math.max(Math.ceil(most / step) - first, 1) + 1;
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(14)));
}

/** @param {number[]} numbers @returns {Point} */
const rangeOf = (numbers) =>
  numbers.length
    ? [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))]
    : [0, 1];

export class Chart {
  /** @type {Plot | null} */ #plot = null;

  /** @param {string} description @param {(index: number) => unknown} [onPick] */
  constructor(description, onPick) {
    this.onPick = onPick;
    this.element = h("div", { className: "chart", role: "img", ariaLabel: description });
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** @param {Plot} plot */
  show(plot) {
    this.#plot = plot;
    this.#draw();
  }

  #draw() {
    if (!this.#plot) return;
    const { dots, xLabel, yLabel = String, xRange, fromZero } = this.#plot;
    const values = dots.flatMap((dot) => dot.y ?? []);
    const [least, most] = rangeOf(values);
    const levels = ticks(fromZero ? 0 : least, most);
    const [start, end] = xRange ?? rangeOf(dots.map((dot) => dot.x));
    const [left, right] = [
      18 + 7 * Math.max(...levels.map((y) => yLabel(y).length)),
      this.element.clientWidth - 12,
    ];
    const [top, axis] = [10, this.element.clientHeight - 22];
    const bottom = axis - (values.length < dots.length ? 18 : 0);
    const xOf = (/** @type {number} */ x) =>
      left + ((x - start) / (end - start || 1)) * (right - left);
    const yOf = (/** @type {number} */ y) =>
      bottom - ((y - levels[0]) / (levels[levels.length - 1] - levels[0])) * (bottom - top);
    const points = dots.flatMap((dot) => (dot.y === null ? [] : [[xOf(dot.x), yOf(dot.y)]]));
    const crosses = dots.map((dot) =>
      dot.y === null ? `M${xOf(dot.x) - 3} ${axis - 10}l6 6m0-6l-6 6` : "",
    );
    const picked = dots.find((dot) => dot.selected);
    const drawing = svg(
      "svg",
      {},
      ...(values.length ? levels : []).flatMap((y) => [
        svg("path", { class: "grid", d: `M${left} ${yOf(y)}H${right}` }),
        svg("text", { x: left - 8, y: yOf(y) + 4, "text-anchor": "end" }, yLabel(y)),
      ]),
      ...["start", "middle", "end"].map((anchor, at) => {
        const x = start + ((end - start) * at) / 2;
        return (
          (end > start || !at) &&
          svg("text", { x: xOf(x), y: axis + 16, "text-anchor": anchor }, xLabel(x))
        );
      }),
      picked && svg("path", { class: "picked", d: `M${xOf(picked.x)} ${top}V${axis}` }),
      svg("polyline", { class: "trace", points: points.join(" ") }),
      ...(points.length <= MOST_DOTS ? points : []).map(([cx, cy]) =>
        svg("circle", { cx, cy, r: 2.5 }),
      ),
      svg("path", { class: "refused", d: crosses.join("") }),
    );
    fill(this.element, drawing);

    /** @param {MouseEvent} event */
    const nearest = (event) => {
      const x = event.clientX - this.element.getBoundingClientRect().left;
      const gaps = dots.map((dot) => Math.abs(xOf(dot.x) - x));
      return gaps.indexOf(rangeOf(gaps)[0]);
    };
    this.element.onpointermove = (event) =>
      (this.element.title = dots[nearest(event)]?.title ?? "");
    this.element.onclick = (event) => dots.length && this.onPick?.(nearest(event));
  }
}
