// A picture with boxes over it, which can be zoomed, and whose boxes can be drawn and dragged.

import { pictureUrl } from "./api.js";
import { fill, h, iconButton, svg } from "./dom.js";

/**
 * @typedef {object} Box
 * @property {Corners} corners
 * @property {string} label
 * @property {"sure" | "doubtful" | "plain"} tone
 * @property {boolean} [selected]
 *
 * @typedef {object} Handlers
 * @property {(index: number) => unknown} [onSelect]
 * @property {(corners: Corners) => unknown} [onMove] of the selected box
 * @property {(corners: Corners) => unknown} [onDraw]
 */

const MARGIN = 20;
const LEAST_DRAG = 5;
const MOST_FITTED_ZOOM = 4;
const LEGIBLE_HEIGHT = 16;
// The corners that each handle moves.
const HANDLES = [[0], [1], [2], [3], [0, 1], [1, 2], [2, 3], [3, 0]];

/** @param {Corners} points @returns {Point} */
const middle = (points) => [
  points.reduce((sum, [x]) => sum + x, 0) / points.length,
  points.reduce((sum, [, y]) => sum + y, 0) / points.length,
];

/** @param {Point} from @param {Point} to */
const distance = (from, to) => Math.hypot(to[0] - from[0], to[1] - from[1]);

/** @param {Corners} corners */
const area = ([start, end, , below]) => distance(start, end) * distance(start, below);

