// A canvas with a camera, a backdrop and zoom buttons. It draws only while something changes.

import { h } from "../common/dom.js";
import { distance } from "../common/text.js";
import { paintGrid, roundLength, tilePainter } from "./backdrop.js";
import { Camera } from "./camera.js";
import { listenForGestures } from "./gestures.js";
import { readColours } from "./palette.js";

export class MapView {
  camera = new Camera();
  /** Until somebody moves the map, it keeps all of `extent()` in view. */
  steered = false;
  #due = false;

  /** `paint(frame)` returns true while it is animating. */
  constructor(element, tiles, { label, paint, extent, margin, tapped, hovered = () => {} }) {
    Object.assign(this, { paint, extent, margin });
    this.canvas = h("canvas", { tabindex: 0, role: "application", "aria-label": label });
    this.context = this.canvas.getContext("2d", { alpha: false });
    this.ruler = h("span.ruler");
    this.backdrop = tiles.tiles ? tilePainter(tiles, () => this.redraw()) : paintGrid;
    const moved = () => {
      this.steered = true;
      this.redraw();
    };
    const zoom = (factor) => () => {
      this.camera.zoomBy(factor);
      moved();
    };
    const button = (sign, name, onclick) =>
      h("button", { "aria-label": name, title: name, onclick }, sign);
    element.prepend(
      this.canvas,
      h("span.crosshair"),
      h(
        "div.zoom",
        button("+", "Zoom in", zoom(2)),
        button("−", "Zoom out", zoom(0.5)),
        button(h("i.frame"), "Show all", () => this.fit()),
      ),
      h("div.map-foot", this.ruler, tiles.tiles && h("span", tiles.attribution)),
    );
    listenForGestures(this.canvas, this.camera, { moved, tapped, hovered });
    this.colours = readColours(element);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => {
      this.colours = readColours(element);
      this.redraw();
    };
    new ResizeObserver(() => this.#resize()).observe(this.canvas);
  }

  #resize() {
    const { canvas, camera } = this;
    [camera.width, camera.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [
      camera.width * devicePixelRatio,
      camera.height * devicePixelRatio,
    ];
    if (!this.steered) this.fit();
    this.draw(performance.now());
  }

  fit() {
    const points = this.extent();
    if (points.length) this.camera.fit(points, this.margin);
    this.steered = false;
    this.redraw();
  }

  closeIn(points) {
    if (points.length) this.camera.fit(points, 1.5 * this.margin);
    this.steered = true;
    this.redraw();
  }

  /** Brings a point into view, if it is not. */
  reveal({ x, y }) {
    const { camera } = this;
    if (camera.sees(camera.left(x), camera.top(y), -20)) return;
    Object.assign(camera, { x, y });
    this.steered = true;
    this.redraw();
  }

  redraw() {
    if (this.#due) return;
    this.#due = true;
    requestAnimationFrame(() => {
      this.#due = false;
      this.draw(performance.now());
    });
  }

  draw(now) {
    const { context, camera, colours, canvas } = this;
    if (!camera.width || !camera.height) return;
    context.setTransform(canvas.width / camera.width, 0, 0, canvas.height / camera.height, 0, 0);
    context.fillStyle = colours.ground;
    context.fillRect(0, 0, camera.width, camera.height);
    const frame = { context, camera, colours, now };
    this.backdrop(frame);
    if (this.paint(frame)) this.redraw();
    const { metres, pixels } = roundLength(camera, 110);
    this.ruler.style.width = `${Math.round(pixels)}px`;
    if (this.ruler.textContent !== distance(metres)) this.ruler.textContent = distance(metres);
  }
}
