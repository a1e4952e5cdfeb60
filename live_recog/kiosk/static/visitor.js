// The visitor's screen. All that it shows belongs to one visitor's turn, and goes when that ends.

import { clearInsight, showInsight } from "./insight.js";
import { addKeyboard } from "./keyboard.js";
import { LiveView, byId, setText } from "./live.js";

const GREETING_MS = 5000;
const UNATTENDED_MS = 8000; // until a panel that was opened with nobody in view closes
const BESIDE = 0.8; // of the visitor's face width. Anyone further back is greeted in their own turn.
const DOUBLE_TAP = { ms: 700, px: 60 };

const form = byId("form");
const greeted = new Set(); // visits, each of which is greeted once
let turn = newTurn(null);
let interrupted = null; // a typed name, which only the same face gets back
let lastTap = { at: -Infinity };

const live = new LiveView(byId("video"), {
  onState,
  onRefusal(reason) {
    if (turn.asked) setText(byId("problem"), reason);
    turn.asked = false;
  },
  onLost() {
    greeted.clear();
    beginTurn(null);
    interrupted = null;
    notify("Waiting for the kiosk to come back.");
  },
});

const view = () => document.body.dataset.view;

function newTurn(visitor) {
  return { visitor, message: null, greeting: null, asked: false };
}

function beginTurn(visitor) {
  if (["form", "capture"].includes(view())) {
    interrupted = { visitor: turn.visitor, name: byId("name").value, asked: turn.asked };
  }
  const waitedFor = view() === "insight" && turn.visitor === null && visitor !== null;
  turn = newTurn(visitor);
  go(waitedFor ? "insight" : "home");
  byId("add").hidden = true;
  say("plain", "", "");
  if (visitor !== null && interrupted?.visitor === visitor) {
    go("form");
    byId("name").value = interrupted.name;
    turn.asked = interrupted.asked;
    interrupted = null;
  }
}

function go(next) {
  if (next === "home") {
    turn.asked = false;
    form.reset();
    document.activeElement?.blur();
    byId("start").disabled = true;
    for (const id of ["problem", "prompt", "advice"]) setText(byId(id), "");
  }
  clearInsight();
  document.body.dataset.view = next;
  live.wantsInsight = next === "insight";
}

function notify(text) {
  byId("notice").hidden = !text;
  setText(byId("notice-text"), text ?? "");
}

function say(mood, headline, subline) {
  byId("home").dataset.mood = mood;
  byId("headline").classList.toggle("long", headline.length > 32);
  setText(byId("headline"), headline);
  setText(byId("subline"), subline);
}

function onState(state) {
  const now = performance.now();
  if (state.visitor !== turn.visitor) beginTurn(state.visitor);
  notify(state.notice);
  byId("visits-note").hidden = !state.recordsVisits;
  if (turn.asked && state.enrolment) follow(state.enrolment, now);
  if (view() === "insight") showInsight(state.insight);
  if (view() === "insight" && turn.visitor === null && now - lastTap.at > UNATTENDED_MS) go("home");
  if (view() === "home") welcome(state, now);
}

function follow({ state, progress, prompt, advice, message, name, keep }, now) {
  if (state === "taken") {
    turn.asked = false;
    go("form");
    setText(byId("problem"), message);
  } else if (state === "done" || state === "failed") {
    go("home");
    const words = state === "failed" ? ["plain", "Not added", message]
      : ["greeting", `Welcome, ${name}!`, keep ? "I will know you next time." : "I will forget you at midnight."];
    turn.message = { words, until: now + GREETING_MS };
  } else {
    if (view() !== "capture") go("capture");
    byId("progress").style.strokeDashoffset = 1 - progress;
    setText(byId("prompt"), prompt);
    setText(byId("advice"), advice ?? "");
  }
}

function welcome({ faces, visitorTrack }, now) {
  const face = faces.find(({ track }) => track === visitorTrack);
  const isBeside = ({ box }) => face && box[2] >= BESIDE * face.box[2];
  const arrivals = faces.filter((each) => each.visit && !greeted.has(each.visit) && isBeside(each));
  for (const { visit } of arrivals) greeted.add(visit);
  if (arrivals.length && !(turn.message?.until > now)) {
    turn.greeting = { names: arrivals.map(({ name }) => name), until: now + GREETING_MS };
  }
  const hello = turn.greeting?.until > now
    ? turn.greeting.names.filter((name) => faces.some((each) => each.name === name)) : [];

  if (face && face.label !== "checking") byId("add").hidden = face.label !== "unknown";
  if (turn.message?.until > now) say(...turn.message.words);
  else if (hello.length) say("greeting", `Hello, ${hello.join(" and ")}!`, "Good to see you.");
  else if (turn.visitor === null) say("idle", "Step up and say hello", "See how a computer reads a face.");
  else if (face?.name) say("plain", face.name, "Curious how I can tell?");
  else if (face?.obstacle === "turned") say("plain", "Look this way", "I need to see you from the front.");
  else if (face?.obstacle) say("plain", "Have we met?", "Part of your face is covered. Uncover it, or add yourself as you are.");
  else if (!byId("add").hidden) say("plain", "We haven’t met", "Add yourself, and I will greet you by name.");
  else say("plain", "One moment", "Let me have a look.");
}

// A button that changes the view puts another control under the finger, which the second half of a
// double tap would then press.
addEventListener("click", (event) => {
  if (!event.detail) return; // from the keyboard
  const { timeStamp: at, clientX: x, clientY: y } = event;
  if (at - lastTap.at < DOUBLE_TAP.ms && Math.hypot(x - lastTap.x, y - lastTap.y) < DOUBLE_TAP.px) {
    event.preventDefault();
    event.stopPropagation();
  } else if (event.target.closest("#add, #explain, #start, [data-home]")) {
    lastTap = { at, x, y };
  }
}, true);

addKeyboard(byId("keyboard"), byId("name"));
byId("add").onclick = () => go("form");
byId("explain").onclick = () => {
  lastTap.at = performance.now();
  go("insight");
};
byId("fullscreen").onclick = () => document.documentElement.requestFullscreen();
for (const button of document.querySelectorAll("[data-home]")) {
  button.onclick = () => {
    if (turn.asked) live.send({ want: "cancel" });
    go("home");
  };
}
form.oninput = () => (byId("start").disabled = !(byId("name").value.trim() && byId("consent").checked));
form.onsubmit = (event) => {
  event.preventDefault();
  if (turn.asked) return;
  turn.asked = true;
  setText(byId("problem"), "");
  live.send({
    want: "enrol", visitor: turn.visitor, name: byId("name").value, keep: form.keep.value === "keep",
    consent: byId("consent").checked,
  });
};
