// The message viewer. The hosts only copy their messages to it while it is open.

import { follow } from "../common/api.js";
import { $, fill, h } from "../common/dom.js";
import { counted } from "../common/text.js";
import { agentsOf } from "./city.js";
import { said, sequenceDiagram } from "./sequence.js";

const KEPT = 5000;
const SHOWN = 200;
const FIELDS = {
  agent: "sender",
  receiver: "receiver",
  protocol: "protocol",
  ontology: "ontology",
  conversation_id: "conversation-id",
  reply_with: "reply-with",
  in_reply_to: "in-reply-to",
};

/** Each host reports its own messages, so an answer can arrive before its request. */
const asSent = (a, b) =>
  a.sent - b.sent ||
  (a.conversation_id === b.conversation_id && Boolean(a.in_reply_to) - Boolean(b.in_reply_to)) ||
  a.number - b.number;

function readable(body) {
  try {
    return JSON.stringify(JSON.parse(body), null, 2);
  } catch {
    return body; // long bodies are cut short
  }
}

export class Sniffer {
  agents = [];
  messages = [];
  /** While paused, the messages as they were then. */
  frozen = null;
  selected = null;
  #stream = null;
  #count = 0;
  #changed = false;

  constructor(app) {
    this.app = app;
    const input = $("#agent");
    input.oninput = () =>
      fill(
        $("#agent-names"),
        this.#names(input.value).map((value) => h("option", { value })),
      );
    input.onfocus = input.oninput;
    $("#choose-agent").onsubmit = (event) => {
      event.preventDefault();
      if (input.value.trim())
        this.watch([...this.agents, ...this.#agentsCalled(input.value.trim())]);
      input.value = "";
    };
    $("#conversation").oninput = () => this.render();
    $("#freeze").onclick = () => this.#freeze(!this.frozen);
    $("#clear").onclick = () => {
      this.messages = [];
      this.#freeze(false);
    };
    $("#diagram").onkeydown = (event) => {
      const next = {
        ArrowDown: event.target.nextElementSibling,
        ArrowUp: event.target.previousElementSibling,
      }[event.key];
      if (!next?.matches(".message")) return;
      event.preventDefault();
      next.focus();
      next.click();
    };
    // Whoever reaches into the diagram wants it to hold still.
    for (const kind of ["pointerdown", "focusin", "wheel"]) {
      $("#diagram").addEventListener(
        kind,
        (event) => event.target.closest(".message") && this.#hold(),
        { passive: true },
      );
    }
    setInterval(() => this.#changed && !this.frozen && this.render(), 500);
  }

  /** A person's or an object's id stands for all of their agents. */
  #agentsCalled(name) {
    const mark = [...this.app.city.marks()].find(({ id }) => id === name);
    return mark ? agentsOf(mark) : [name];
  }

  #names(typed) {
    const names = ["ams", "df", "groups", "city", "influence", "communities"].filter((name) =>
      name.includes(typed),
    );
    for (const mark of this.app.city.marks()) {
      if (names.length > 30) break;
      names.push(...agentsOf(mark).filter((name) => name.includes(typed)));
    }
    return names;
  }

  watch(agents) {
    this.agents = [...new Set(agents)];
    $("#conversation").value = "";
    this.listen(false);
    this.app.show("messages");
    this.#freeze(false);
    $("#agent").focus();
  }

  listen(wanted) {
    if (!wanted) {
      this.#stream?.abort();
      this.#stream = null;
    }
    if (!wanted || this.#stream) return;
    this.#stream = new AbortController();
    this.listening = false;
    follow(
      { messages: true, agent: this.agents },
      (events) => this.#take(events),
      this.#stream.signal,
    );
    this.render();
  }

  #take(events) {
    const fresh = events.filter((event) => event.event === "message");
    for (const message of fresh)
      this.messages.push({ ...message, sent: Date.parse(message.time), number: ++this.#count });
    if (this.messages.length > 2 * KEPT) this.messages = this.messages.slice(-KEPT);
    this.#changed ||= fresh.length > 0 || !this.listening;
    this.listening = true;
  }

  #hold() {
    this.frozen ??= this.drawn;
    $("#freeze").textContent = "Resume";
  }

  #freeze(frozen) {
    this.frozen = frozen ? (this.frozen ?? [...this.messages]) : null;
    if (!frozen) this.selected = null;
    this.render();
  }

  #details(message) {
    const only = () => {
      $("#conversation").value = message.conversation_id;
      this.frozen = [...this.messages];
      this.render();
    };
    return [
      h("h2", said(message)),
      h(
        "dl",
        Object.entries(FIELDS).map(
          ([key, name]) => message[key] && [h("dt", name), h("dd.mono", message[key])],
        ),
      ),
      message.conversation_id &&
        h("button", { "data-key": "only", onclick: only }, "Only this conversation"),
      h("h3", "Content"),
      h("pre", readable(message.body)),
    ];
  }

  render() {
    this.#changed = false;
    const { agents, selected } = this;
    const conversation = $("#conversation").value.trim();
    const isChosen = (message) =>
      !agents.length || agents.includes(message.agent) || agents.includes(message.receiver);
    const matching = (this.frozen ?? this.messages).filter(
      (one) => isChosen(one) && (!conversation || one.conversation_id === conversation),
    );
    const shown = matching.slice(-SHOWN).sort(asSent);
    const select = (message) => {
      this.selected = message;
      this.#hold();
      this.render();
    };
    this.drawn = this.frozen ?? [...this.messages];
    const chip = (agent) =>
      h(
        "li",
        h("span.mono", agent),
        h(
          "button.icon",
          {
            "aria-label": `Stop watching ${agent}`,
            "data-key": agent,
            onclick: () => this.watch(agents.filter((one) => one !== agent)),
          },
          "×",
        ),
      );
    const waiting = h(
      "p.empty",
      this.listening ? "Listening. Messages appear here as they are sent." : "Connecting…",
    );
    fill($("#chosen"), agents.map(chip));
    fill(
      $("#diagram"),
      shown.length
        ? sequenceDiagram(
            shown,
            (agent) => conversation || agents.includes(agent),
            selected,
            select,
          )
        : waiting,
    );
    fill(
      $("#message"),
      selected
        ? this.#details(selected)
        : h(
            "p.muted",
            "Choose an arrow to read its message. Solid arrows begin an exchange, dashed ones answer, and red ones refuse or fail.",
          ),
    );
    $("#freeze").textContent = this.frozen ? "Resume" : "Pause";
    $("#message-count").textContent =
      `${shown.length < matching.length ? `last ${shown.length} of ` : ""}${counted(matching.length, "message")}`;
    if (!this.frozen) $("#diagram").scrollTop = $("#diagram").scrollHeight;
  }
}
