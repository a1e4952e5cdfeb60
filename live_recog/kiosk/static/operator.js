// The operator's page.

import { LiveView, byId, element, mainFace, setText } from "./live.js";

const STRICTNESS = [0.01, 0.1, 1, 2, 5, 10, 20];
const MOST_PEOPLE_SHOWN = 50;
const REFRESH_MS = 2000;

let people = [];
let face;
let toastTimer;

async function call(method, path, body) {
  const json = body && !(body instanceof FormData);
  const response = await fetch(`/api/${path}`, {
    method, body: json ? JSON.stringify(body) : body, headers: json ? { "Content-Type": "application/json" } : {},
  }).catch(() => { throw new Error("The kiosk is not answering."); });
  const answer = response.status === 204 ? null : await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function toast(text, problem) {
  Object.assign(byId("toast"), { textContent: text, className: problem ? "problem" : "", hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), 3000 + 50 * text.length);
}

/** An event handler that runs a change, then shows what it returns or what went wrong. */
const action = (change) => async (event) => {
  event.preventDefault();
  try {
    const said = await change(event);
    if (said) toast(said);
  } catch (error) {
    toast(error.message, true);
  }
  await refresh();
};

function personRow({ id, name, snapshots, expires }) {
  const row = byId("person").content.cloneNode(true);
  const input = row.querySelector("input");
  input.value = name;
  row.querySelector(".badge").hidden = !expires;
  row.querySelector("form").onsubmit = action(async () => {
    const renamed = await call("PATCH", `people/${id}`, { name: input.value });
    return `Renamed ${name} to ${renamed.name}.`;
  });
  row.querySelector(".danger").onclick = action(async () => {
    if (!confirm(`Erase ${name}, their snapshots and their visits for good?`)) return null;
    await call("DELETE", `people/${id}`);
    return `Forgot ${name}.`;
  });
  row.querySelector(".snapshots").append(...snapshots.map((snapshot) => element("div", {},
    element("img", { loading: "lazy", src: `/api/snapshots/${snapshot}`, alt: `Snapshot of ${name}` }),
    element("button", {
      ariaLabel: "Remove this snapshot",
      onclick: action(() => confirm("Remove this snapshot?") && call("DELETE", `snapshots/${snapshot}`)),
    }, "×"))));
  return row;
}

function showPeople() {
  const wanted = byId("filter").value.toLocaleLowerCase();
  const found = people.filter(({ name }) => name.toLocaleLowerCase().includes(wanted));
  setText(byId("count"), `People (${people.length})`);
  setText(byId("people-note"), !people.length ? "Nobody is enrolled yet."
    : found.length > MOST_PEOPLE_SHOWN ? `The first ${MOST_PEOPLE_SHOWN} are shown. Use Find for the rest.` : "");
  byId("people").replaceChildren(...found.slice(0, MOST_PEOPLE_SHOWN).map(personRow));
  byId("names").replaceChildren(...people.map(({ name }) => element("option", { value: name })));
}

function showVisits(visits, recording) {
  const clock = (time) => (time ? new Date(time).toLocaleTimeString([], { timeStyle: "short" }) : "…");
  setText(byId("visits-note"), !recording ? "Visits are not being recorded. Start the kiosk with --record-visits to record them."
    : visits.length ? "" : "Nobody has come by yet.");
  byId("visits").replaceChildren(...visits.reverse().map(({ name, arrived, departed }) => element("tr", {},
    element("td", {}, element("bdi", {}, name)),
    element("td", {}, new Date(arrived).toLocaleDateString([], { dateStyle: "medium" })),
    element("td", {}, `${clock(arrived)} to ${clock(departed)}`))));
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
  try {
    const [latest, health, visits, settings] = await Promise.all(
      ["people", "health", "visits?most=12", "settings"].map((path) => call("GET", path)));
    if (JSON.stringify(latest) !== JSON.stringify(people) || !latest.length) {
      people = latest;
      showPeople();
    }
    showHealth(health.notice ?? `Camera ${health.size.join("×")}, ${Math.round(health.fps)} frames a second`, !health.notice);
    showVisits(visits, health.records_visits);
    showStrictness(settings.strictness);
  } catch (error) {
    showHealth(error.message, false);
  }
}

function offerCorrections(inView) {
  face = inView;
  byId("this-is").disabled = !face;
  byId("not-them").disabled = !face?.name;
}

new LiveView(byId("video"), { onState: (state) => offerCorrections(mainFace(state)), onLost: offerCorrections });
byId("filter").oninput = showPeople;
byId("correct").onsubmit = action(async ({ target }) => {
  const name = byId("correct-name").value;
  await call("POST", "corrections", { track: face.track, name });
  target.reset();
  return `Added the face in view to ${name}.`;
});
byId("not-them").onclick = action(async () => {
  const { track, name } = face;
  await call("POST", "corrections", { track, name: null });
  return `This face will not be called ${name} again.`;
});
byId("upload").onsubmit = action(async ({ target }) => {
  const { name, added, skipped, advice, resembles } = await call("POST", "people", new FormData(target));
  target.reset();
  return [
    `Added ${added} of ${added + skipped.length} photos to ${name}.`,
    ...skipped.map(({ source, text }) => `Skipped ${source}: ${text}`),
    ...advice.map(({ source, text }) => `Kept ${source}, but it is ${text}.`),
    ...(resembles ? [`This face is also enrolled as ${resembles}.`] : []),
  ].join("\n");
});
byId("strictness").onchange = action(async ({ target }) => {
  await call("PUT", "settings", { strictness: Number(target.value) });
  return "Strictness saved.";
});
byId("lock").onclick = async () => {
  await fetch("/operator/lock", { method: "POST" });
  location.replace("/");
};
setInterval(refresh, REFRESH_MS);
refresh();
