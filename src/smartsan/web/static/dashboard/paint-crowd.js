// The map with thousands of marks in view: a few pixels each, and no names.

import { ink, Raster } from "../map/raster.js";

const raster = new Raster();

export function paintCrowd({ context, camera, colours }, { visible }, size) {
  raster.clear(camera.width, camera.height);
  const ring = raster.stamp(
    (dx, dy) => 0.3 * (1 - Math.abs(Math.hypot(dx, dy) - Math.min(4, size + 1.5))),
  );
  const box = raster.stamp((dx, dy) => size + 0.6 - Math.max(Math.abs(dx), Math.abs(dy)));
  const dot = raster.stamp((dx, dy) => size + 0.7 - Math.hypot(dx, dy));
  const glow = raster.stamp((dx, dy) => (Math.abs(Math.hypot(dx, dy) - size - 1) < 0.5 ? 1 : 0));
  const [group, contact, person, muted] = [
    colours.group,
    colours.contact,
    colours.person,
    colours.muted,
  ].map(ink);
  for (const mark of visible.groups) raster.mark(mark, ring, group);
  for (const { a, b } of visible.contacts) {
    raster.mark(a, glow, contact);
    raster.line(a, b, contact, 150);
  }
  for (const mark of visible.objects)
    raster.mark(mark, box, mark.state === "offline" ? muted : ink(mark.family.colour));
  for (const mark of visible.people) raster.mark(mark, dot, person);
  raster.show(context);
}
