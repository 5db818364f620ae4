// Stars, and the cards of the recommendations that carry them.

import { h } from "../common/dom.js";
import { longestBar, reasonBars, whatAndWhere } from "../common/reasons.js";
import { counted } from "../common/text.js";

/** One star is the rating 0, and five are 1. */
export function stars({ id, name }, rating, rate) {
  const star = (count) =>
    h(rating != null && count <= Math.round(4 * rating) + 1 ? "button.lit" : "button", {
      "aria-label": counted(count, "star"),
      "data-key": `${count} ${id}`,
      onclick: () => rate({ id, name }, (count - 1) / 4),
    });
  return h("div.stars", { role: "group", "aria-label": `Rate ${name}` }, [1, 2, 3, 4, 5].map(star));
}

function movement(was, is) {
  if (was < 0) return h("span.moved.up", "new");
  if (was === is) return h("span");
  return was > is ? h("span.moved.up", `▲ ${was - is}`) : h("span.moved", `▼ ${is - was}`);
}

/** `before` are the ids in the order before the user's last rating, if that is worth showing. */
export function adviceCards(items, before, rate) {
  if (!items.length)
    return h("li.card.empty", "Nothing that fits is open and new to you right now.");
  const longest = longestBar(items);
  const card = (item, at) =>
    h(
      "li.card",
      h("span.rank", at + 1),
      h("div.what", h("span", item.name), h("small", whatAndWhere(item))),
      movement(before ? before.indexOf(item.id) : at, at),
      reasonBars(item, longest),
      h("div.rate", h("small", "Been here?"), stars(item, null, rate)),
    );
  return items.map(card);
}
