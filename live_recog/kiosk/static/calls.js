// The operator's calls to the API, and how their results are shown.

import { byId, setText } from "./dom.js";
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
  const answer = response.status === 204 ? null : await response.json();
  if (unlocked.aborted) return new Promise(() => {}); // nothing more is shown
  if (!response.ok) throw Object.assign(new Error(answer.detail), { question: answer.question, status: response.status });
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
  const box = Object.assign(byId("toast"), { className: problem ? "problem" : "", hidden: false });
  setText(box.firstElementChild, text);
  box.lastElementChild.onclick = () => (box.hidden = true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), 3000 + 50 * text.length);
}

/** An event handler that runs a change once, marks its button as busy, and shows the result. */
export function action(change) {
  let running = false;
  return async (event) => {
    event.preventDefault();
    if (running) return;
    running = true;
    const control = event.submitter ?? event.currentTarget;
    control.classList.add("busy");
    try {
      const said = await change(event);
      if (said) toast(said.trim());
    } catch (error) {
      toast(error.message, true);
    }
    running = false;
    await changed();
    control.classList.remove("busy");
  };
}
