// Draws tens of thousands of tiny marks straight into pixels. A canvas's paths are too slow for
// that many without a graphics card, and this needs none.

const inks = new Map();

/** "#rrggbb" as the low three bytes of a little-endian RGBA pixel. */
export function ink(colour) {
  if (!inks.has(colour))
    inks.set(colour, parseInt(colour.slice(5, 7) + colour.slice(3, 5) + colour.slice(1, 3), 16));
  return inks.get(colour);
}

const LINE_PIXELS = 60; // a longer line is dotted
const EDGE = 6; // around the screen, so that no stamp needs clipping

export class Raster {
  #canvas = new OffscreenCanvas(1, 1);

  clear(width, height) {
    [width, height] = [Math.ceil(width) + 2 * EDGE, Math.ceil(height) + 2 * EDGE];
    if (this.image?.width !== width || this.image.height !== height) {
      Object.assign(this.#canvas, { width, height });
      this.image = new ImageData(width, height);
      this.pixels = new Int32Array(this.image.data.buffer);
      this.stride = width;
    }
    this.pixels.fill(0);
  }

  /** Offsets and opacities of the pixels of a mark. `cover(dx, dy)` runs from 0 to 1. */
  stamp(cover) {
    const cells = [];
    for (let dy = 1 - EDGE; dy < EDGE; dy++) {
      for (let dx = 1 - EDGE; dx < EDGE; dx++) {
        const opacity = Math.round(255 * Math.min(1, cover(dx, dy)));
        if (opacity > 16) cells.push(dy * this.stride + dx, opacity);
      }
    }
    return Int32Array.from(cells);
  }

  #blend(at, colour, opacity) {
    const under = this.pixels[at];
    if (under === 0 || opacity === 255) {
      this.pixels[at] = colour | (opacity << 24);
      return;
    }
    const total = opacity + (((under >>> 24) * (255 - opacity)) >> 8);
    const share = ((opacity << 8) / total) | 0;
    const redBlue = Math.imul(colour & 0xff00ff, share) + Math.imul(under & 0xff00ff, 256 - share);
    const green = (colour & 0xff00) * share + (under & 0xff00) * (256 - share);
    this.pixels[at] = ((redBlue >>> 8) & 0xff00ff) | ((green >>> 8) & 0xff00) | (total << 24);
  }

  #index(left, top) {
    return ((top + EDGE) | 0) * this.stride + ((left + EDGE) | 0);
  }

  /** Marks and the ends of lines must be on the screen. */
  mark({ left, top }, stamp, colour) {
    const at = this.#index(left, top);
    for (let cell = 0; cell < stamp.length; cell += 2)
      this.#blend(at + stamp[cell], colour, stamp[cell + 1]);
  }

  line(from, to, colour, opacity) {
    const [right, down] = [to.left - from.left, to.top - from.top];
    const steps = Math.min(LINE_PIXELS, Math.max(Math.abs(right), Math.abs(down), 1));
    for (let step = 0; step <= steps; step++) {
      this.#blend(
        this.#index(from.left + (right * step) / steps, from.top + (down * step) / steps),
        colour,
        opacity,
      );
    }
  }

  show(context) {
    this.#canvas.getContext("2d").putImageData(this.image, 0, 0);
    context.drawImage(this.#canvas, -EDGE, -EDGE);
  }
}
