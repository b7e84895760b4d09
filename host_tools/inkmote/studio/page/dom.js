// Builds elements. Text always goes in as text, never as markup.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {Child[]} children */
const present = (children) =>
  children.filter((child) => typeof child === "string" || child instanceof Node);

/** @param {Element} parent @param {...Child} children */
export const fill = (parent, ...children) => parent.replaceChildren(...present(children));

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string | Partial<HTMLElementTagNameMap[K]>} [properties] or only its class
 * @param {...Child} children
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  fill(element, ...children);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  return element;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...Child} children */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  fill(element, ...children);
  return element;
}

const ICONS = {
  add: "M12 5v14M5 12h14",
  less: "M5 12h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  left: "M15 5l-7 7 7 7",
  right: "M9 5l7 7-7 7",
  check: "M5 13l4 4L19 7",
  picture: "M3 5h18v14H3zM3 16l5-5 5 5 3-3 5 5M16 9h.01",
  camera: "M3 8h4l2-3h6l2 3h4v11H3zM12 10a3 3 0 1 0 0 6 3 3 0 0 0 0-6",
  chip: "M7 7h10v10H7zM10 3v4M14 3v4M10 17v4M14 17v4M3 10h4M3 14h4M17 10h4M17 14h4",
  again: "M20 12a8 8 0 1 1-2.6-5.9M20 3v5h-5",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  warning: "M12 4l9 16H3zM12 10v4M12 17h.01",
  curve: "M4 4v16h16M7 7c2 7 5 9 12 9",
};
/** @typedef {keyof typeof ICONS} Icon */

/** @param {Icon} name */
export const icon = (name) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );

/** @param {Child | Child[]} label @param {() => unknown} onclick @param {string} [className] */
export const button = (label, onclick, className = "") =>
  h("button", { type: "button", className, onclick }, ...[label].flat());

/** @param {Icon} name @param {string} title @param {() => unknown} onclick */
export const iconButton = (name, title, onclick) =>
  h(
    "button",
    { type: "button", className: "square", title, ariaLabel: title, onclick },
    icon(name),
  );

/** @param {string} href @param {string} label @param {string} [className] */
export const link = (href, label, className = "") =>
  h("a", { href, className: `button ${className}` }, label);

/** @param {string} label @param {...Child} controls */
export const labelled = (label, ...controls) => h("label", "", h("span", "", label), ...controls);

/**
 * @param {string[][]} options each one's value and label
 * @param {string} value @param {(value: string) => unknown} [onchange]
 */
export function select(options, value, onchange) {
  const element = h(
    "select",
    "",
    ...options.map(([each, label]) => h("option", { value: each }, label)),
  );
  element.value = value;
  element.onchange = () => onchange?.(element.value);
  return element;
}

/** A message of the API, with its `names` as code. @param {unknown} error */
export function sentence(error) {
  const text = error instanceof Error ? error.message : String(error);
  const shown = text.replace(/^[a-z]+(?= )/, (word) => word[0].toUpperCase() + word.slice(1));
  return h(
    "span",
    "",
    ...shown.split("`").map((part, at) => (at % 2 ? h("code", "", part) : part)),
  );
}

/** @param {unknown} error */
export const failure = (error) =>
  h("div", { className: "notice bad", role: "alert" }, sentence(error));

/** @param {string} text */
export const waiting = (text) =>
  h("div", { className: "waiting", role: "status" }, h("i", "spinner"), text);

/** @param {Icon} name @param {string} title @param {Child} text @param {...Child} actions */
export const emptyState = (name, title, text, ...actions) =>
  h("div", "empty", icon(name), h("h2", "", title), h("p", "", text), h("div", "row", ...actions));

/** @param {unknown} message @param {"" | "bad"} [tone] */
export function toast(message, tone = "") {
  const element = h(
    "div",
    { className: `toast ${tone}`, onclick: () => element.remove() },
    sentence(message),
  );
  document.getElementById("toasts")?.replaceChildren(element);
  setTimeout(() => element.remove(), tone ? 10_000 : 3500);
}

/** @param {string} title @param {Child[]} content @param {Child[]} actions @param {string} [closing] */
export function dialog(title, content, actions, closing = "Close") {
  const close = button(closing, () => element.close());
  const foot = h("div", "row end", close, ...actions);
  const element = h("dialog", { ariaLabel: title }, h("h2", "", title), ...content, foot);
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  element.showModal();
  return element;
}

/** @param {number} number @param {string} noun */
export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {number} bytes */
export const kilobytes = (bytes) => `${Math.round(bytes / 1024).toLocaleString("en")} KB`;

/** Whether a key is meant for something other than the screen. @param {KeyboardEvent} event */
export const isTaken = (event) =>
  event.target instanceof Element && event.target.closest("input, select, dialog") !== null;
