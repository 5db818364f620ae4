// The phone page's map: the user, the places around, and the numbered recommendations.

import { MapView } from "../map/map-view.js";
import { project } from "../map/camera.js";
import { familyOf } from "../map/palette.js";
import { disc, pin, square } from "../map/shapes.js";

/** `state` has `here`, `places` and `advice`. A tap only proposes a position: nothing is sent. */
export function nearbyMap(element, tiles, state, propose) {
  const located = (positions) => positions.filter((one) => one?.lat != null);

  function paint(frame) {
    const { context, camera, colours } = frame;
    const at = (position) => camera.pixelOf(position);
    for (const place of state.places)
      square(context, at(place), 2.5, familyOf(place.category).colour);
    for (const item of located(state.advice).reverse())
      pin(frame, at(item), state.advice.indexOf(item) + 1);
    if (state.proposed) disc(context, at(state.proposed), 9, null, colours.person, 2);
    if (!state.here) return;
    context.globalAlpha = 0.15;
    disc(context, at(state.here), 17, colours.person);
    context.globalAlpha = 1;
    disc(context, at(state.here), 6, colours.person, colours.surface, 5);
  }

  const map = new MapView(element, tiles, {
    label:
      "Map. Arrows move it, plus and minus zoom, and Enter proposes its centre as your position.",
    margin: 26,
    paint,
    extent: () => located(state.here ? [state.here, ...state.advice] : state.places).map(project),
    tapped: (left, top) => propose(map.camera.positionAt(left, top)),
  });
  return map;
}
