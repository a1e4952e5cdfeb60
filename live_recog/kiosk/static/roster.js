// Importing a roster: the sheet first, then its photos a few at a time, with a result for each row.

import { action, call } from "./calls.js";
import { byId, count, element, pause, setText, showItems } from "./dom.js";
import { pages } from "./finding.js";
import { noteActivity } from "./lock.js";

const BATCH = { photos: 25, bytes: 60e6 };
const OUTCOMES = { added: "Added to the list.", updated: "Updated.", unchanged: "Already on the list.", refused: "Left out." };

const onPage = pages(byId("roster-pages"), show);
let rows = [];

function show() {
  const ordered = [...rows.filter(({ problems }) => problems.length), ...rows.filter(({ problems }) => !problems.length)];
  showItems(byId("roster-rows"), onPage(ordered), ({ row, name, notes, problems }) =>
    element("li", { className: problems.length ? "problem" : "" },
      element("b", {}, row ? `Row ${row}: ` : "", element("bdi", {}, name)),
      element("span", { className: "small" }, [...notes, ...problems].join(" "))), JSON.stringify);
}

function* batches(waiting, fileOf) {
  let [batch, bytes] = [[], 0];
  for (const row of waiting) {
    if (batch.length === BATCH.photos || (batch.length && bytes + fileOf(row).size > BATCH.bytes)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(row);
    bytes += fileOf(row).size;
  }
  if (batch.length) yield batch;
}

async function sendPhotos(batch, fileOf) {
  const body = new FormData();
  for (const row of batch) {
    body.append("names", row.name);
    body.append("photos", fileOf(row), fileOf(row).name);
  }
  let results;
  try {
    results = await call("POST", "roster/photos", body);
  } catch (error) {
    if (error.status === 429) return pause(5000).then(() => sendPhotos(batch, fileOf));
    for (const row of batch) row.problems.push(`The photo was not sent. ${error.message}`);
    return undefined;
  }
  for (const { name, added, faults, advice, resembles } of results) {
    const row = batch.find((each) => each.name === name);
    if (added || !faults.length) row.notes.push(added ? `${count(added, "photo")} added.` : "They have this photo already.");
    row.notes.push(...advice.map(({ text }) => `A better one would help (${text}).`));
    row.problems.push(...faults.map(({ source, text }) => `${source}: ${text}`));
    if (resembles) row.problems.push(`This face is also enrolled as ${resembles}.`);
  }
  return undefined;
}

byId("roster").onsubmit = action(async ({ target: form }) => {
  const [sheet] = form.elements.sheet.files;
  const files = new Map([...form.elements.photos.files].map((file) => [file.name, file]));
  if (!sheet && !files.size) throw new Error("Choose a sheet, photos or both.");
  const body = new FormData();
  if (sheet) body.set("sheet", sheet);
  body.set("files", [...files.keys()].join("\n"));
  rows = (await call("POST", "roster", body)).map((row, place) =>
    ({ ...row, place, notes: row.outcome ? [OUTCOMES[row.outcome]] : [], problems: [row.problem, row.note].filter(Boolean) }));
  onPage.first();
  show();
  const [waiting, bar] = [rows.filter(({ photo }) => photo), byId("roster-progress")];
  Object.assign(bar, { hidden: !waiting.length, max: waiting.length, value: 0 });
  const fileOf = ({ photo }) => files.get(photo);
  for (const batch of batches(waiting, fileOf)) {
    setText(byId("roster-note"), `Adding photos: ${bar.value} of ${waiting.length}`);
    await sendPhotos(batch, fileOf);
    noteActivity(); // an import that is under way is not idleness
    bar.value += batch.length;
    show();
  }
  bar.hidden = true;
  form.reset();
  const troubled = rows.filter(({ problems }) => problems.length).length;
  setText(byId("roster-note"), `Finished: ${count(rows.length, "row")}. ${troubled ? `${count(troubled, "needs", "need")} a look, and come${troubled === 1 ? "s" : ""} first.` : "All went in."}`);
  return null;
});
