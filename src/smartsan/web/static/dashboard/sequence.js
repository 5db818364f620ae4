// Draws messages as a sequence diagram: a lifeline for each agent or role, and an arrow a row.

import { h } from "../common/dom.js";
import { timeOfDay } from "../common/text.js";

const ROLES = [
  "front",
  "city",
  "device",
  "recommender",
  "social",
  "object",
  "object-social",
  "group",
  "groups",
  "df",
  "ams",
];
const FAILURES = ["failure", "refuse", "not-understood"];

const rank = (lane) => ROLES.indexOf(lane.split(/[/@]/)[0]) + 1 || ROLES.length + 1;

const idOf = (agent) => agent.replace(/^[^/@]*[/@]?/, "");

function headOf(lane) {
  return [h("span", lane.split(/[/@]/)[0]), h("small", lane.endsWith("/*") ? "any" : idOf(lane))];
}

export const said = (message) => [message.performative, message.action].filter(Boolean).join(" ");

/** `standsAlone(agent)` says who has a lifeline; the others share one for each role. */
export function sequenceDiagram(messages, standsAlone, selected, select) {
  const laneOf = (agent) => (standsAlone(agent) ? agent : agent.replace(/\/.*/s, "/*"));
  const lanes = [
    ...new Set(messages.flatMap((message) => [message.agent, message.receiver].map(laneOf))),
  ];
  lanes.sort((a, b) => rank(a) - rank(b) || a.localeCompare(b));
  const tabStop = messages.includes(selected) ? selected : messages.at(-1);

  function row(message) {
    const [from, to] = [message.agent, message.receiver].map((agent) =>
      lanes.indexOf(laneOf(agent)),
    );
    const way = from === to ? "self" : from < to ? "right" : "left";
    const tone = FAILURES.includes(message.performative)
      ? ".failed"
      : message.in_reply_to
        ? ".answer"
        : "";
    const related =
      selected?.conversation_id && selected.conversation_id === message.conversation_id;
    const text = `${message.agent} to ${message.receiver}: ${said(message)}`;
    return h(
      related ? "button.message.related" : "button.message",
      {
        "data-key": message.number,
        "aria-label": text,
        title: text,
        "aria-current": message === selected && "true",
        tabindex: message === tabStop ? 0 : -1,
        onclick: () => select(message),
      },
      h("time", `${timeOfDay(message.time)}.${String(message.sent % 1000).padStart(3, "0")}`),
      h(
        `span.arrow.${way}${tone}`,
        { style: { "--from": Math.min(from, to), "--span": Math.abs(to - from) } },
        h(
          "span",
          h("b", message.performative),
          " ",
          message.action,
          from === to && h("small", ` ${idOf(message.agent)} → ${idOf(message.receiver)}`),
        ),
      ),
    );
  }

  const heads = lanes.map((lane) =>
    h("span", h(lane.endsWith("/*") ? "b.shared" : "b", { title: lane }, headOf(lane))),
  );
  return h(
    "div.sequence",
    { style: { "--lanes": lanes.length } },
    h("div.lanes", heads),
    h("div.rows", messages.map(row)),
  );
}
