// Why something is recommended: each reason with a bar for what it adds to the score.

import { h } from "./dom.js";
import { distance, dotted, spaced } from "./text.js";

/** The length of a full bar, the same for a whole list so that its items can be compared. */
export const longestBar = (items) =>
  Math.max(1e-9, ...items.flatMap((item) => item.contributions ?? []).map(Math.abs));

export const bar = (share) => h("span.bar", { style: { "--share": Math.min(1, Math.abs(share)) } });

export function reasonBars(item, longest) {
  const row = (reason, at) => {
    const part = item.contributions?.[at];
    if (!part) return h("li", h("span", reason));
    const figure = `${part < 0 ? "−" : "+"}${Math.abs(part).toFixed(2)}`;
    return h(
      part < 0 ? "li.against" : "li",
      h("span", reason),
      bar(part / longest),
      h("small", figure),
    );
  };
  return h("ul.bars", { "aria-label": "Reasons" }, item.reasons.map(row));
}

export const whatAndWhere = (item) =>
  dotted(
    item.category && spaced(item.category),
    item.distance_m != null && distance(item.distance_m),
  );
