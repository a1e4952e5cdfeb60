// The live picture with its labels. It asks for one frame after another, and outlives any fault.

import { CameraFault, OwnCamera } from "./camera.js";
import { clamp, element, pause, percent, setText, showItems } from "./dom.js";

const CAPTIONS = { unknown: "unknown", checking: "…", not_face: "not a face", picture: "a picture?" };
const SILENCE_MS = 4000;
const RETRY_MS = 1000;

/** A refusal that the kiosk explained. */
class Refusal extends Error {}

export async function post(path, query, options = {}) {
  const response = await fetch(`/api/${path}?${new URLSearchParams(query)}`, {
    method: "POST", signal: AbortSignal.timeout(SILENCE_MS), ...options,
  });
  if (response.status === 401) throw new Refusal("This screen is no longer set up. Pair it again.");
  if (!response.ok) throw new Refusal((await response.json()).detail);
  return response;
}

export const faultOf = (error) =>
  error instanceof Refusal || error instanceof CameraFault ? error.message : "Waiting for the kiosk to come back.";

export class LiveView {
  #canvas = element("canvas");
  #boxes = element("div", { className: "boxes" });
  #camera;

  /** `query()` gives the parameters of each request to `path`. */
  constructor(container, path, { query, onState, onFault, signal }) {
    Object.assign(this, { container, path, query, onState, onFault, signal });
    container.append(this.#canvas, this.#boxes);
    this.#run();
  }

  async #run() {
    let after;
    while (!this.signal?.aborted) {
      try {
        if (document.hidden) await this.#sleep();
        after = await this.#step(after);
      } catch (error) {
        after = undefined;
        this.#clear(faultOf(error));
        await pause(RETRY_MS);
      }
    }
  }

  #sleep() {
    this.#clear("Waking up.");
    return new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true }));
  }

  #clear(fault) {
    this.#label([]);
    this.#canvas.width += 0; // clears it
    if (!this.signal?.aborted) this.onFault(fault);
  }

  async #step(after) {
    const own = await this.#camera?.grab();
    const response = await post(this.path, { ...this.query(), ...(after === undefined ? {} : { after }) }, { body: own?.jpeg });
    if (response.status === 204) {
      this.#camera = new OwnCamera(() => this.onFault("Please allow this page to use the camera."));
      this.#canvas.replaceWith(this.#camera.video);
      return undefined;
    }
    const packet = await response.arrayBuffer();
    const end = 4 + new DataView(packet).getUint32(0);
    const state = JSON.parse(new TextDecoder().decode(packet.slice(4, end)));
    if (own && end < packet.byteLength) location.reload(); // the kiosk now has a camera of its own
    if (own) this.#shape(this.#camera.video.videoWidth, this.#camera.video.videoHeight);
    else this.#draw(await createImageBitmap(new Blob([packet.slice(end)])));
    if (this.signal?.aborted) return undefined;
    this.#label(state.faces);
    this.container.dataset.capturedAt = own?.takenAt ?? state.capturedAt;
    this.onState(state);
    return state.frame;
  }

  #draw(picture) {
    const { width, height } = picture;
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    this.#shape(width, height);
    this.#canvas.getContext("2d", { alpha: false }).drawImage(picture, 0, 0);
    picture.close();
  }

  #shape(width, height) {
    if (height) this.container.style.setProperty("--shape", width / height);
  }

  #label(faces) {
    showItems(this.#boxes, faces, ({ track }) => {
      const [tag, bar] = [element("b", { dir: "auto" }), element("i")];
      const box = element("div", {}, tag, bar);
      box.dataset.track = track;
      box.update = ({ box: [x, y, width, height], label, name, confidence, obstacle }) => {
        box.className = `face ${label}`;
        Object.assign(box.style, {
          left: percent(1 - x - width), top: percent(y), width: percent(width), height: percent(height),
        });
        setText(tag, name ?? CAPTIONS[label] + (obstacle && label === "unknown" ? `: ${obstacle}` : ""));
        bar.style.width = percent(confidence ?? 0);
      };
      return box;
    }, ({ track }) => track);
    faces.forEach(({ box }, n) => this.#keepInside(this.#boxes.children[n], box));
  }

  /** A label goes above its face, else below, else on it, and is moved in from the sides. */
  #keepInside(node, [x, y, width, height]) {
    const { clientWidth: across, clientHeight: down } = this.container;
    const tag = node.firstChild;
    const [half, room] = [tag.offsetWidth / 2 + 4, 1.8 * tag.offsetHeight];
    const middle = (1 - x - width / 2) * across;
    tag.style.marginLeft = `${clamp(middle, half, across - half) - middle}px`;
    node.dataset.tag = y * down > room ? "above" : (1 - y - height) * down > room ? "below" : "inside";
  }
}
