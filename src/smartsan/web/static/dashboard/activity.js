// The latest things that happened, one line each. It holds still while it is being read.

import { $, fill, h } from "../common/dom.js";
import { spaced, timeOfDay } from "../common/text.js";

const SHOWN = 30;

export function showActivity(app) {
  const list = $("#activity");
  let waiting = [];

  function entry(event) {
    const { people, objects } = app.city;
    const subject = () =>
      people.get(event.user) ?? objects.get(event.object ?? event.service ?? event.place);
    const open = () =>
      event.event.startsWith("announce")
        ? app.announcements.play(event.id)
        : subject() && app.panel.open(subject());
    const content = [
      h("small", h("b", spaced(event.event)), timeOfDay(event.time)),
      h("span", event.text),
    ];
    const opens = subject() || event.event.startsWith("announce");
    return h(
      "li",
      { "data-kind": event.event.split("_")[0] },
      opens ? h("button", { onclick: open }, content) : h("div", content),
    );
  }

  setInterval(() => {
    const isRead =
      list.matches(":focus-within") || (list.matches(":hover") && list.children.length >= SHOWN);
    if (!waiting.length || isRead || !list.offsetParent) return;
    list.prepend(...waiting.reverse().map(entry));
    waiting = [];
    while (list.children.length > SHOWN) list.lastChild.remove();
  }, 1000);

  return {
    hear(event) {
      if (event.event === "deregistered" && event.kind === "user") {
        waiting = []; // these lines may name them
        fill(list);
      }
      if (event.text && waiting.push(event) > SHOWN) waiting.shift();
    },
  };
}
