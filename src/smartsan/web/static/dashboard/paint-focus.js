// The top of the map: the selection, its ties, its numbered recommendations, and names.

import { project } from "../map/camera.js";
import { disc, labeller, line, pin } from "../map/shapes.js";

const NAMED_TIES = 30;

export function paintFocus(frame, { mark, ties, pins }, objects) {
  const { context, camera, colours } = frame;
  const onScreen = (position) => {
    const { x, y } = project(position);
    return { ...position, left: camera.left(x), top: camera.top(y) };
  };
  const centre = mark && (mark.layer ? mark.placed && mark : onScreen(mark));
  const tied = ties.filter((other) => other?.placed);
  const pinned = pins.flatMap((item, at) => (item.lat == null ? [] : { ...onScreen(item), rank: at + 1 }));
  const colour = mark?.layer === "groups" ? colours.group : colours.person;
  for (const other of tied) {
    if (centre) line(context, centre, other, colour, 1.5);
    disc(context, other, 7, null, colour, 1.5);
  }
  context.setLineDash([2, 4]);
  for (const item of centre ? pinned : []) line(context, centre, item, colours.accent, 1.5);
  context.setLineDash([]);
  for (const item of pinned.toReversed()) pin(frame, item, item.rank);
  if (centre) {
    context.globalAlpha = 0.18;
    disc(context, centre, 20, colours.accent);
    context.globalAlpha = 1;
    disc(context, centre, 10, null, colours.accent, 2.5);
  }

  const labels = labeller(frame);
  const strong = { colour: colours.ink, weight: 650, gap: 15 };
  for (const at of [centre, ...pinned].filter(Boolean)) labels.keep(at, 11);
  for (const at of [centre, ...pinned, ...tied.slice(0, NAMED_TIES)].filter(Boolean)) labels.write(at, at.name, strong);
  for (const thing of objects) labels.keep(thing, 5);
  const isNamed = (thing) => thing === mark || tied.includes(thing) || pins.some((item) => item.id === thing.id);
  for (const thing of objects) if (!isNamed(thing)) labels.write(thing, thing.name);
}
