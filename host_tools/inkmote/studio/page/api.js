// Talks to the studio, and holds its latest state.

export class Refusal extends Error {
  /** @param {string} message @param {number} status 0 if the studio gave no answer */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

const GONE =
  "The studio does not answer. All that was shown as saved is on disk; run `inkmote studio` again.";

/** @param {string} path @param {RequestInit} [options] */
export async function send(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Refusal(GONE, 0);
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  throw new Refusal(answer.error, response.status);
}

/** @param {string} path @param {Record<string, string>} [query] @returns {Promise<any>} */
export async function get(path, query) {
  return (await send(query ? `${path}?${new URLSearchParams(query)}` : path)).json();
}

/** @param {string} path @param {object} [body] @returns {Promise<any>} */
export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await send(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** @param {Picture} picture @param {"small" | "large"} size */
export const pictureUrl = (picture, size) =>
  `api/pictures/${picture.id}/${size}?v=${picture.version}`;

/** @param {Picture} picture @param {Corners} corners */
export const cropUrl = (picture, corners) =>
  `api/pictures/${picture.id}/crop?v=${picture.version}&corners=${encodeURIComponent(corners.join())}`;

/** @type {State} */
export let state;
const changes = new EventTarget();
let commands = 0;

/** @param {State} next */
export function setState(next) {
  state = next;
  changes.dispatchEvent(new Event("change"));
}

/** An answer that a command has overtaken is dropped. */
export async function refresh() {
  const before = commands;
  const next = await get("state");
  if (before === commands) setState(next);
}

/** For requests that answer with the state. @param {string} path @param {object} [body] */
export async function command(path, body) {
  const next = await post(path, body);
  commands += 1;
  setState(next);
}

/** @param {AbortSignal | undefined} signal @param {() => unknown} listener */
export const onState = (signal, listener) =>
  changes.addEventListener("change", listener, { signal });

/**
 * Calls `draw` now, and whenever what `pick` takes from the state has changed.
 * @param {AbortSignal | undefined} signal @param {() => unknown} pick @param {() => unknown} draw
 */
export function watch(signal, pick, draw) {
  let drawn = JSON.stringify(pick());
  onState(signal, () => {
    const now = JSON.stringify(pick());
    if (now === drawn) return;
    drawn = now;
    draw();
  });
  draw();
}

/** @param {string} id */
export const modelName = (id) => state.models.find((model) => model.id === id)?.name ?? id;

export const currentModel = () =>
  state.models.find((model) => model.id === state.model) ?? state.models[0];

/** Wraps a loader so that only its latest call's answer counts: the others give null. */
export function latestOnly() {
  let calls = 0;
  /** @template T @param {Promise<T>} answer */
  return async (answer) => {
    const mine = ++calls;
    await Promise.allSettled([answer]);
    return mine === calls ? answer : null;
  };
}
