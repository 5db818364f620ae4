// A person's page: their recommendations by any method, whom they trust, and their groups.

import { get, path, request } from "../common/api.js";
import { fill, form, h } from "../common/dom.js";
import { bar, longestBar, reasonBars, whatAndWhere } from "../common/reasons.js";
import { dotted, spaced } from "../common/text.js";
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

const ADVICE = 5;

let method = ""; // kept from one person to the next

function methodSwitch({ items, default: usual, on_devices }, chosen, onchange) {
  const onDevice = [...(chosen ?? on_devices), method];
  const option = ({ name, source }) =>
    h("option", { value: name, title: source, selected: name === (method || usual) }, name);
  const groups = {
    "On the recommender agent": ({ name, tasks }) =>
      tasks.includes("places") && !name.endsWith(":"),
    "On the device": ({ name, tasks }) => tasks.includes("contacts") && onDevice.includes(name),
  };
  const group = ([label, fits]) => h("optgroup", { label }, items.filter(fits).map(option));
  const select = h("select", { "aria-label": "Method" }, Object.entries(groups).map(group));
  select.onchange = () => {
    method = select.value;
    onchange();
  };
  return select;
}

function adviceList(app, items) {
  app.scene.focus.pins = items;
  app.map.redraw();
  if (!items.length) return nothing("This method has nothing to recommend now.");
  const longest = longestBar(items);
  const entry = (item, at) =>
    h(
      "li",
      h("span.rank", at + 1),
      h(
        "div.what",
        linkTo(app, app.city.objects.get(item.id), item.name),
        h("small", whatAndWhere(item)),
      ),
      h("span.score", { title: "Score" }, item.score.toFixed(2)),
      reasonBars(item, longest),
    );
  return h("ol.advice", items.map(entry));
}

function trustList(app, { reputation, trusts }) {
  const marks = trusts.map((tie) => app.city.people.get(tie.user));
  app.scene.focus.ties = marks;
  app.map.redraw();
  const row = (tie, at) =>
    h(
      "li",
      { title: `Declared: ${tie.declared}` },
      linkTo(app, marks[at], marks[at]?.name ?? tie.user),
      bar(tie.trust),
      h("small", tie.trust.toFixed(2)),
    );
  return [
    trusts.length
      ? h("ul.bars.wide", trusts.map(row))
      : nothing("Has declared no trust in anybody."),
    nothing(`Own reputation: ${reputation.toFixed(2)}`),
  ];
}

function phoneLink(id) {
  const issue = async (_, element) => {
    if (!confirm("A new link replaces this person's token, and signs out their devices.")) return;
    const { token } = await request("POST", path`users/${id}/token`);
    fill(
      element,
      secret("Their phone page, shown only now", new URL(`phone#token=${token}`, location).href),
    );
    element.querySelector("input").focus();
  };
  return form(issue, h("button", "New phone link"));
}

function interestChips({ profile }) {
  const strongest = Object.keys(profile).sort((a, b) => profile[b] - profile[a]);
  return strongest.length ? chips(strongest.map(spaced), 10) : nothing("Nothing is known yet.");
}

export function personPage(mark, app, signal) {
  const { id, name, placed } = mark;
  const advice = live(
    signal,
    () => get(path`users/${id}/recommendations`, { n: ADVICE, method }),
    ({ items }) => adviceList(app, items),
  );
  return {
    title: name,
    subtitle: dotted("Person", name !== id && id, !placed && "has shared no position"),
    content: [
      h(
        "section",
        h(
          "div.spread-out",
          h("h3", "Recommendations"),
          live(
            signal,
            async () => (await get(path`users/${id}`)).device_methods,
            (chosen) => methodSwitch(app.methods, chosen, advice.refresh),
          ),
        ),
        advice,
      ),
      section(
        "Trusts",
        live(
          signal,
          () => get(path`users/${id}/standing`),
          (standing) => trustList(app, standing),
        ),
      ),
      section(
        "Groups",
        live(
          signal,
          async () => groupsOf(app, `user:${id}`),
          (groups) => groupChips(app, groups),
        ),
      ),
      section(
        "Profile",
        live(signal, () => get(path`users/${id}`), interestChips),
      ),
      h("section.actions", watchButton(app, mark), phoneLink(id)),
    ],
  };
}
