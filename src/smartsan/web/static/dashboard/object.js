// An object's page: its state, ratings, communities and groups, and a way to announce something.

import { get, path, request } from "../common/api.js";
import { form, h, toast } from "../common/dom.js";
import { bar } from "../common/reasons.js";
import { counted, dotted, positionText, spaced } from "../common/text.js";
import {
  chips,
  groupChips,
  groupsOf,
  linkTo,
  live,
  nothing,
  secret,
  section,
  watchButton,
} from "./panel.js";

const STATES = ["open", "busy", "closed", "offline"];
const RATERS = 8;
const COMMUNITIES_MS = 30_000; // asking for them makes the society work them out

const personLink = (app, id) =>
  linkTo(app, app.city.people.get(id), app.city.people.get(id)?.name ?? id);

function facts(thing, setState) {
  const choice = (state) =>
    h(
      "button",
      {
        "aria-pressed": String(state === thing.state),
        "data-key": state,
        onclick: () => setState(state),
      },
      state,
    );
  const rows = {
    Position: positionText(thing),
    Hours: thing.opening_hours,
    Tags: thing.tags.map(spaced).join(", "),
    Services: thing.services.map((service) => service.name || service.id).join(", "),
    Lease: thing.lease_s && `${thing.lease_s} s`,
  };
  return [
    h("div.segments", { role: "group", "aria-label": "State" }, STATES.map(choice)),
    h(
      "dl",
      Object.entries(rows).map(([name, value]) => value && [h("dt", name), h("dd", value)]),
    ),
  ];
}

function ratingList(app, { reputation, ratings }) {
  const services = Object.entries(ratings).map(([service, byUser]) => [
    service,
    Object.entries(byUser),
  ]);
  const rated = services.filter(([, given]) => given.length);
  const row = ([user, rating]) =>
    h("li", personLink(app, user), bar(rating), h("small", rating.toFixed(2)));
  const summary = ([service, given]) => {
    const mean = given.reduce((sum, [, rating]) => sum + rating, 0) / given.length;
    return [
      h(
        "p",
        services.length > 1 && `${service}: `,
        h("strong", mean.toFixed(2)),
        ` from ${counted(given.length, "rating")}`,
      ),
      h("ul.bars.wide", given.slice(-RATERS).map(row)),
    ];
  };
  return [
    rated.length ? rated.map(summary) : nothing("Nobody has rated it yet."),
    nothing(`Reputation: ${reputation.toFixed(2)}`),
  ];
}

function communityList(app, { items, total }) {
  app.scene.focus.ties = items
    .flatMap((community) => community.members)
    .map((id) => app.city.people.get(id));
  app.map.redraw();
  if (!total) return nothing("No community has formed here yet.");
  return [
    items.map(({ members }) =>
      h(
        "div.community",
        h("small", counted(members.length, "person", "people")),
        chips(members.map((id) => personLink(app, id))),
      ),
    ),
    total > items.length && nothing(`and ${total - items.length} more`),
  ];
}

function announcer(id) {
  const announce = async ({ text }, element) => {
    const { services } = await get(path`objects/${id}`);
    await request("POST", "announcements", { service: services[0]?.id ?? id, text });
    element.reset();
  };
  const text = h("input", {
    name: "text",
    required: true,
    maxlength: 280,
    "aria-label": "Announcement",
    placeholder: "Free entry tonight",
    autocomplete: "off",
  });
  return form(announce, h("div.row", text, h("button.primary", "Announce")));
}

/** `token` is given right after the object was added. */
export function objectPage(mark, app, signal, token) {
  const { id, name, category } = mark;
  const route = path`objects/${id}`;
  const setState = (state) =>
    request("PATCH", route, { state }).then(about.refresh, (error) => toast(error.message));
  const about = live(
    signal,
    () => get(route),
    (thing) => facts(thing, setState),
  );
  const remove = async () => {
    if (!confirm(`Remove ${name}, and revoke its token?`)) return;
    await request("DELETE", route);
    app.panel.close();
  };
  return {
    title: name,
    subtitle: dotted(category ? spaced(category) : "Object", name !== id && id),
    content: [
      token && h("section", secret("Its token, shown only now", token)),
      section("State", about),
      section("Announce", announcer(id)),
      section(
        "Ratings",
        live(
          signal,
          () => get(`${route}/standing`),
          (standing) => ratingList(app, standing),
        ),
      ),
      section(
        "Communities",
        live(
          signal,
          () => get(`${route}/communities`, { limit: 10 }),
          (found) => communityList(app, found),
          COMMUNITIES_MS,
        ),
      ),
      section(
        "Groups",
        live(
          signal,
          async () => groupsOf(app, `object:${id}`),
          (groups) => groupChips(app, groups),
        ),
      ),
      h("section.actions", watchButton(app, mark), form(remove, h("button.danger", "Remove"))),
    ],
  };
}
