// "How it sees you".

import { byId, element, percent } from "./dom.js";

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function put(node, [x, y]) {
  Object.assign(node.style, { left: percent(0.5 + 0.36 * x), top: percent(0.46 + 0.36 * y) });
  return node;
}

let shown;

export function clearInsight() {
  shown = undefined;
  byId("insight").dataset.empty = true;
  byId("strip").removeAttribute("src");
  for (const id of ["bars", "people"]) byId(id).replaceChildren();
  for (const id of ["needle", "you"]) byId(id).style.cssText = "";
}

export function showInsight(insight) {
  if (!insight) return clearInsight();
  byId("insight").dataset.empty = false;
  if (JSON.stringify(insight) === shown) return;
  shown = JSON.stringify(insight);
  byId("strip").src = insight.strip;
  byId("ranks").replaceChildren(...["You", ...insight.ranks].map((rank) => element("span", {}, rank)));
  const bars = byId("bars");
  insight.coefficients.forEach((spreads, index) => {
    const bar = bars.children[index] ?? bars.appendChild(element("i"));
    bar.className = spreads < 0 ? "negative" : "";
    bar.style.transform = `scaleY(${clamp(spreads / 2.2, -1, 1)})`;
  });
  byId("needle").style.left = percent(clamp(0.55 + 1.2 * (insight.distance - insight.far), 0.02, 0.97));
  byId("people").replaceChildren(...insight.people.flatMap(([x, y, name]) => [
    put(element("i", { className: name ? "named" : "" }), [x, y]),
    ...(name ? [put(element("b", { dir: "auto" }, name), [x, y])] : []),
  ]));
  put(byId("you"), insight.place);
}
