// Mixing a face from eigenfaces. It is done here, so that the picture keeps up with a finger.

import { byId, clamp, element, setText } from "./dom.js";

const SIDE = 64;
const PIXELS = SIDE * SIDE;
const FIXED_POINT = 4096;
const PUSHED = 6;
const BARS = 32;
const MOST_SPREADS = 3;

let rows; // the mean face, then each eigenface
let loading;
let face;

const pushes = Array.from({ length: PUSHED }, (_, n) => element("input", {
  type: "range", min: -MOST_SPREADS, max: MOST_SPREADS, step: 0.1, defaultValue: 0, ariaLabel: `Push eigenface ${n + 1}`,
}));
const thumbnails = pushes.map(() => element("canvas", { width: SIDE, height: SIDE }));
const bars = Array.from({ length: BARS }, () => element("i"));
byId("pushes").append(...pushes.map((push, n) => element("div", {}, thumbnails[n], push)));
byId("bars").append(...bars);
byId("play").oninput = draw;
byId("play").onreset = () => setTimeout(draw);

function paint(canvas, row, brightness, contrast) {
  const image = new ImageData(SIDE, SIDE);
  row.forEach((value, pixel) => {
    image.data.fill(brightness + contrast * value / FIXED_POINT, 4 * pixel, 4 * pixel + 3);
    image.data[4 * pixel + 3] = 255;
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
}

async function load() {
  const response = await fetch("/api/screen/eigenfaces");
  if (!response.ok) throw new Error(response.statusText);
  const all = new Int16Array(await response.arrayBuffer());
  rows = Array.from({ length: all.length / PIXELS }, (_, n) => all.subarray(n * PIXELS, (n + 1) * PIXELS));
  thumbnails.forEach((canvas, n) => paint(canvas, rows[n + 1], 128, 127 * FIXED_POINT / Math.max(...rows[n + 1].map(Math.abs))));
  draw();
}

function draw() {
  if (!rows || !face) return;
  // The slider gives the first eigenfaces more room, since they change the picture most.
  const rank = Math.round(face.coefficients.length * byId("rank").value ** 2);
  const weights = face.coefficients.map((own, n) => (n < rank ? own : 0) + Number(pushes[n]?.value ?? 0));
  const mix = Float32Array.from(rows[0]);
  weights.forEach((weight, n) => {
    if (weight) for (let pixel = 0; pixel < PIXELS; pixel++) mix[pixel] += weight * rows[n + 1][pixel];
  });
  paint(byId("mean"), rows[0], face.brightness, face.contrast);
  paint(byId("mix"), mix, face.brightness, face.contrast);
  setText(byId("ranked"), `Mean + ${rank} of ${weights.length}`);
  bars.forEach((bar, n) => {
    bar.className = weights[n] < 0 ? "negative" : "";
    bar.style.transform = `scaleY(${clamp(weights[n] / MOST_SPREADS, -1, 1)})`;
  });
}

export function mix(next) {
  face = next;
  loading ??= load().catch(() => (loading = undefined));
  byId("crop").src = face.crop;
  draw();
}

export function clearMix() {
  face = undefined;
  byId("crop").removeAttribute("src");
  byId("mix").width += 0; // clears it
  for (const bar of bars) bar.style.cssText = "";
}
