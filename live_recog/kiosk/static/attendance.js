// Who came, for a day or a range, with each person's visits.

import { action, call } from "./calls.js";
import { byId, clock, copyOf, count, element, setText, showItems } from "./dom.js";
import { matching, pages } from "./finding.js";

const MOST_VISITS = 200;

const [from, to, status, find] = ["from", "to", "status", "attendance-find"].map(byId);
const onPage = pages(byId("attendance-pages"), show);
let people = [];
let group; // undefined for all, and null for those in none
let today;
let loads = 0;

const range = () => new URLSearchParams({ from: from.value || today, to: to.value || today });
const when = (time) => (from.value === to.value ? clock(time)
  : new Date(time).toLocaleString([], { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" }));

/** `day` is the kiosk's today. A page that is left on today follows it past midnight. */
export async function loadAttendance(day = today) {
  if (day !== today && (!today || (from.value === today && to.value === today))) from.value = to.value = day;
  today = day;
  if (byId("attendance-tab").hidden || !today) return;
  const load = ++loads;
  const latest = await call("GET", `attendance?${range()}`).catch((error) => error);
  if (load !== loads) return;
  people = latest instanceof Error ? [] : latest;
  byId("export").href = `/api/attendance.csv?${range()}`;
  show();
  if (latest instanceof Error) setText(byId("headcount"), latest.message);
}

const tally = (some) => `${some.filter(({ present }) => present).length.toLocaleString()} of ${some.length.toLocaleString()}`;

function show() {
  setText(byId("headcount"), people.length ? `${tally(people)} came` : "Nobody is on the list yet.");
  const groups = new Map();
  for (const person of people) groups.set(person.group, [...groups.get(person.group) ?? [], person]);
  if (!groups.has(group)) group = undefined;
  const chips = [...groups].sort(([a], [b]) => (a === null) - (b === null) || a.localeCompare(b, [], { numeric: true }))
    .map(([id, own]) => ({ id, text: `${id ?? "No group"}: ${tally(own)}`, chosen: id === group }));
  showItems(byId("groups"), groups.size > 1 || !groups.has(null) ? chips : [], groupChip);
  const found = matching(people, find.value, (person) => [person.name, person.id, person.group])
    .filter((person) => (group === undefined || person.group === group) && status.value !== String(!person.present));
  setText(byId("attendance-note"), people.length && !found.length ? "Nobody matches." : "");
  const context = { days: String(range()), isToday: (from.value || today) <= today && today <= (to.value || today) };
  showItems(byId("attendance"), onPage(found).map((person) => ({ ...person, context })), personRow, ({ person }) => person);
}

function groupChip({ id }) {
  const chip = element("button", { className: "repeats", dir: "auto" });
  chip.onclick = () => {
    group = group === id ? undefined : id;
    onPage.first();
    show();
  };
  chip.update = ({ text, chosen }) => {
    setText(chip, text);
    chip.setAttribute("aria-pressed", chosen);
  };
  return chip;
}

function personRow({ person }) {
  const row = copyOf("attendee");
  const [name, details, times, checkIn, checkOut, visits] =
    ["bdi", "small", ".times", ".in", ".out", "details"].map((selector) => row.querySelector(selector));
  const check = (way) => action(async () => {
    await call("POST", `people/${person}/check-${way}`);
    return `Checked ${name.textContent} ${way}.`;
  });
  [checkIn.onclick, checkOut.onclick] = [check("in"), check("out")];
  visits.ontoggle = () => showVisits(visits, person);
  row.update = ({ name: called, id, group: own, present, first_in: first, last_out: last, days, context }) => {
    row.classList.toggle("present", present);
    setText(name, called);
    setText(details, [id, own].filter(Boolean).join(", "));
    setText(times, !present ? "Absent" : `${when(first)} to ${last ? when(last) : "…"}${days > 1 ? `, ${count(days, "day")}` : ""}`);
    checkIn.hidden = checkOut.hidden = !context.isToday;
    [checkIn.disabled, checkOut.disabled] = [present && !last && from.value === to.value, !present];
    showVisits(visits, person);
  };
  return row;
}

async function showVisits(details, person) {
  if (!details.open) return;
  const visits = await call("GET", `visits?person=${person}&most=${MOST_VISITS}&${range()}`).catch(() => []);
  setText(details.querySelector("p"), !visits.length ? "No visits." : visits.length === MOST_VISITS ? `The latest ${MOST_VISITS}:` : "");
  showItems(details.querySelector("ul"), visits, ({ id, arrived, departed, camera, by_hand: byHand, cut_off: cutOff }) => {
    const notes = [camera !== "camera" && camera, byHand && "by hand", cutOff && "no departure recorded"].filter(Boolean);
    return element("li", { className: "row" },
      element("span", {}, `${when(arrived)} to ${departed ? when(departed) : "now"} `, element("small", {}, notes.join(", "))),
      element("button", {
        className: "danger",
        onclick: action(async () => {
          if (!confirm("Remove this visit?")) return null;
          await call("DELETE", `visits/${id}`);
          await showVisits(details, person);
          return "Removed the visit.";
        }),
      }, "Remove"));
  }, JSON.stringify);
}

from.onchange = () => {
  if (to.value < from.value || !to.dataset.chosen) to.value = from.value;
  loadAttendance();
};
to.onchange = () => {
  to.dataset.chosen = true;
  loadAttendance();
};
find.oninput = status.onchange = () => {
  onPage.first();
  show();
};
