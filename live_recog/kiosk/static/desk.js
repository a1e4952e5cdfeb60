// The desk: the live picture, recent faces with their corrections, and visitors who are waiting.

import { action, call, confirming } from "./calls.js";
import { byId, clock, copyOf, element, setText, showItems } from "./dom.js";
import { suggestNames } from "./finding.js";
import { LiveView } from "./live.js";
import { unlocked } from "./lock.js";
import { everyone, offerRepairs, spelt } from "./people.js";

const [form, typed, cameras] = ["correct", "correct-name", "camera"].map(byId);
let faces = [];
let face; // the one that a correction is for
let pinned = false; // by a click on it
let nearestTrack;

const captionOf = ({ name, live }) => (live === false ? `Picture${name ? ` of ${name}` : ""}` : name ?? "Unknown");

export function showDesk(desk, cameraNames) {
  faces = desk.faces;
  showItems(cameras, cameraNames, (name) => element("option", { value: name }, name), (name) => name);
  cameras.hidden = cameraNames.length < 2;
  showItems(byId("recent"), faces, faceTile);
  byId("recent-note").hidden = faces.length > 0;
  showItems(byId("claims"), desk.claims, claimCard);
  byId("waiting").hidden = !desk.claims.length;
  document.title = `${desk.claims.length ? `(${desk.claims.length}) ` : ""}live-recog operator`;
  showChosen();
}

/** Left alone, it follows the nearest face. It holds still once the operator reaches for it. */
function showChosen() {
  const same = faces.find(({ id }) => id === face?.id);
  const pointedAt = matchMedia("(hover: hover)").matches && form.matches(":hover");
  const held = face && (pinned || typed.value || pointedAt || form.querySelector(".busy") || document.activeElement === typed);
  const nearest = faces.find(({ camera, track }) => camera === cameras.value && track === nearestTrack);
  // A typed name never passes to another face.
  face = held && (same || typed.value) ? same ?? face : nearest ?? same ?? faces[0];
  byId("this-is").disabled = !face;
  byId("not-them").disabled = !face?.name;
  const picture = byId("chosen");
  picture.hidden = !face;
  if (face && !picture.src.endsWith(`/${face.id}`)) picture.src = `/api/faces/${face.id}`;
  setText(byId("correct-note"), face ? `${captionOf(face)}, ${face.in_view ? "in view" : `at ${clock(face.seen)}`}` : "No face has been seen lately.");
  for (const tile of byId("recent").children) tile.classList.toggle("chosen", tile.key === face?.id);
  for (const box of byId("video").querySelectorAll(".face")) {
    box.classList.toggle("chosen", face?.camera === cameras.value && Number(box.dataset.track) === face.track);
  }
}

function choose(chosen) {
  if (!chosen) return;
  [face, pinned] = [chosen, !(pinned && chosen.id === face.id)];
  showChosen();
}

function faceTile({ id }) {
  const [name, when] = [element("bdi"), element("small")];
  const tile = element("button", { onclick: () => choose(faces.find((each) => each.id === id)) },
    element("img", { src: `/api/faces/${id}`, alt: "" }), name, when);
  tile.update = (item) => {
    tile.classList.toggle("named", Boolean(item.name) && item.live !== false);
    tile.title = `${captionOf(item)}, ${item.camera}`;
    setText(name, captionOf(item));
    setText(when, item.in_view ? "now" : clock(item.seen));
  };
  return tile;
}

function claimCard({ id, name, camera, time }) {
  const card = copyOf("claim");
  const confirmAs = async (who) => {
    await call("POST", `claims/${id}/confirm`, { name: who });
    return `${who} is checked in, and will be known next time.`;
  };
  card.querySelector("img").src = `/api/claims/${id}`;
  card.querySelector("bdi").textContent = name;
  card.querySelector("small").textContent = `${clock(time)}, ${camera}`;
  card.querySelector(".danger").onclick = action(() => call("DELETE", `claims/${id}`));
  const other = card.querySelector("input");
  suggestNames(other, everyone);
  other.form.onsubmit = action(() => confirmAs(spelt(other.value)));
  card.update = ({ candidates }) => {
    card.querySelector(".nobody").hidden = candidates.length > 0;
    showItems(card.querySelector(".candidates"), candidates, (person) => {
      const tile = copyOf("candidate");
      if (person.snapshots.length) tile.firstElementChild.replaceWith(element("img", { src: `/api/snapshots/${person.snapshots[0]}`, alt: "On the list" }));
      tile.querySelector("bdi").textContent = person.name;
      tile.querySelector("small").textContent = [person.roster_id, person.group].filter(Boolean).join(", ");
      tile.querySelector("button").onclick = action(() => confirmAs(person.name));
      return tile;
    }, JSON.stringify);
  };
  return card;
}

new LiveView(byId("video"), "watch", {
  signal: unlocked,
  query: () => ({ camera: cameras.value }),
  onState(state) {
    nearestTrack = state.visitorTrack;
    setText(byId("video-note"), state.notice ?? "");
    showChosen();
  },
  onFault: (fault) => setText(byId("video-note"), fault),
});
suggestNames(typed, everyone);
// Not on click, which is lost when the box moves between press and release.
byId("video").onpointerdown = ({ target }) => {
  const track = Number(target.closest(".face")?.dataset.track);
  choose(faces.find((each) => each.camera === cameras.value && each.track === track));
};
form.onsubmit = action(async () => {
  const [name, { id }] = [spelt(typed.value), face];
  const repaired = await offerRepairs(name, () =>
    confirming("Add it to them anyway?", (confirmed) => call("POST", "corrections", { face: id, name, confirmed })));
  form.reset();
  typed.blur();
  pinned = false;
  return `This face is now ${name}. ${repaired}`;
});
byId("not-them").onclick = action(async () => {
  const { id, name } = face;
  const repaired = await offerRepairs(null, () => call("POST", "corrections", { face: id, name: null }));
  return `This face will not be called ${name} again. ${repaired}`;
});
