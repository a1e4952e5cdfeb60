// Locking the operator's page: by the button, by another tab, by the server or by idleness.

import { element, pause } from "./dom.js";

const IDLE_MS = 5 * 60 * 1000; // as on the server, which has the last word
const REPORT_EVERY_MS = 15000;

const tabs = new BroadcastChannel("live-recog-lock");
const onLock = new AbortController();
let lastActive = Date.now();
let reported = -Infinity;

/** Aborted once the page is locked. */
export const unlocked = onLock.signal;

/** Needs no server: the page is emptied and the session's cookie is dropped here. */
export async function lock() {
  if (unlocked.aborted) return;
  onLock.abort();
  tabs.postMessage("lock");
  const cookies = document.cookie.split("; ").map((cookie) => cookie.split("="))
    .filter(([name]) => name.startsWith("live-recog-operator-"));
  for (const [name] of cookies) document.cookie = `${name}=; Path=/; Max-Age=0`;
  document.title = "live-recog";
  document.body.className = "refusal";
  document.body.replaceChildren(element("h1", {}, "Locked"), element("a", { href: "/operator" }, "Unlock"));
  const body = JSON.stringify(cookies.map(([, session]) => session));
  const tell = () => fetch("/operator/lock", { method: "POST", body, headers: { "Content-Type": "application/json" } });
  while (!(await tell().catch(() => null))?.ok) await pause(2000);
  location.replace((await fetch("/")).ok ? "/" : "/operator");
}

export function noteActivity() {
  if (Date.now() - lastActive > IDLE_MS) lock(); // as when a tablet wakes
  if (unlocked.aborted) return;
  lastActive = Date.now();
  if (lastActive - reported < REPORT_EVERY_MS) return;
  reported = lastActive;
  tabs.postMessage("active");
  fetch("/operator/active", { method: "POST" }).catch(() => {});
}

tabs.onmessage = ({ data }) => (data === "lock" ? lock() : (lastActive = Date.now()));
for (const kind of ["pointerdown", "pointermove", "keydown", "wheel"]) addEventListener(kind, noteActivity);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
setInterval(() => Date.now() - lastActive > IDLE_MS && lock(), 1000);
noteActivity();
