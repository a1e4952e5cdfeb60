// Keys on the screen, for kiosks whose system offers none.

import { element } from "./live.js";

const ROWS = [[..."qwertyuiop"], [..."asdfghjkl'"], [..."zxcvbnm-", "space", "delete"]];

export function addKeyboard(container, input) {
  function press(key) {
    const letters = [...input.value];
    if (key === "delete") letters.pop();
    else if (key === "space") letters.push(" ");
    else letters.push(/(^|[ '-])$/.test(input.value) ? key.toUpperCase() : key);
    input.value = letters.slice(0, input.maxLength).join("");
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }
  const button = (key) => element("button", {
    type: "button", tabIndex: -1, className: key.length > 1 ? "wide" : "", onclick: () => press(key),
  }, key.length > 1 ? key : key.toUpperCase());
  container.append(...ROWS.map((row) => element("div", {}, ...row.map(button))));
}
