// The visitor's screen: which view is up, and what it says.

import { showInsight } from "./insight.js";
import { addKeyboard } from "./keyboard.js";
import { LiveView, byId, mainFace, setText } from "./live.js";

const GREETING_MS = 5000;
const IDLE_AFTER_MS = 1200; // so that a blink of the tracker does not change the words
const WALKED_AWAY_MS = 8000;

const form = byId("form");
const greeted = new Set();
let message = null; // words that stay for a while, whoever is in view
let lastSeen = -Infinity;
let lastTouched = 0;
let asked = false;

const live = new LiveView(byId("video"), {
  onState,
  onRefusal(reason) {
    asked = false;
    setText(byId("problem"), reason);
  },
  onLost() {
    greeted.clear();
    go("home");
    notify("Waiting for the kiosk to come back.");
  },
});

const view = () => document.body.dataset.view;

function go(next) {
  if (next === "home") {
    live.send({ want: "cancel" });
    asked = false;
    form.reset();
    byId("start").disabled = true;
    setText(byId("problem"), "");
  }
  document.body.dataset.view = next;
  live.wantsInsight = next === "insight";
}

function notify(text) {
  byId("notice").hidden = !text;
  setText(byId("notice-text"), text ?? "");
}

function hold(mood, headline, subline) {
  message = { words: [mood, headline, subline], until: performance.now() + GREETING_MS };
}

function say(mood, headline, subline) {
  byId("home").dataset.mood = mood;
  byId("headline").classList.toggle("long", headline.length > 32);
  setText(byId("headline"), headline);
  setText(byId("subline"), subline);
}

function onState(state) {
  const now = performance.now();
  const face = mainFace(state);
  if (face) lastSeen = now;
  notify(state.notice);
  byId("visits-note").hidden = !state.recordsVisits;
  if (asked && state.enrolment) follow(state.enrolment);
  if (view() === "insight") showInsight(state.insight);
  const alone = now - Math.max(lastSeen, lastTouched) > WALKED_AWAY_MS;
  if (alone && ["form", "insight"].includes(view())) go("home");
  if (view() === "home") welcome(state, face, now);
}

function follow({ state, progress, prompt, advice, message: reason, name, keep }) {
  if (state === "done" || state === "failed") {
    go("home");
    if (state === "failed") hold("plain", "Not added", reason);
    else hold("greeting", `Welcome, ${name}!`, keep ? "I will know you next time." : "I will forget you at midnight.");
    message.about = name;
    return;
  }
  if (view() !== "capture") go("capture");
  byId("progress").style.strokeDashoffset = 1 - progress;
  setText(byId("prompt"), prompt);
  setText(byId("advice"), advice ?? "");
}

function welcome(state, face, now) {
  if (message && now > message.until) message = null;
  const arrivals = state.faces.filter(({ visit }) => visit && !greeted.has(visit));
  for (const { visit } of arrivals) greeted.add(visit);
  const names = arrivals.map(({ name }) => name).filter((name) => name !== message?.about);
  if (names.length) {
    hold("greeting", `Hello, ${names.join(" and ")}!`, "Good to see you.");
    message.about = names[0];
  }
  // A greeting is for its own person, not for whoever steps up next.
  const replaced = face?.label === "unknown" && !state.faces.some(({ name }) => name === message?.about);
  if (replaced && message?.about && message.until - now < GREETING_MS - 1000) message = null;

  const idle = now - lastSeen > IDLE_AFTER_MS;
  if (idle || face?.label === "unknown" || face?.name) byId("add").hidden = face?.label !== "unknown";
  if (message) say(...message.words);
  else if (idle) say("idle", "Step up and say hello", "See how a computer reads a face.");
  else if (face?.name) say("plain", face.name, "Curious how I can tell?");
  else if (face?.label === "unknown") say("plain", "We haven’t met", "Add yourself, and I will greet you by name.");
  else if (face && byId("add").hidden) say("plain", "One moment", "Let me have a look.");
}

addKeyboard(byId("keyboard"), byId("name"));
byId("add").onclick = () => go("form");
byId("explain").onclick = () => go("insight");
byId("fullscreen").onclick = () => document.documentElement.requestFullscreen();
for (const button of document.querySelectorAll("[data-home]")) button.onclick = () => go("home");
for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => (lastTouched = performance.now()));
form.oninput = () => (byId("start").disabled = !(byId("name").value.trim() && byId("consent").checked));
form.onsubmit = (event) => {
  event.preventDefault();
  asked = true;
  setText(byId("problem"), "");
  live.send({
    want: "enrol", name: byId("name").value, keep: form.keep.value === "keep", consent: byId("consent").checked,
  });
};
