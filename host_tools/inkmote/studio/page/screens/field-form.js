// The form for one field's keys. docs/fields.md says what they mean.

import { h, labelled, select } from "../dom.js";

const PATTERNS = [
  ["", "Any text"],
  ...[4, 5, 6, 7, 8].map((digits) => [`\\d{${digits}}`, `${digits} digits`]),
  ["\\d+", "Any number of digits"],
  ["-?\\d+([.,]\\d+)?", "A number, such as -12.5"],
  ["\\d{2}[./-]\\d{2}[./-]\\d{2,4}", "A date, such as 31.12.2030"],
  ["\\d{1,2}:\\d{2}", "A time, such as 14:05"],
  ["[A-Z]{3}[ -]?\\d{4}", "A plate, such as ABC-1234"],
  ["[A-Z0-9]+", "Capitals and digits"],
];
const OWN = "own";
const CHECKS = [
  ["", "None"],
  ["luhn", "Luhn (cards)"],
  ["ean", "EAN, UPC"],
  ["iban", "IBAN"],
  ["iso6346", "Container"],
  ["passport", "Passport"],
];
const INKS = [
  ["", "Either"],
  ["dark", "Dark"],
  ["light", "Light"],
];

/** @param {string} name @param {Corners} region @returns {Field} */
export const newField = (name, region) => ({
  name,
  region,
  was: null,
  pattern: "",
  check: "",
  ink: "",
  unit: "",
  decimals: "",
  range: ["", ""],
  never_falls: false,
  max_rise_a_minute: "",
  frames: "",
  min_confidence: "",
});

/** It edits `field` in place. @param {Field} field @param {() => unknown} onEdit */
export function fieldForm(field, onEdit) {
  /** @param {string} value @param {string} placeholder @param {(value: string) => void} keep */
  function input(value, placeholder, keep) {
    const element = h("input", { value, placeholder, spellcheck: false, autocomplete: "off" });
    element.oninput = () => {
      keep(element.value);
      onEdit();
    };
    return element;
  }
  /** @param {FieldText} key @param {string} [placeholder] */
  const text = (key, placeholder = "") =>
    input(field[key], placeholder, (value) => (field[key] = value));
  /** @param {number} at */
  const limit = (at) => input(field.range[at], "any", (value) => (field.range[at] = value));
  /** @param {"check" | "ink"} key @param {string[][]} options */
  const choice = (key, options) =>
    select(options, field[key].toLowerCase().replace("either", ""), (value) => {
      field[key] = value;
      onEdit();
    });

  const presetOf = () => (PATTERNS.some(([each]) => each === field.pattern) ? field.pattern : OWN);
  const pattern = Object.assign(text("pattern", "such as \\d{6}"), { className: "code" });
  pattern.addEventListener("input", () => (preset.value = presetOf()));
  const preset = select([...PATTERNS, [OWN, "My own pattern"]], presetOf(), (value) => {
    if (value === OWN) return pattern.focus();
    pattern.value = field.pattern = value;
    return onEdit();
  });
  const falls = h("input", { type: "checkbox", checked: field.never_falls });
  falls.onchange = () => {
    field.never_falls = falls.checked;
    onEdit();
  };
  return h(
    "div",
    "form",
    h("div", "pair", labelled("Name", text("name")), labelled("Unit", text("unit", "none"))),
    h("div", "pair", labelled("It holds", preset), labelled("Pattern", pattern)),
    h(
      "div",
      "pair",
      labelled("Decimals", text("decimals", "as read")),
      labelled("Ink", choice("ink", INKS)),
    ),
    h("div", "pair", labelled("At least", limit(0)), labelled("At most", limit(1))),
    h(
      "div",
      "pair",
      labelled("Least confidence", text("min_confidence", "0.8")),
      labelled("Check digits", choice("check", CHECKS)),
    ),
    h(
      "div",
      "pair",
      labelled("Most rise a minute", text("max_rise_a_minute", "any")),
      labelled("Pictures that agree", text("frames", "1")),
    ),
    h("label", "inline", falls, "It never falls, like a counter"),
  );
}
