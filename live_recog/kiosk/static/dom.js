// Small helpers for both pages. Text is only ever set as text.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const byId = (id) => document.getElementById(id);
export const percent = (share) => `${100 * share}%`;
export const pause = (ms) => new Promise((later) => setTimeout(later, ms));
export const count = (number, one, many = `${one}s`) => `${number.toLocaleString()} ${number === 1 ? one : many}`;
export const clock = (time) => new Date(time).toLocaleTimeString([], { timeStyle: "short" });
export const copyOf = (templateId) => byId(templateId).content.firstElementChild.cloneNode(true);

/** Sets text only when it differs, so that screen readers and animations are not restarted. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Makes `container` show `items`, and keeps the nodes that it has, so that no click or half-typed
 * word is lost. `make(item)` gives a node, whose `update(item)` is called whenever the item changes.
 */
export function showItems(container, items, make, keyOf = (item) => item.id) {
  const wanted = new Set(items.map(keyOf));
  for (const node of [...container.children]) if (!wanted.has(node.key)) node.remove();
  const nodes = new Map([...container.children].map((node) => [node.key, node]));
  items.forEach((item, place) => {
    const node = nodes.get(keyOf(item)) ?? Object.assign(make(item), { key: keyOf(item) });
    if (node.shown !== JSON.stringify(item)) node.update?.(item);
    node.shown = JSON.stringify(item);
    if (container.children[place] !== node) container.insertBefore(node, container.children[place] ?? null);
  });
}

/**
 * A button that changes the page puts another control under the finger, which the second half of a
 * double tap would then press. So a tap on `selector` makes that spot deaf for a moment.
 */
export function ignoreDoubleTaps(selector) {
  let last = { at: -Infinity };
  addEventListener("input", () => (last = { at: -Infinity }));
  addEventListener("click", (event) => {
    if (!event.detail) return; // from the keyboard
    const { timeStamp: at, clientX: x, clientY: y } = event;
    if (at - last.at < 700 && Math.hypot(x - last.x, y - last.y) < last.reach) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.target.closest(selector)) {
      last = { at, x, y, reach: event.pointerType === "mouse" ? 10 : 60 };
    }
  }, true);
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
