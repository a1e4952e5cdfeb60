// Keys on the screen, for kiosks whose system offers none.

import { element } from "./dom.js";

const LAYERS = [
  [[..."qwertyuiop"], [..."asdfghjkl'"], ["shift", ..."zxcvbnm-"], ["éñü", "space", ".", "delete"]],
  [[..."áàâäãåæąçćčď"], [..."éèêëęěğíìîïıłñ"], ["shift", ..."ńňóòôöõøőřśšş"], ["abc", ..."ßťúùûüůűýźżž", "delete"]],
];

export function addKeyboard(container, input) {
  let [layer, shifted] = [0, false];
  // A word starts with a capital, and shift gives the other case for one letter.
  const capital = () => shifted !== /(^|[ '.-])$/.test(input.value);
  const cased = (key) => (key.length === 1 && key !== "ß" && capital() ? key.toUpperCase() : key);

  function press(key) {
    if (key === "shift") shifted = !shifted;
    else if (key === "éñü" || key === "abc") layer = 1 - layer;
    else {
      const letters = [...input.value];
      if (key === "delete") letters.pop();
      else letters.push(key === "space" ? " " : cased(key));
      input.value = letters.slice(0, input.maxLength).join("");
      [layer, shifted] = [0, false];
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }
    show();
  }

  const layers = LAYERS.map((rows) => element("div", {}, ...rows.map((row) => element("div", {}, ...row.map((key) =>
    element("button", { type: "button", tabIndex: -1, value: key, className: key.length > 1 ? "wide" : "", onclick: () => press(key) }))))));

  function show() {
    layers.forEach((keys, n) => (keys.hidden = n !== layer));
    for (const button of container.querySelectorAll("button")) button.textContent = cased(button.value);
  }

  container.append(...layers);
  input.addEventListener("input", show);
  show();
  return () => {
    [layer, shifted] = [0, false];
    show();
  };
}
