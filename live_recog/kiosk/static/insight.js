// "How it sees you". It belongs to the visitor who opened it.

import { byId, clamp, element, percent, setText } from "./dom.js";
import { clearMix, mix } from "./mixer.js";

const UNATTENDED_MS = 8000; // with nobody in view, until it closes
const HOLD_MS = 1500; // a glance at the sliders, or a hand, can lose a face or start a new turn for this long

const list = (parts) => parts.slice(0, 3).join(", ") || "nothing";

let shown;
let owner = null;
let ownerSeenAt = 0;

function put(node, [x, y]) {
  Object.assign(node.style, { left: percent(0.5 + 0.36 * x), top: percent(0.46 + 0.36 * y) });
  return node;
}

function openTab(name) {
  byId("insight").dataset.tab = name;
  for (const tab of byId("tabs").children) tab.ariaPressed = tab.value === name;
}

for (const tab of byId("tabs").children) tab.onclick = () => openTab(tab.value);

function clear() {
  shown = undefined;
  byId("insight").dataset.empty = true;
  clearMix();
  showMatch(null);
  byId("people").replaceChildren();
  for (const id of ["needle", "you"]) byId(id).style.cssText = "";
}

export function resetInsight() {
  [owner, ownerSeenAt] = [null, performance.now()];
  clear();
  byId("play").reset();
  openTab("play");
}

/** Returns whether the panel should stay open. */
export function followInsight({ visitor, insight }, now) {
  owner ??= visitor;
  if (visitor !== null && visitor === owner) ownerSeenAt = now;
  const awayMs = now - ownerSeenAt;
  if (visitor !== null || owner === null || awayMs > HOLD_MS) show(insight);
  return awayMs < (visitor === null ? UNATTENDED_MS : HOLD_MS);
}

function show(insight) {
  if (!insight) return clear();
  if (JSON.stringify(insight) === shown) return;
  shown = JSON.stringify(insight);
  byId("insight").dataset.empty = false;
  mix(insight);
  setText(byId("verdict"), insight.words);
  showMatch(insight.match);
  byId("needle").style.left = percent(clamp(0.55 + 1.2 * (insight.distance - insight.far), 0.02, 0.97));
  byId("people").replaceChildren(...insight.people.flatMap(([x, y, name]) => [
    put(element("i", { className: name ? "named" : "" }), [x, y]),
    ...(name ? [put(element("b", { dir: "auto" }, name), [x, y])] : []),
  ]));
  put(byId("you"), insight.place);
}

function showMatch(match) {
  byId("insight").dataset.named = Boolean(match);
  setText(byId("for"), match ? `For: ${list(match.for)}` : "");
  setText(byId("against"), match ? `Against: ${list(match.against)}` : "");
  setText(byId("scores"), match ? `Your score is ${match.score.toFixed(1)}. The white line, ${match.needed.toFixed(1)}, is what it needs now.` : "");
  if (!match) return byId("votes").removeAttribute("src");
  const [low, high] = match.range;
  const along = (score) => percent(clamp((score - low) / (high - low), 0, 1));
  byId("votes").src = match.picture;
  byId("score").style.width = along(match.score);
  byId("needed").style.left = along(match.needed);
}
