// Finding people among many: a search that ignores accents, suggestions, and a list in pages.

import { element, setText } from "./dom.js";

const PAGE = 50;
const MOST_SUGGESTIONS = 6;
// Letters that Unicode does not split into a plain one and an accent.
const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", "’": "'" };

export const loosely = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/[^ -~]/g, (letter) => PLAIN[letter] ?? letter).trim();

/** The people whose name, ID or group holds every word that was typed. */
export function matching(people, typed, textsOf) {
  const words = loosely(typed).split(/\s+/).filter(Boolean);
  return people.filter((person) => words.every((word) => loosely(textsOf(person).join(" ")).includes(word)));
}

/** Offers names below a field. A browser's own list would not find Zoë from "zoe". */
export function suggestNames(input, everyone) {
  const list = element("div", { className: "suggestions" });
  const holder = element("div", { className: "suggesting" });
  input.replaceWith(holder);
  holder.append(input, list);
  input.addEventListener("input", () => {
    const found = input.value.trim() ? matching(everyone(), input.value, (p) => [p.name, p.roster_id]) : [];
    list.replaceChildren(...found.filter(({ name }) => name !== input.value).slice(0, MOST_SUGGESTIONS).map(({ name }) =>
      element("button", {
        type: "button", dir: "auto",
        onmousedown: (event) => event.preventDefault(), // Safari would move the focus away, and so close the list
        onclick() {
          Object.assign(input, { value: name }).focus();
          list.replaceChildren();
        },
      }, name)));
  });
  input.form.addEventListener("reset", () => list.replaceChildren());
}

/** Gives a function from all the items to those on the present page. `first()` goes back to the start. */
export function pages(container, onTurn) {
  let start = 0;
  const turn = (by) => () => {
    start += by;
    onTurn();
  };
  const [back, note, next] = [
    element("button", { className: "repeats", onclick: turn(-PAGE) }, "Back"), element("span", { className: "small" }),
    element("button", { className: "repeats", onclick: turn(PAGE) }, "Next"),
  ];
  container.append(back, note, next);
  function onPage(items) {
    start = Math.max(Math.min(start, PAGE * Math.ceil(items.length / PAGE - 1)), 0);
    const end = Math.min(start + PAGE, items.length);
    container.hidden = items.length <= PAGE;
    [back.disabled, next.disabled] = [!start, end === items.length];
    setText(note, `${start + 1} to ${end} of ${items.length.toLocaleString()}`);
    return items.slice(start, end);
  }
  return Object.assign(onPage, { first: () => (start = 0) });
}
