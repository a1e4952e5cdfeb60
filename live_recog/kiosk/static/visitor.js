// The visitor's screen. All that it shows belongs to one visitor's turn, and goes when that ends.

import { byId, ignoreDoubleTaps, setText } from "./dom.js";
import { followInsight, resetInsight } from "./insight.js";
import { addKeyboard } from "./keyboard.js";
import { LiveView, faultOf, post } from "./live.js";
import { GREETING_MS, forgetGreetings, newTurn, say, welcome } from "./welcome.js";

const CUT_SHORT = { headline: "That was cut short", subline: "If I do not greet you, please try again." };

const form = byId("form");
const screen = crypto.getRandomValues(new Uint32Array(3)).join("-");
const resetKeyboard = addKeyboard(byId("keyboard"), byId("name"));
let camera = cameraName();
let turn = newTurn(null);
let interrupted = null; // a typed name, which only the same face gets back
let apology = null; // for a capture that was cut short. It names nobody, so it outlasts the turn

const view = () => document.body.dataset.view;

/** From the pairing link, and kept on the device. A tab also keeps any number that it was given. */
function cameraName() {
  const paired = new URLSearchParams(location.search).get("camera");
  history.replaceState(null, "", location.pathname); // the link's token is now in a cookie
  if (paired) localStorage.camera = sessionStorage.camera = paired;
  return sessionStorage.camera ?? localStorage.camera ?? "";
}

const ask = (request, options) => post("screen/ask", { screen, camera }, {
  body: JSON.stringify(request), headers: { "Content-Type": "application/json" }, ...options,
});

function beginTurn(visitor) {
  if (view() === "form") interrupted = { visitor: turn.visitor, name: byId("name").value, purpose: form.dataset.purpose };
  turn = newTurn(visitor, turn);
  if (view() !== "insight") go("home"); // that panel closes by itself
  byId("add").hidden = byId("claim").hidden = true;
  say({});
  if (visitor !== null && interrupted?.visitor === visitor) {
    openForm(interrupted.purpose);
    byId("name").value = interrupted.name;
    resetKeyboard();
    interrupted = null;
  }
}

function go(next) {
  if (next === "home") {
    turn.asked = false;
    form.reset();
    resetKeyboard();
    document.activeElement?.blur();
    byId("start").disabled = byId("mine").hidden = true;
    for (const id of ["problem", "prompt", "advice"]) setText(byId(id), "");
  }
  resetInsight();
  document.body.dataset.view = next;
}

function openForm(purpose) {
  form.dataset.purpose = purpose;
  apology = null;
  go("form");
}

function notify(text) {
  byId("notice").hidden = !text;
  setText(byId("notice-text"), text ?? "");
}

function onFault(fault) {
  if (view() === "capture") {
    apology = { ...CUT_SHORT };
    ask({ want: "leave" }).catch(() => {});
  }
  forgetGreetings();
  beginTurn(null);
  go("home");
  interrupted = null;
  notify(fault);
}

function onState(state) {
  const now = performance.now();
  if (state.camera !== camera) camera = sessionStorage.camera = state.camera;
  setText(byId("camera"), camera === "camera" ? "" : camera);
  if (turn.asked && state.enrolment?.cutShort) {
    apology = { headline: "Not finished", subline: state.enrolment.message };
    go("home");
  }
  if (state.visitor !== turn.visitor) beginTurn(state.visitor);
  notify(state.notice);
  byId("visits-note").hidden = !state.recordsVisits;
  if (turn.asked && state.enrolment) follow(state.enrolment, now);
  if (view() === "insight" && !followInsight(state, now)) go("home");
  if (apology && !state.notice) apology.until ??= now + GREETING_MS;
  if (apology?.until > now) turn.message = apology;
  if (view() === "home") welcome(state, turn, now);
}

function follow({ state, progress, prompt, advice, message, name, keep }, now) {
  const until = now + GREETING_MS;
  if (state === "capturing" || state === "saving") {
    if (view() !== "capture") go("capture");
    byId("progress").style.strokeDashoffset = 1 - progress;
    setText(byId("prompt"), prompt);
    setText(byId("advice"), advice ?? "");
  } else if (state === "taken") {
    turn.asked = byId("mine").hidden = false;
    go("form");
    setText(byId("problem"), message);
  } else {
    go("home");
    turn.claimed = state === "claimed";
    if (state === "failed") turn.message = { headline: "Not added", subline: message, until };
    if (state === "done") {
      const subline = keep ? "I will know you next time." : "I will forget you at midnight.";
      turn.message = { mood: "greeting", headline: `Welcome, ${name}!`, subline, until };
    }
  }
}

/** The status of an earlier attempt may still be on its way, so it is followed only after a frame. */
async function begin(request) {
  const own = turn;
  if (own.asking || own.asked) return;
  own.asking = true;
  byId("mine").hidden = true;
  setText(byId("problem"), "");
  try {
    await ask(request);
    if (own === turn && view() === "form") own.accepted = true;
    else await ask({ want: "cancel" });
  } catch (error) {
    if (own === turn) setText(byId("problem"), faultOf(error));
  }
  own.asking = Boolean(own.accepted);
}

function query() {
  if (turn.accepted) Object.assign(turn, { accepted: false, asking: false, asked: true });
  return { screen, camera, insight: view() === "insight" };
}

new LiveView(byId("video"), "screen/frame", { query, onState, onFault });
ignoreDoubleTaps("#add, #claim, #mine, #explain, #start, [data-home]");
addEventListener("pagehide", () => ask({ want: "leave" }, { keepalive: true, signal: null }).catch(() => {}));
byId("add").onclick = () => openForm("add");
byId("claim").onclick = () => openForm("claim");
byId("mine").onclick = () => begin({ want: "claim" });
byId("explain").onclick = () => go("insight");
byId("fullscreen").hidden = !document.fullscreenEnabled; // iPhones have no such mode
byId("fullscreen").onclick = () => document.documentElement.requestFullscreen();
for (const button of document.querySelectorAll("[data-home]")) {
  button.onclick = () => {
    if (turn.asked || turn.accepted) ask({ want: "cancel" }).catch(() => {});
    turn.accepted = turn.asking = false;
    go("home");
  };
}
form.oninput = ({ target }) => {
  if (target.id === "name") byId("mine").hidden = true;
  byId("start").disabled = !(byId("name").value.trim() && byId("consent").checked);
};
form.onsubmit = (event) => {
  event.preventDefault();
  begin({
    want: "capture", visitor: turn.visitor, name: byId("name").value, consent: byId("consent").checked,
    purpose: form.dataset.purpose === "claim" ? "claim" : form.keep.value,
  });
};
