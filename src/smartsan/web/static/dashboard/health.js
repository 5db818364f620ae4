// The hosts' health, and rates worked out from their counters.

import { $, fill, h } from "../common/dom.js";
import { bar } from "../common/reasons.js";
import { number, spaced } from "../common/text.js";

const KEPT = 60;
const WINDOW = 5; // hosts report about once a second, so a single interval is jumpy

const TILES = [
  ["Messages a second", (host) => host.messages],
  ["Recommendations a minute", (host) => 60 * (host.events.recommendation ?? 0)],
  [
    "Group changes a minute",
    (host) => 60 * ((host.events.group_joined ?? 0) + (host.events.group_left ?? 0)),
  ],
  ["Processor, % of a core", (host) => 100 * host.cpu_s],
];

const sum = (values) => values.reduce((total, value) => total + value, 0);

function table(columns, rows) {
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        columns.map((name) => h("th", name)),
      ),
    ),
    h(
      "tbody",
      rows.map((cells) =>
        h(
          "tr",
          cells.map((cell) => h("td", cell)),
        ),
      ),
    ),
  );
}

export function healthView() {
  const history = [];

  /** Per second. A host that restarted counts from nothing again, which is no negative rate. */
  function rate(counter, names, at = history.length - 1, window = WINDOW) {
    const [then, now] = [history[Math.max(0, at - window)], history[at]];
    const gain = (name) =>
      then.hosts[name] && now.hosts[name]
        ? Math.max(0, counter(now.hosts[name]) - counter(then.hosts[name]))
        : 0;
    return then === now ? 0 : sum(names.map(gain)) / (now.seconds - then.seconds);
  }

  function tile([title, counter], names) {
    const rates = history.map((_, at) => rate(counter, names, at));
    const highest = Math.max(...rates, 1e-9);
    const columns = rates.map((value) => h("i", { style: { "--share": value / highest } }));
    return h(
      "div.card.tile",
      h("h3", title),
      h("strong", number(rates.at(-1))),
      h("div.spark", columns),
    );
  }

  function hostRow(name, { hosts, problems }) {
    const state = h(problems[name] ? "span.state.bad" : "span.state", problems[name] ?? "ready");
    const host = hosts[name];
    const figures = host
      ? [
          host.agents,
          rate((one) => one.messages, [name]),
          rate((one) => 100 * one.cpu_s, [name]),
          host.behind,
        ]
      : [];
    return [name, state, ...figures.map(number)];
  }

  function eventRows(hosts, names) {
    const kinds = [
      ...new Set(Object.values(hosts).flatMap((host) => Object.keys(host.events))),
    ].sort();
    const counters = kinds.map((kind) => (host) => host.events[kind] ?? 0);
    const rates = counters.map((counter) => 60 * rate(counter, names, history.length - 1, KEPT));
    const highest = Math.max(...rates, 1e-9);
    return kinds.map((kind, at) => [
      spaced(kind),
      bar(rates[at] / highest),
      number(rates[at]),
      number(sum(Object.values(hosts).map(counters[at]))),
    ]);
  }

  function render() {
    const status = history.at(-1);
    if (!status || $("#health-view").hidden) return;
    const names = Object.keys({ ...status.hosts, ...status.problems }).sort();
    const hosts = table(
      ["Host", "State", "Agents", "Messages/s", "CPU %", "Changes behind"],
      names.map((name) => hostRow(name, status)),
    );
    fill(
      $("#tiles"),
      TILES.map((one) => tile(one, names)),
    );
    fill($("#hosts"), hosts);
    fill(
      $("#events"),
      table(["Event", "", "A minute", "Since start"], eventRows(status.hosts, names)),
    );
  }

  return {
    render,
    /** `status` is null when the society does not answer. */
    take(status) {
      $("#ready").textContent = status ? (status.ready ? "Ready" : "Not ready") : "No answer";
      $("#ready").classList.toggle("bad", !status?.ready);
      document.body.classList.toggle("stale", !status);
      if (status && history.push({ ...status, seconds: performance.now() / 1000 }) > KEPT)
        history.shift();
      render();
    },
  };
}
