// The top of the map: the selection, its ties, its numbered recommendations, and names.

import { disc, labeller, line, pin } from "../map/shapes.js";
import { paintMark } from "./paint-detail.js";

const NAMED_TIES = 30;

function paintSelection(frame, centre, tied, pinned) {
  const { context, camera, colours } = frame;
  if (tied.length || pinned.length) {
    context.fillStyle = colours.veil;
    context.fillRect(0, 0, camera.width, camera.height);
  }
  const colour = centre?.layer === "groups" ? colours.group : colours.person;
  for (const other of centre ? tied : []) line(context, centre, other, colour, 1.2);
  context.setLineDash([3, 4]);
  for (const item of centre ? pinned : []) line(context, centre, item, colours.accent, 1.5);
  context.setLineDash([]);
  for (const other of tied) paintMark(frame, other, 6);
  for (const item of pinned.toReversed()) pin(frame, item, item.rank);
  if (!centre) return;
  context.globalAlpha = 0.18;
  disc(context, centre, 20, colours.accent);
  context.globalAlpha = 1;
  disc(context, centre, 9, colours.surface, colours.accent, 4);
  if (centre.layer) paintMark(frame, centre, 6);
}

/** With `roomy`, objects get their names too, where those cover nothing. */
export function paintFocus(frame, { focus: { mark, ties, pins }, visible }, roomy) {
  const onScreen = (position) => ({ ...position, ...frame.camera.pixelOf(position) });
  const centre = mark?.layer ? mark.placed && mark : mark && onScreen(mark);
  const tied = ties.filter((other) => other?.placed);
  const pinned = pins.flatMap((item, at) =>
    item.lat == null ? [] : { ...onScreen(item), rank: at + 1 },
  );
  paintSelection(frame, centre || null, tied, pinned);

  const labels = labeller(frame);
  const foremost = [centre, ...pinned, ...tied.slice(0, NAMED_TIES)].filter(Boolean);
  for (const at of foremost) labels.keep(at, 9);
  for (const at of foremost)
    labels.write(at, at.name, { colour: frame.colours.ink, weight: 650, gap: 15 });
  if (!roomy) return;
  for (const other of [...visible.objects, ...visible.people]) labels.keep(other, 5);
  for (const thing of visible.objects) {
    if (!foremost.some(({ id }) => id === thing.id)) labels.write(thing, thing.name);
  }
}
