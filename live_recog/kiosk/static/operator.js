// The operator's page: its tabs, its settings, and keeping all of it fresh.

import { loadAttendance } from "./attendance.js";
import { action, call, onChange } from "./calls.js";
import { showDesk } from "./desk.js";
import { byId, element, ignoreDoubleTaps, pause, setText, showItems } from "./dom.js";
import { lock, unlocked } from "./lock.js";
import { loadPeople, showPeople } from "./people.js";
import "./roster.js";

const STRICTNESS = [0.01, 0.1, 1, 2, 5, 10, 20];
const REFRESH_MS = 700;
const ATTENDANCE_EVERY = 3; // refreshes

let revision; // of the gallery, when the people were last loaded

function showStrictness(strictness) {
  const select = byId("strictness");
  const choices = [...new Set([...STRICTNESS, strictness])].sort((a, b) => a - b);
  select.replaceChildren(...choices.map((value) =>
    element("option", { value }, `1 in ${Math.round(100 / value).toLocaleString()}${value === 1 ? " (default)" : ""}`)));
  select.value = strictness;
}

function showHealth(text, ok) {
  byId("health").className = ok ? "ok" : "";
  setText(byId("health"), text);
}

function showCameras({ cameras, notice }) {
  const describe = ({ notice: fault, size, fps }) => fault ?? `${size.join("×")}, ${Math.round(fps)} frames a second`;
  const all = Object.entries(cameras);
  showHealth(notice ?? (all.length > 1 ? `${all.length} cameras are working` : `Camera ${describe(all[0][1])}`), !notice);
  showItems(byId("cameras"), all.map(([name, camera]) => [name, describe(camera)]), ([name, state]) =>
    element("li", {}, element("bdi", {}, name), element("span", { className: "small" }, state)), JSON.stringify);
}

async function refresh(withAttendance = true) {
  try {
    const [health, desk] = await Promise.all([call("GET", "health"), call("GET", "desk")]);
    showCameras(health);
    showDesk(desk, Object.keys(health.cameras));
    byId("not-recording").hidden = health.records_visits;
    if (desk.revision !== revision) {
      const [, { strictness }] = await Promise.all([loadPeople(), call("GET", "settings")]);
      showStrictness(strictness);
      revision = desk.revision;
    }
    if (withAttendance) await loadAttendance(desk.today);
  } catch (error) {
    if (!unlocked.aborted) showHealth(error.message, false);
  }
}

async function keepFresh() {
  for (let n = 0; !unlocked.aborted; n++) {
    await refresh(n % ATTENDANCE_EVERY === 0);
    await pause(REFRESH_MS);
  }
}

function showTab(chosen) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    tab.setAttribute("aria-selected", tab.value === chosen);
    byId(`${tab.value}-tab`).hidden = tab.value !== chosen;
  }
  showPeople();
  loadAttendance();
}

function showLink({ url, qr }) {
  byId("qr").src = qr;
  setText(byId("pair-link"), url);
}

history.replaceState(null, "", location.pathname); // the link's code is used up
onChange(refresh);
ignoreDoubleTaps("button:not(.repeats, [role=tab])");
for (const tab of document.querySelectorAll("[role=tab]")) tab.onclick = () => showTab(tab.value);
byId("pair").onsubmit = action(async ({ target }) => {
  const links = await call("POST", "pairings", { camera: target.elements.camera.value });
  const addresses = byId("addresses");
  addresses.replaceChildren(...links.map(({ url }) => element("option", {}, new URL(url).host)));
  addresses.onchange = () => showLink(links[addresses.selectedIndex]);
  addresses.parentElement.hidden = links.length < 2;
  showLink(links[0]);
  byId("pairing").hidden = false;
});
byId("strictness").onchange = action(async ({ target }) => {
  await call("PUT", "settings", { strictness: Number(target.value) });
  return "Strictness saved.";
});
byId("lock").onclick = lock;
keepFresh();
