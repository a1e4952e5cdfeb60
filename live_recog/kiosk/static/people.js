// The operator's list of people, and the repairs that can be made to it.

import { action, call, confirming } from "./calls.js";
import { byId, element, setText } from "./live.js";

const MOST_PEOPLE_SHOWN = 50;

let people;
const strays = new Map(); // promises, by a person's list of snapshots

const count = (ids) => `${ids.length} snapshot${ids.length === 1 ? "" : "s"}`;

export async function loadPeople() {
  const latest = await call("GET", "people");
  if (JSON.stringify(latest) !== JSON.stringify(people)) {
    people = latest;
    showPeople();
  }
  return latest;
}

/**
 * Makes a correction, then offers to move the snapshots that it set aside to the person called
 * `into` or, with none, to erase them. Returns what was done.
 */
export async function offerRepairs(into, correct) {
  const before = new Set((await loadPeople()).flatMap((person) => person.set_aside));
  await correct();
  const done = [];
  for (const { id, name, snapshots, set_aside: aside } of await loadPeople()) {
    const ids = aside.filter((snapshot) => !before.has(snapshot));
    const all = ids.length === snapshots.length;
    if (!ids.length) continue;
    if (into) {
      if (!confirm(all ? `${name} is this same face. Merge them into ${into}?`
        : `${name} has ${count(ids)} of this face. Move to ${into}?`)) continue;
      await call("POST", "snapshots/move", { snapshots: ids, name: into });
      done.push(all ? `Merged ${name} into ${into}.` : `Moved ${count(ids)} from ${name}.`);
    } else if (all) {
      if (!confirm(`Every snapshot of ${name} shows this face. Erase ${name} and their visits?`)) continue;
      await call("DELETE", `people/${id}`);
      done.push(`Forgot ${name}.`);
    } else if (confirm(`${name} has ${count(ids)} of this face. Erase for good?`)) {
      for (const snapshot of ids) await call("DELETE", `snapshots/${snapshot}`);
      done.push(`Removed ${count(ids)}.`);
    }
  }
  return done.join(" ");
}

function askToMerge(id, name) {
  const dialog = byId("merge");
  setText(byId("merge-title"), `Merge ${name} into…`);
  byId("merge-into").replaceChildren(element("option", { value: "" }, "Choose a person"),
    ...people.filter((other) => other.id !== id).map((other) => element("option", { value: other.name }, other.name)));
  dialog.returnValue = "";
  dialog.onclose = action(async () => {
    const into = byId("merge-into").value;
    if (!dialog.returnValue) return null;
    await confirming("Merge them anyway?", (confirmed) => call("POST", `people/${id}/merge`, { into, confirmed }));
    return `Merged ${name} into ${into}.`;
  });
  dialog.showModal();
}

async function markStrays({ id, snapshots, set_aside: aside }, tiles, note) {
  const key = snapshots.join();
  if (!strays.has(key)) strays.set(key, call("GET", `people/${id}/snapshots`).catch(() => []));
  const found = (await strays.get(key)).filter((each) => each.stray && !aside.includes(each.id));
  for (const each of found) tiles[snapshots.indexOf(each.id)]?.classList.add("doubtful");
  setText(note, [
    found.length ? "Outlined: seems to show someone else." : "",
    aside.length ? "Faded: set aside by a correction, and not used." : "",
  ].join(" ").trim());
}

function personRow(person) {
  const { id, name, snapshots, expires, set_aside: aside } = person;
  const row = byId("person").content.cloneNode(true);
  const input = row.querySelector("input");
  input.value = name;
  row.querySelector(".badge").hidden = !expires;
  row.querySelector("form").onsubmit = action(async () => {
    const renamed = await call("PATCH", `people/${id}`, { name: input.value });
    return `Renamed ${name} to ${renamed.name}.`;
  });
  Object.assign(row.querySelector(".merge"), { disabled: people.length < 2, onclick: () => askToMerge(id, name) });
  row.querySelector(".danger").onclick = action(async () => {
    if (!confirm(`Erase ${name}, their snapshots and their visits for good?`)) return null;
    await call("DELETE", `people/${id}`);
    return `Forgot ${name}.`;
  });
  const tiles = snapshots.map((snapshot) => element("div", { className: aside.includes(snapshot) ? "aside" : "" },
    element("img", { loading: "lazy", src: `/api/snapshots/${snapshot}`, alt: `Snapshot of ${name}` }),
    element("button", {
      ariaLabel: "Remove this snapshot",
      onclick: action(() => confirm("Remove this snapshot?") && call("DELETE", `snapshots/${snapshot}`)),
    }, "×")));
  row.querySelector(".snapshots").append(...tiles);
  markStrays(person, tiles, row.querySelector("p"));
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

byId("filter").oninput = showPeople;
