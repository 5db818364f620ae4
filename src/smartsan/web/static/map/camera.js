// Web Mercator, with the world as a unit square, and the part of it that is on the screen.

const EQUATOR_M = 40_075_017;
const TILE = 256;
const RADIANS = Math.PI / 180;

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** How far east `x` is of `from`, the short way round: a city may lie across the date line. */
export const eastOf = (x, from) => x - from - Math.round(x - from);

const wrapped = (x) => x - Math.floor(x);

export function project({ lat, lon }) {
  const north = Math.atanh(Math.sin(clamp(lat, -85, 85) * RADIANS));
  return { x: (lon + 180) / 360, y: 0.5 - north / (2 * Math.PI) };
}

/** The span of the values, without the far outliers that would shrink a city to a dot. */
function span(values) {
  const sorted = Float64Array.from(values).sort();
  const at = (share) => sorted[Math.round(share * (sorted.length - 1))];
  const fence = 3 * (at(0.9) - at(0.1));
  const kept = sorted.filter((value) => value >= at(0.1) - fence && value <= at(0.9) + fence);
  return [kept[0], kept.at(-1)];
}

export class Camera {
  x = 0.5;
  y = 0.4;
  scale = 4 * TILE; // pixels across the world
  width = 0;
  height = 0;

  get zoom() {
    return Math.log2(this.scale / TILE);
  }

  get metresPerPixel() {
    return EQUATOR_M / Math.cosh((0.5 - this.y) * 2 * Math.PI) / this.scale;
  }

  left(x) {
    return eastOf(x, this.x) * this.scale + this.width / 2;
  }

  top(y) {
    return (y - this.y) * this.scale + this.height / 2;
  }

  pixelOf(position) {
    const { x, y } = project(position);
    return { left: this.left(x), top: this.top(y) };
  }

  sees(left, top, margin = 0) {
    return (
      left > -margin && top > -margin && left < this.width + margin && top < this.height + margin
    );
  }

  positionAt(left, top) {
    const x = wrapped(this.x + (left - this.width / 2) / this.scale);
    const y = clamp(this.y + (top - this.height / 2) / this.scale, 0, 1);
    return { lat: Math.atan(Math.sinh((0.5 - y) * 2 * Math.PI)) / RADIANS, lon: x * 360 - 180 };
  }

  pan(right, down) {
    this.x = wrapped(this.x + right / this.scale);
    this.y = clamp(this.y + down / this.scale, 0, 1);
  }

  /** The point under `left, top` stays where it is. */
  zoomBy(factor, left = this.width / 2, top = this.height / 2) {
    const [right, down] = [left - this.width / 2, top - this.height / 2];
    this.pan(right, down);
    this.scale = clamp(this.scale * factor, 2 * TILE, TILE * 2 ** 21);
    this.pan(-right, -down);
  }

  fit(points, margin) {
    const [west, east] = span(points.map(({ x }) => points[0].x + eastOf(x, points[0].x)));
    const [north, south] = span(points.map((point) => point.y));
    [this.x, this.y] = [wrapped((west + east) / 2), (north + south) / 2];
    const room = (pixels, extent) => Math.max(50, pixels - 2 * margin) / extent;
    const scale = Math.min(room(this.width, east - west), room(this.height, south - north));
    this.scale = clamp(scale, 2 * TILE, TILE * 2 ** 16.5);
  }
}
