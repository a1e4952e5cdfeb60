// The live picture with its labels, and the socket that feeds it. It reconnects by itself.

const CAPTIONS = { unknown: "unknown", checking: "…", not_face: "not a face" };
const SILENCE_MS = 3000;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const byId = (id) => document.getElementById(id);
export const percent = (share) => `${100 * share}%`;
export const mainFace = (state) => state.faces.find((face) => face.label !== "not_face");

/** Sets text only when it differs, so that screen readers and animations are not restarted. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export class LiveView {
  wantsInsight = false;
  #boxes = new Map();
  #socket;
  #watchdog;

  constructor(container, { onState, onRefusal = () => {}, onLost, signal }) {
    Object.assign(this, { container, onState, onRefusal, onLost, signal });
    signal?.addEventListener("abort", () => this.#lose());
    this.canvas = container.appendChild(element("canvas"));
    history.replaceState(null, "", location.pathname); // the link's token is now in a cookie
    this.#connect();
  }

  send(request) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(request));
  }

  #connect() {
    if (this.signal?.aborted) return;
    const socket = (this.#socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/live`));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.#ask();
    socket.onmessage = ({ data }) =>
      typeof data === "string" ? this.onRefusal(JSON.parse(data).refused) : this.#show(data, socket);
    socket.onclose = () => this.#lose();
    this.#expectAnswer();
  }

  #ask() {
    this.send({ want: "frame", insight: this.wantsInsight });
    this.#expectAnswer();
  }

  #expectAnswer() {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.#lose(), SILENCE_MS);
  }

  #lose() {
    clearTimeout(this.#watchdog);
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#label([]);
    this.canvas.width += 0; // clears it
    if (this.signal?.aborted) return;
    this.onLost();
    setTimeout(() => this.#connect(), 1000);
  }

  async #show(packet, socket) {
    const length = new DataView(packet).getUint32(0);
    const state = JSON.parse(new TextDecoder().decode(new Uint8Array(packet, 4, length)));
    const picture = await createImageBitmap(new Blob([new Uint8Array(packet, 4 + length)]));
    if (!socket.onmessage) return;
    this.#ask();
    const { canvas } = this;
    if (canvas.width !== picture.width || canvas.height !== picture.height) {
      Object.assign(canvas, { width: picture.width, height: picture.height });
      this.container.style.setProperty("--shape", picture.width / picture.height);
    }
    canvas.getContext("2d", { alpha: false }).drawImage(picture, 0, 0);
    picture.close();
    canvas.dataset.capturedAt = state.capturedAt;
    this.#label(state.faces);
    this.onState(state);
  }

  #label(faces) {
    const shown = new Map();
    for (const { track, box: [x, y, width, height], label, name, confidence, obstacle } of faces) {
      const box = this.#boxes.get(track) ??
        this.container.appendChild(element("div", {}, element("b", { dir: "auto" }), element("i")));
      box.dataset.track = track;
      box.className = `face ${label}${y < 0.1 ? " high" : ""}`;
      Object.assign(box.style, {
        left: percent(1 - x - width), top: percent(y), width: percent(width), height: percent(height),
      });
      setText(box.firstChild, name ?? CAPTIONS[label] + (obstacle ? `: ${obstacle}` : ""));
      box.lastChild.style.width = percent(confidence ?? 0);
      shown.set(track, box);
    }
    for (const [track, box] of this.#boxes) if (!shown.has(track)) box.remove();
    this.#boxes = shown;
  }
}
