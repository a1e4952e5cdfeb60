// The operator's calls to the API, and how their results are shown.

import { byId } from "./live.js";
import { lock, unlocked } from "./lock.js";

let toastTimer;
let changed = async () => {};

/** Sets what runs after every action. */
export const onChange = (listener) => (changed = listener);

export async function call(method, path, body) {
  const json = body && !(body instanceof FormData);
  const response = await fetch(`/api/${path}`, {
    method, body: json ? JSON.stringify(body) : body, headers: json ? { "Content-Type": "application/json" } : {},
  }).catch(() => { throw new Error("The kiosk is not answering."); });
  if (response.status === 401) lock();
  if (unlocked.aborted) return new Promise(() => {}); // nothing more is shown
  const answer = response.status === 204 ? null : await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.detail), { question: answer.question });
  return answer;
}

/** Runs `attempt(false)` and, if the kiosk has a doubt that the operator overrules, `attempt(true)`. */
export async function confirming(anyway, attempt) {
  try {
    return await attempt(false);
  } catch (error) {
    if (!error.question) throw error;
    if (confirm(`${error.question} ${anyway}`)) return attempt(true);
    throw new Error("Nothing was changed. If two people share a name, add an initial.");
  }
}

function toast(text, problem) {
  if (unlocked.aborted) return;
  const box = Object.assign(byId("toast"), { textContent: text, className: problem ? "problem" : "", hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), 3000 + 50 * text.length);
}

/** An event handler that runs a change, then shows what it returns or what went wrong. */
export function action(change) {
  let running = false; // so that a double click acts once
  return async (event) => {
    event.preventDefault();
    if (running) return;
    running = true;
    try {
      const said = await change(event);
      if (said) toast(said.trim());
    } catch (error) {
      toast(error.message, true);
    }
    await changed();
    running = false;
  };
}
