// The map with room for each mark: groups with their members, contacts, objects and people.

import { disc, line, square } from "../map/shapes.js";
import { CONTACT_MS } from "./city.js";

const GROUPS_WITH_SPOKES = 40;
const GOLDEN_ANGLE = 2.4;

function paintGroups(frame, groups, city, size) {
  const { context, camera, colours } = frame;
  context.globalAlpha = 0.16;
  for (const group of groups.length <= GROUPS_WITH_SPOKES ? groups : []) {
    for (const member of group.members) {
      const mark = city.owner(member);
      if (mark && camera.sees(mark.left, mark.top)) line(context, group, mark, colours.group);
    }
  }
  for (const group of groups) {
    context.globalAlpha = 0.1;
    disc(context, group, size * (1.5 + Math.sqrt(group.members.length)), colours.group);
    context.globalAlpha = 0.8;
    paintMark(frame, group, size);
  }
}

/** People at one spot are fanned out around it, so that each can be seen and picked. */
function fanOut(people, objects, size) {
  const spot = (mark) => `${mark.lat} ${mark.lon}`;
  const crowds = new Map(objects.map((mark) => [spot(mark), 1]));
  for (const person of people.filter((mark) => !mark.glide)) {
    const before = crowds.get(spot(person)) ?? 0;
    crowds.set(spot(person), before + 1);
    const out = before && size * (1 + Math.sqrt(before));
    person.left += out * Math.cos(before * GOLDEN_ANGLE + 1.6);
    person.top += out * Math.sin(before * GOLDEN_ANGLE + 1.6);
  }
}

export function paintMark({ context, colours }, mark, size) {
  if (mark.layer === "people") disc(context, mark, size * 0.8, colours.person, colours.surface);
  else if (mark.layer === "groups")
    disc(context, mark, size * 0.55, colours.ground, colours.group, 2.5);
  else if (mark.state === "offline") square(context, mark, size - 1, colours.ground, colours.muted);
  else if (mark.state === "closed")
    square(context, mark, size - 1, colours.ground, mark.family.colour);
  else square(context, mark, size, mark.family.colour, colours.surface);
}

export function paintDetail(frame, { visible, city }, size) {
  const { context, colours, now } = frame;
  fanOut(visible.people, visible.objects, size);
  paintGroups(frame, visible.groups, city, size);
  for (const { a, b, since } of visible.contacts) {
    const fading = Math.max(0, 1 - (now - since) / CONTACT_MS);
    context.globalAlpha = fading * 0.45;
    for (const end of [a, b]) disc(context, end, size * 2, colours.contact);
    context.globalAlpha = fading;
    line(context, a, b, colours.contact, 1.5);
  }
  context.globalAlpha = 1;
  for (const mark of [...visible.objects, ...visible.people]) paintMark(frame, mark, size);
}
