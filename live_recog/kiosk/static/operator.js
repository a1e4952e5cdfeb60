// The operator's page.

import { action, call, confirming, onChange } from "./calls.js";
import { LiveView, byId, element, mainFace, setText } from "./live.js";
import { lock, unlocked } from "./lock.js";
import { loadPeople, offerRepairs } from "./people.js";

const STRICTNESS = [0.01, 0.1, 1, 2, 5, 10, 20];
const REFRESH_MS = 2000;

let face; // the one that a correction is for
let chosenTrack; // set by a click, or by starting to type a name

function showVisits(visits, recording) {
  const clock = (time) => (time ? new Date(time).toLocaleTimeString([], { timeStyle: "short" }) : "now");
  setText(byId("visits-note"), !recording ? "Visits are not being recorded. Start the kiosk with --record-visits to record them."
    : visits.length ? "" : "Nobody has come by yet.");
  byId("visits").replaceChildren(...visits.reverse().map(({ name, arrived, departed, cut_off: cutOff }) => element("tr", {},
    element("td", {}, element("bdi", {}, name)),
    element("td", {}, new Date(arrived).toLocaleDateString([], { dateStyle: "medium" })),
    element("td", {}, `${clock(arrived)} to ${clock(departed)}${cutOff ? " (cut off)" : ""}`))));
}

function showStrictness(strictness) {
  const select = byId("strictness");
  if (Number(select.value) === strictness) return;
  const choices = [...new Set([...STRICTNESS, strictness])].sort((a, b) => a - b);
  select.replaceChildren(...choices.map((value) =>
    element("option", { value }, `1 in ${Math.round(100 / value).toLocaleString()}${value === 1 ? " (default)" : ""}`)));
  select.value = strictness;
}

function showHealth(text, ok) {
  byId("health").className = ok ? "ok" : "";
  setText(byId("health"), text);
}

async function refresh() {
  if (unlocked.aborted) return;
  try {
    const [health, visits, settings] = await Promise.all(
      [...["health", "visits?most=12", "settings"].map((path) => call("GET", path)), loadPeople()]);
    showHealth(health.notice ?? `Camera ${health.size.join("×")}, ${Math.round(health.fps)} frames a second`, !health.notice);
    showVisits(visits, health.records_visits);
    showStrictness(settings.strictness);
  } catch (error) {
    if (!unlocked.aborted) showHealth(error.message, false);
  }
}

function offerCorrections(state) {
  const chosen = state?.faces.find(({ track, label }) => track === chosenTrack && label !== "not_face");
  // A name that is being typed is for the face that it was begun for, even if another steps up.
  face = chosen ?? (state && !byId("correct-name").value ? mainFace(state) : undefined);
  byId("this-is").disabled = !face;
  setText(byId("correct-note"), !face && byId("correct-name").value
    ? "That face was lost. Click the face that this name is for."
    : "Corrections are for the face with the white outline. Click another to choose it.");
  byId("not-them").disabled = !face?.name;
  for (const box of byId("video").querySelectorAll(".face")) {
    box.classList.toggle("chosen", Number(box.dataset.track) === face?.track);
  }
}

new LiveView(byId("video"), { onState: offerCorrections, onLost: offerCorrections, signal: unlocked });
onChange(refresh);
byId("video").onclick = ({ target }) => (chosenTrack = Number(target.closest(".face")?.dataset.track));
byId("correct-name").oninput = () => (chosenTrack = face?.track ?? chosenTrack);
byId("correct").onsubmit = action(async ({ target }) => {
  const [name, { track }] = [byId("correct-name").value, face];
  const repaired = await offerRepairs(name, () =>
    confirming("Add it to them anyway?", (confirmed) => call("POST", "corrections", { track, name, confirmed })));
  target.reset();
  chosenTrack = undefined;
  return `This face is now ${name}. ${repaired}`;
});
byId("not-them").onclick = action(async () => {
  const { track, name } = face;
  const repaired = await offerRepairs(null, () => call("POST", "corrections", { track, name: null }));
  return `This face will not be called ${name} again. ${repaired}`;
});
byId("upload").onsubmit = action(async ({ target }) => {
  const { name, added, skipped, advice, resembles } = await confirming("Add them anyway?", (confirmed) => {
    const form = new FormData(target);
    form.set("confirmed", confirmed);
    return call("POST", "people", form);
  });
  target.reset();
  return [
    `Added ${added} of ${added + skipped.length} photos to ${name}.`,
    ...skipped.map(({ source, text }) => `Skipped ${source}: ${text}`),
    ...advice.map(({ source, text }) => `Kept ${source}, but it is ${text}.`),
    ...(resembles ? [`This face is also enrolled as ${resembles}. If they are one person, merge them.`] : []),
  ].join("\n");
});
byId("strictness").onchange = action(async ({ target }) => {
  await call("PUT", "settings", { strictness: Number(target.value) });
  return "Strictness saved.";
});
byId("lock").onclick = lock;
setInterval(refresh, REFRESH_MS);
refresh();
