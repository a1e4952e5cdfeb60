// This device's own camera. It is opened again whenever it is refused, lost or frozen.

import { element } from "./dom.js";

const SENT_PX = 640; // on the longer side, which is all that the recogniser needs
const FROZEN_MS = 4000;
const FAULTS = {
  NotAllowedError: "This page may not use the camera. Allow it in the browser’s settings for this site.",
  NotFoundError: "This device has no camera. Plug one in.",
  NotReadableError: "The camera is busy. Close the other app that is using it.",
};

export class CameraFault extends Error {}

export class OwnCamera {
  video = element("video", { muted: true, playsInline: true });
  #canvas = element("canvas");
  #track;
  #refused = false;
  #awake;

  constructor(onAsking) {
    this.onAsking = onAsking;
    addEventListener("pointerdown", () => (this.#refused = false));
  }

  /** The next picture as a JPEG, and the Unix time in seconds at which it was taken. */
  async grab() {
    if (this.#track?.readyState !== "live") await this.#open();
    if (this.video.paused) this.video.play().catch(() => {}); // a sleeping tab pauses it
    const takenAt = await this.#nextFrame();
    const { videoWidth: width, videoHeight: height } = this.video; // they swap when a tablet is turned
    const scale = Math.min(SENT_PX / Math.max(width, height), 1);
    Object.assign(this.#canvas, { width: Math.round(width * scale), height: Math.round(height * scale) });
    this.#canvas.getContext("2d", { willReadFrequently: true })
      .drawImage(this.video, 0, 0, this.#canvas.width, this.#canvas.height);
    this.#keepAwake();
    // Not toBlob, which waits for the browser to be idle.
    const bytes = atob(this.#canvas.toDataURL("image/jpeg", 0.85).split(",")[1]);
    const jpeg = new Uint8Array(bytes.length);
    for (let n = 0; n < bytes.length; n++) jpeg[n] = bytes.charCodeAt(n);
    return { jpeg, takenAt: (performance.timeOrigin + takenAt) / 1000 };
  }

  async #open() {
    if (!navigator.mediaDevices) {
      throw new CameraFault("A browser lends its camera only to an https page. Start the kiosk without --no-tls.");
    }
    // Some browsers ask again at every try, so after a refusal it waits for a tap or a new setting.
    const permission = await navigator.permissions?.query({ name: "camera" }).catch(() => null);
    if (this.#refused && permission?.state !== "granted") throw new CameraFault(`${FAULTS.NotAllowedError} Then tap here.`);
    if (permission?.state !== "granted") this.onAsking();
    try {
      this.video.srcObject = await navigator.mediaDevices.getUserMedia({
        video: { facingMode: "user", width: { ideal: 960 }, height: { ideal: 720 }, frameRate: { ideal: 20 } },
      });
    } catch (error) {
      this.#refused = error.name === "NotAllowedError";
      throw new CameraFault(FAULTS[error.name] ?? "The camera did not start. Trying again.");
    }
    [this.#track] = this.video.srcObject.getVideoTracks();
    this.#refused = false;
  }

  #nextFrame() {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.#track.stop();
        reject(new CameraFault("The camera has stopped. Trying again."));
      }, FROZEN_MS);
      this.video.requestVideoFrameCallback((now, { captureTime }) => {
        clearTimeout(timer);
        resolve(captureTime ?? now);
      });
    });
  }

  /** The system takes the lock back whenever the page is hidden. */
  #keepAwake() {
    this.#awake ??= navigator.wakeLock?.request("screen").then(
      (lock) => (lock.onrelease = () => (this.#awake = null)), () => {});
  }
}
