// Puts the dashboard together, and keeps it current.

import { every, follow, get } from "../common/api.js";
import { $ } from "../common/dom.js";
import { signIn } from "../common/sign-in.js";
import { showActivity } from "./activity.js";
import { addPage } from "./add.js";
import { City } from "./city.js";
import { groupPage } from "./group.js";
import { healthView } from "./health.js";
import { cityMap, showCounts, showLegend } from "./map-page.js";
import { objectPage } from "./object.js";
import { paceControls } from "./pace.js";
import { Panel } from "./panel.js";
import { personPage } from "./person.js";
import { Scene } from "./scene.js";
import { enableSearch } from "./search.js";
import { Sniffer } from "./sniffer.js";
import { watchAnnouncements } from "./spread.js";

const VIEWS = ["map", "messages", "health"];

await signIn("admin", sessionStorage);
const [tiles, methods] = await Promise.all([get("map/tiles"), get("methods")]);
const city = new City();
const health = healthView();
const showPace = paceControls();
let updating = Promise.resolve();

export const app = { city, methods, scene: new Scene(city), show, refresh };
app.map = cityMap(app, tiles);
app.panel = new Panel(app, {
  people: personPage,
  objects: objectPage,
  groups: groupPage,
  draft: addPage,
});
app.sniffer = new Sniffer(app);
app.announcements = watchAnnouncements(app);
const activity = showActivity(app);
enableSearch(app);

function show(wanted) {
  const view = VIEWS.includes(wanted) ? wanted : "map";
  if ((location.hash || "#map") !== `#${view}`) history.pushState(null, "", `#${view}`);
  for (const name of VIEWS) {
    $(`#${name}-view`).hidden = name !== view;
    $(`nav [href="#${name}"]`).ariaCurrent = name === view ? "page" : null;
  }
  app.sniffer.listen(view === "messages");
  health.render();
}

async function updateCity() {
  const size = () => city.objects.size + city.people.size;
  const before = size();
  if (city.update(await get("map", { since: city.cursor }), performance.now())) {
    const { mark } = app.scene.focus;
    if (mark?.layer && city[mark.layer].get(mark.id) !== mark) app.panel.close();
    if (size() > 1.2 * before && !app.map.steered) app.map.fit();
    app.map.redraw();
    showLegend(city);
  }
  showCounts(city);
}

/** One update at a time, so that an older answer cannot undo a newer one. */
function refresh() {
  updating = updating.then(updateCity, updateCity);
  return updating;
}

async function poll() {
  const askedAt = performance.now();
  const [status] = await Promise.all([get("status"), refresh()]).catch(() => [null]);
  health.take(status);
  if (status) showPace(status, askedAt);
}

function hear(events) {
  $("#activity").ariaBusy = null;
  for (const event of events) {
    if (event.event === "contact") {
      city.meet(city.owner(event.a), city.owner(event.b), performance.now());
      app.map.redraw();
    }
    activity.hear(event);
    app.announcements.hear(event);
  }
}

addEventListener("hashchange", () => show(location.hash.slice(1)));
addEventListener("keydown", (event) => {
  if (event.key === "Escape") app.panel.close();
  if (event.key === "/" && !event.target.matches("input")) {
    event.preventDefault();
    $("#search").focus();
  }
});
show(location.hash.slice(1));
every(1000, poll);
follow({}, hear);
