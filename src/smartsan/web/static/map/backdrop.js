// What lies under the marks: tiles if the society names some, or else a grid in round metres.

import { clamp } from "./camera.js";

const KEPT_TILES = 300;

/** The longest of 1, 2 or 5 times a power of ten metres that fits in `pixels`. */
export function roundLength(camera, pixels) {
  const most = pixels * camera.metresPerPixel;
  const unit = 10 ** Math.floor(Math.log10(most));
  const metres = unit * [5, 2, 1].find((times) => times * unit <= most);
  return { metres, pixels: metres / camera.metresPerPixel };
}

export function paintGrid({ context, camera, colours }) {
  const step = 2 ** -Math.floor(camera.zoom + 2.5);
  const pixels = step * camera.scale;
  context.fillStyle = colours.grid;
  for (let left = camera.left(0) % pixels; left < camera.width; left += pixels) {
    context.fillRect(Math.round(left), 0, 1, camera.height);
  }
  for (let top = camera.top(0) % pixels; top < camera.height; top += pixels) {
    context.fillRect(0, Math.round(top), camera.width, 1);
  }
}

export function tilePainter({ tiles, max_zoom }, onLoad) {
  const images = new Map();

  function image(z, x, y) {
    const address = tiles.replace("{z}", z).replace("{x}", x).replace("{y}", y);
    const found =
      images.get(address) ?? Object.assign(new Image(), { onload: onLoad, src: address });
    images.delete(address);
    images.set(address, found);
    if (images.size > KEPT_TILES) images.delete(images.keys().next().value);
    return found;
  }

  return ({ context, camera, colours }) => {
    const z = clamp(Math.round(camera.zoom), 0, max_zoom);
    const across = 2 ** z;
    const index = (centre, pixels) => Math.floor((centre + pixels / 2 / camera.scale) * across);
    const row = (pixels) => clamp(index(camera.y, pixels), 0, across - 1);
    for (let x = index(camera.x, -camera.width); x <= index(camera.x, camera.width); x++) {
      for (let y = row(-camera.height); y <= row(camera.height); y++) {
        const tile = image(z, ((x % across) + across) % across, y);
        const left = Math.floor((x / across - camera.x) * camera.scale + camera.width / 2);
        const top = Math.floor(camera.top(y / across));
        const size = Math.ceil(camera.scale / across) + 1;
        if (tile.complete && tile.naturalWidth) context.drawImage(tile, left, top, size, size);
      }
    }
    context.fillStyle = colours.veil;
    context.fillRect(0, 0, camera.width, camera.height);
  };
}
