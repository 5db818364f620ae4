// A group's page: its members.

import { h } from "../common/dom.js";
import { spaced } from "../common/text.js";
import { chips, linkTo, live, nothing, section, watchButton } from "./panel.js";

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
    subtitle: group.category ? `About ${spaced(group.category)}` : "With no topic yet",
    content: [
      live(
        signal,
        async () => group.members,
        (members) => memberList(app, members),
      ),
      h("section.actions", watchButton(app, group)),
    ],
  };
}
