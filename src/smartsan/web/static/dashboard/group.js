// A group's page: its members.

import { h } from "../common/dom.js";
import { dotted, spaced } from "../common/text.js";
import { chips, linkTo, live, nothing, section } from "./panel.js";

function memberList(app, members) {
  const marks = members.map((owner) => app.city.owner(owner)).filter(Boolean);
  app.scene.focus.ties = marks;
  app.map.redraw();
  return Object.entries({ people: "People", objects: "Objects" }).map(([layer, title]) => {
    const links = marks.filter((mark) => mark.layer === layer).map((mark) => linkTo(app, mark));
    return section(title, links.length ? chips(links) : nothing("None."));
  });
}

export function groupPage(group, app, signal) {
  return {
    title: `Group ${group.id}`,
    subtitle: dotted("Group", group.category && `about ${spaced(group.category)}`),
    content: [
      live(signal, async () => group.members, (members) => memberList(app, members)),
      h("section.actions", h("button", { onclick: () => app.sniffer.watch([`group/${group.id}`]) }, "Watch messages")),
    ],
  };
}