/** @param {Point} from @param {Point} to @returns {Corners} */
export function rectangle(from, to) {
  const [left, right] = [from[0], to[0]].sort((a, b) => a - b);
  const [top, bottom] = [from[1], to[1]].sort((a, b) => a - b);
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

/** The same box, with its text starting at the next corner. @param {Corners} corners */
export const turned = (corners) => [...corners.slice(1), corners[0]];

/** @param {() => unknown} onclick */
export const turnButton = (onclick) =>
  h(
    "button",
    {
      className: "small",
      title: "For text on its side: the filled corner is its top left",
      onclick,
    },
    "Turn",
  );

export class Stage {
  #image = h("img");
  #shapes = svg("svg", { class: "shapes" });
  #tags = h("div", "tags");
  #url = "";
  /** @type {Point} */ #size = [1, 1];
  /** @type {Box[]} */ #boxes = [];
  /** @type {Corners | null} */ #drawn = null;
  /** Null while the picture is fitted. @type {{scale: number, centre: Point} | null} */ #zoom =
    null;

  /** @param {Handlers} handlers */
  constructor(handlers) {
    this.handlers = handlers;
    const tools = h(
      "div",
      { className: "zoom", onpointerdown: (event) => event.stopPropagation() },
      iconButton("less", "Zoom out", () => this.#zoomBy(1 / 1.5)),
      iconButton("add", "Zoom in", () => this.#zoomBy(1.5)),
      iconButton("fit", "Show the whole picture", () => this.#zoomBy(0)),
    );
    this.element = h("div", "stage", this.#image, this.#shapes, this.#tags, tools);
    this.element.onpointerdown = (event) => this.#drag(event);
    this.element.oncontextmenu = (event) => event.preventDefault();
    this.element.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#zoomBy(event.deltaY < 0 ? 1.15 : 1 / 1.15, this.#pointOf(event));
    });
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** @param {Picture} picture @param {Point} size */
  show(picture, size) {
    const url = pictureUrl(picture, "large");
    if (url === this.#url) return;
    // A new element, or the last picture would stay under this one's boxes until it has loaded.
    const image = h("img", { src: url, alt: picture.name, draggable: false });
    this.#image.replaceWith(image);
    if (String(size) !== String(this.#size)) this.#zoom = null;
    [this.#image, this.#url, this.#size] = [image, url, size];
    this.setBoxes([]);
  }

  /** @param {Box[]} boxes */
  setBoxes(boxes) {
    this.#boxes = boxes.map((box) => ({ ...box }));
    this.#draw();
  }

  /** Shows the whole picture, or zooms in if this box would be too small in that. @param {Corners} corners */
  reveal(corners) {
    const [width, height] = [distance(corners[0], corners[1]), distance(corners[0], corners[3])];
    const scale = Math.min((2 * LEGIBLE_HEIGHT) / height, (0.8 * this.element.clientWidth) / width);
    const isSmall = height * this.#fitted < LEGIBLE_HEIGHT && scale > this.#fitted;
    this.#zoom = isSmall ? { scale, centre: middle(corners) } : null;
    this.#draw();
  }

  get #fitted() {
    const room = [this.element.clientWidth, this.element.clientHeight].map(
      (side) => side - 2 * MARGIN,
    );
    return Math.max(
      Math.min(room[0] / this.#size[0], room[1] / this.#size[1], MOST_FITTED_ZOOM),
      1e-3,
    );
  }

  get #view() {
    const { scale, centre } = this.#zoom ?? {
      scale: this.#fitted,
      centre: middle([[0, 0], this.#size]),
    };
    const left = this.element.clientWidth / 2 - centre[0] * scale;
    return { scale, centre, left, top: this.element.clientHeight / 2 - centre[1] * scale };
  }

  /** In the picture's pixels. @param {MouseEvent} event @returns {Point} */
  #pointOf(event) {
    const [{ scale, left, top }, bounds] = [this.#view, this.element.getBoundingClientRect()];
    return [
      (event.clientX - bounds.left - left) / scale,
      (event.clientY - bounds.top - top) / scale,
    ];
  }

  /** @param {Point} point @returns {Point} */
  #inside([x, y]) {
    const within = (/** @type {number} */ at, /** @type {number} */ side) =>
      Math.min(Math.max(at, 0), side);
    return [Math.round(within(x, this.#size[0])), Math.round(within(y, this.#size[1]))];
  }

  /** @param {number} factor @param {Point} [fixed] */
  #zoomBy(factor, fixed) {
    const { scale, centre } = this.#view;
    const [x, y] = fixed ?? centre;
    const next = Math.min(scale * factor, 16);
    /** @type {Point} */
    const moved = [x + ((centre[0] - x) * scale) / next, y + ((centre[1] - y) * scale) / next];
    this.#zoom = next > this.#fitted ? { scale: next, centre: moved } : null;
    this.#draw();
  }

  /** @param {PointerEvent} down */
  #drag(down) {
    down.preventDefault(); // the keyboard stays where it is
    const { box: index, handle } = down.target instanceof SVGElement ? down.target.dataset : {};
    const box = this.#boxes[Number(index)];
    const { onMove, onDraw, onSelect } = this.handlers;
    const isPlain = down.button === 0 && !down.shiftKey;
    const moves = isPlain && box?.selected && onMove;
    const draws = isPlain && !moves && onDraw;
    const [start, view, original] = [this.#pointOf(down), this.#view, box?.corners];
    let hasMoved = false;
    this.element.setPointerCapture(down.pointerId);
    this.element.onpointermove = (event) => {
      const [right, lower] = [event.clientX - down.clientX, event.clientY - down.clientY];
      hasMoved ||= Math.hypot(right, lower) >= (moves ? 2 : LEAST_DRAG);
      if (!hasMoved) return;
      const [dx, dy] = [right / view.scale, lower / view.scale];
      if (moves) {
        const moved = handle ? HANDLES[Number(handle)] : [0, 1, 2, 3];
        box.corners = original.map(([x, y], at) =>
          moved.includes(at) ? this.#inside([x + dx, y + dy]) : [x, y],
        );
      } else if (draws) {
        this.#drawn = rectangle(this.#inside(start), this.#inside(this.#pointOf(event)));
      } else if (this.#zoom) {
        this.#zoom.centre = this.#inside([view.centre[0] - dx, view.centre[1] - dy]);
      }
      this.#draw();
    };
    this.element.onlostpointercapture = () => {
      const drawn = this.#drawn;
      this.element.onpointermove = this.#drawn = null;
      this.#draw();
      if (drawn && draws) draws(drawn);
      else if (hasMoved && moves) moves(box.corners);
      else if (!hasMoved && box && !box.selected) onSelect?.(Number(index));
    };
  }

  /** @param {Box} box @param {Corners} points on the screen */
  #tag(box, [start, end, , below]) {
    if (!box.label || (!box.selected && distance(start, below) < LEGIBLE_HEIGHT)) return null;
    const tag = h(
      "span",
      `tag ${box.tone}${box.selected ? " selected" : ""}`,
      h("bdi", "", box.label),
    );
    const angle = Math.atan2(end[1] - start[1], end[0] - start[0]);
    tag.style.transform = `translate(${start[0]}px, ${start[1]}px) rotate(${angle}rad) translateY(-100%)`;
    tag.style.maxWidth = `${Math.max(distance(start, end), 140)}px`;
    return tag;
  }

  #draw() {
    const { scale, left, top } = this.#view;
    const [width, height] = this.#size.map((side) => `${side * scale}px`);
    Object.assign(this.#image.style, { left: `${left}px`, top: `${top}px`, width, height });
    /** @param {Corners} corners @returns {Corners} */
    const placed = (corners) => corners.map(([x, y]) => [left + x * scale, top + y * scale]);
    const [below, above] = [svg("g", {}), svg("g", {})];
    // Small boxes lie on top, or a large one would take their clicks.
    const bySize = [...this.#boxes.entries()].sort(
      ([, a], [, b]) => area(b.corners) - area(a.corners),
    );
    bySize.forEach(([index, box]) => {
      const points = placed(box.corners);
      const isMovable = box.selected && this.handlers.onMove;
      const kind = `${box.tone}${box.selected ? " selected" : ""}${isMovable ? " movable" : ""}`;
      const layer = box.selected ? above : below;
      layer.append(svg("polygon", { class: kind, points: points.join(" "), "data-box": index }));
      (isMovable ? HANDLES : []).forEach((moved, handle) => {
        const [cx, cy] = middle(moved.map((at) => points[at]));
        const look = { class: handle ? "handle" : "handle first", r: moved.length > 1 ? 4 : 6 };
        layer.append(svg("circle", { ...look, cx, cy, "data-box": index, "data-handle": handle }));
      });
    });
    const drawn =
      this.#drawn && svg("polygon", { class: "selected", points: placed(this.#drawn).join(" ") });
    fill(this.#shapes, below, above, drawn);
    fill(this.#tags, ...this.#boxes.map((box) => this.#tag(box, placed(box.corners))));
    this.element.classList.toggle("draws", Boolean(this.handlers.onDraw));
  }
}
