// The map with its layer switches, legend and tooltip.

import { $, fill, h } from "../common/dom.js";
import { counted, dotted, number, spaced } from "../common/text.js";
import { MapView } from "../map/map-view.js";
import { KINDS } from "./city.js";

const ABOUT = {
  people: () => "person",
  objects: (mark) => dotted(mark.category && spaced(mark.category), mark.state),
  groups: (mark) => counted(mark.members.length, "member"),
};

export function cityMap(app, tiles) {
  const { city, scene } = app;
  const tip = $("#tip");
  const draft = (left, top) => ({ name: "New object", ...map.camera.positionAt(left, top) });
  const map = new MapView($("#map"), tiles, {
    label:
      "Map of the city. Arrows move it, plus and minus zoom, and Enter opens what is at the centre or adds an object there.",
    margin: 56,
    paint: (frame) => scene.paint(frame),
    extent: () => [...city.marks()].filter((mark) => mark.placed),
    tapped(left, top) {
      tip.hidden = true;
      app.panel.open(scene.markAt(left, top) ?? draft(left, top));
    },
    hovered(left, top) {
      const mark = scene.markAt(left, top);
      tip.hidden = !mark;
      map.canvas.style.cursor = mark ? "pointer" : "";
      if (!mark) return;
      fill(tip, h("b", mark.name), h("small", ABOUT[mark.layer](mark)));
      Object.assign(tip.style, { left: `${mark.left}px`, top: `${mark.top}px` });
    },
  });
  $("#add").onclick = () => app.panel.open(draft(map.camera.width / 2, map.camera.height / 2));
  for (const box of document.querySelectorAll("#layers input")) {
    box.onchange = () => {
      scene.shown[box.name] = box.checked;
      map.redraw();
    };
  }
  return map;
}

export function showCounts(city) {
  city.forgetContacts(performance.now());
  for (const [layer, one] of Object.entries({ ...KINDS, contacts: "contact" })) {
    const count = city[layer].size ?? city[layer].length;
    fill($(`#layers [data-count=${layer}]`), h("b", number(count)), " ", count === 1 ? one : layer);
  }
  $("#welcome").hidden = city.objects.size + city.people.size > 0;
}

export function showLegend(city) {
  const families = new Set();
  for (const mark of city.objects.values()) families.add(mark.family);
  const key = ({ name, colour }) =>
    h("li", h("i.key.objects", { style: { background: colour } }), name);
  fill(
    $("#legend"),
    [...families].sort((a, b) => a.name.localeCompare(b.name)).map(key),
    families.size > 0 && h("li", h("i.key.shut"), "Closed or offline"),
  );
}
