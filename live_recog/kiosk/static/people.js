// The operator's list of people, and the repairs that can be made to it.

import { action, call, confirming } from "./calls.js";
import { byId, copyOf, count, element, setText, showItems } from "./dom.js";
import { loosely, matching, pages, suggestNames } from "./finding.js";

const onPage = pages(byId("people-pages"), showPeople);
let people = [];

const snapshotCount = (ids) => count(ids.length, "snapshot");

export const everyone = () => people;

/** The name of the one person who has a typed name, but for accents. Otherwise it is as typed. */
export function spelt(typed) {
  const found = people.filter(({ name }) => loosely(name) === loosely(typed));
  return found.length === 1 ? found[0].name : typed;
}

export async function loadPeople() {
  people = await call("GET", "people");
  showPeople();
  return people;
}

/**
 * Makes a correction, then offers to move the snapshots that it set aside to the person called
 * `into` or, with none, to erase them. Returns what was done.
 */
export async function offerRepairs(into, correct) {
  const before = new Set((await loadPeople()).flatMap((person) => person.set_aside));
  await correct();
  const done = [];
  for (const { id, name, snapshots, listed, set_aside: aside } of await loadPeople()) {
    const ids = aside.filter((snapshot) => !before.has(snapshot));
    const all = ids.length === snapshots.length && !listed;
    if (!ids.length) continue;
    if (into) {
      if (!confirm(all ? `${name} is this same face. Merge them into ${into}?`
        : `${name} has ${snapshotCount(ids)} of this face. Move to ${into}?`)) continue;
      await call("POST", "snapshots/move", { snapshots: ids, name: into });
      done.push(all ? `Merged ${name} into ${into}.` : `Moved ${snapshotCount(ids)} from ${name}.`);
    } else if (all) {
      if (!confirm(`Every snapshot of ${name} shows this face. Erase ${name} and their visits?`)) continue;
      await call("DELETE", `people/${id}`);
      done.push(`Forgot ${name}.`);
    } else if (confirm(`${name} has ${snapshotCount(ids)} of this face. Erase for good?`)) {
      for (const snapshot of ids) await call("DELETE", `snapshots/${snapshot}`);
      done.push(`Removed ${snapshotCount(ids)}.`);
    }
  }
  return done.join(" ");
}

function askToMerge(id, name) {
  const [dialog, into] = [byId("merge"), byId("merge-into")];
  setText(byId("merge-title"), `Merge ${name} into…`);
  into.form.reset();
  into.form.onsubmit = action(async () => {
    const kept = spelt(into.value);
    dialog.close();
    await confirming("Merge them anyway?", (confirmed) => call("POST", `people/${id}/merge`, { into: kept, confirmed }));
    return `Merged ${name} into ${kept}.`;
  });
  dialog.showModal();
}

function snapshotTile({ id }) {
  const remove = element("button", { onclick: action(() => confirm("Remove this snapshot?") && call("DELETE", `snapshots/${id}`)) }, "×");
  remove.setAttribute("aria-label", "Remove this snapshot");
  const tile = element("div", {}, element("img", { loading: "lazy", src: `/api/snapshots/${id}`, alt: "Snapshot" }), remove);
  tile.update = ({ kind }) => (tile.className = kind);
  return tile;
}

function showSnapshots(row, { snapshots, expires, set_aside: aside, roster_id: rosterId, group }, strays) {
  const kindOf = (id) => (aside.includes(id) ? "aside" : strays.includes(id) ? "doubtful" : "");
  showItems(row.querySelector(".snapshots"), snapshots.map((id) => ({ id, kind: kindOf(id) })), snapshotTile);
  setText(row.querySelector("p"), [
    rosterId && `ID ${rosterId}`, group, expires && "Just for today", !snapshots.length && "No photo yet",
    snapshots.some((id) => kindOf(id) === "doubtful") && "Outlined: seems to show someone else",
    aside.length && "Faded: set aside by a correction, and not used",
  ].filter(Boolean).join(" · "));
}

// Judging snapshots takes the kiosk a moment, so it is asked only for rows that are on the screen.
const whenSeen = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
    whenSeen.unobserve(target);
    target.markStrays();
  }
});

function personRow(person) {
  const [row, { id }] = [copyOf("person"), person];
  const input = row.querySelector("input");
  input.form.onsubmit = action(async () => {
    const before = person.name;
    try {
      input.defaultValue = (await call("PATCH", `people/${id}`, { name: input.value })).name;
    } finally {
      input.form.reset();
    }
    return `Renamed ${before} to ${input.value}.`;
  });
  row.querySelector(".merge").onclick = () => askToMerge(id, person.name);
  row.querySelector(".danger").onclick = action(async () => {
    if (!confirm(`Erase ${person.name}, their snapshots and their visits for good?`)) return null;
    await call("DELETE", `people/${id}`);
    return `Forgot ${person.name}.`;
  });
  row.update = (latest) => {
    person = latest;
    input.defaultValue = person.name; // which leaves a half-typed one as it is
    showSnapshots(row, person, []);
    if (person.snapshots.length > 1) whenSeen.observe(row);
  };
  row.markStrays = async () => {
    const judged = await call("GET", `people/${id}/snapshots`).catch(() => []);
    showSnapshots(row, person, judged.filter(({ stray }) => stray).map((each) => each.id));
  };
  return row;
}

export function showPeople() {
  const found = matching(people, byId("filter").value, (person) => [person.name, person.roster_id, person.group])
    .filter(({ snapshots }) => !(byId("faceless").checked && snapshots.length));
  setText(byId("count"), count(people.length, "person", "people"));
  setText(byId("people-note"), !people.length ? "Nobody is enrolled yet." : found.length ? "" : "Nobody matches.");
  showItems(byId("people"), onPage(found), personRow);
}

byId("filter").oninput = byId("faceless").onchange = () => {
  onPage.first();
  showPeople();
};
byId("merge-cancel").onclick = () => byId("merge").close();
for (const input of [byId("merge-into"), byId("upload").elements.name]) suggestNames(input, everyone);
byId("upload").onsubmit = action(async ({ target }) => {
  const form = new FormData(target);
  form.set("name", spelt(form.get("name")));
  byId("upload-result").replaceChildren();
  const { name, added, skipped, advice, resembles } = await confirming("Add them anyway?", (confirmed) => {
    form.set("confirmed", confirmed);
    return call("POST", "people", form);
  });
  target.reset();
  byId("upload-result").replaceChildren(...[
    ...skipped.map(({ source, text }) => `Skipped ${source}: ${text}`),
    ...advice.map(({ source, text }) => `Kept ${source}, but it is ${text}.`),
    ...(resembles ? [`This face is also enrolled as ${resembles}. If they are one person, merge them.`] : []),
  ].map((line) => element("li", { className: "small" }, line)));
  return `Added ${added} of ${count(added + skipped.length, "photo")} to ${name}.`;
});
