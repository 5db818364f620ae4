// The panel beside the map, and the parts that its pages share.

import { every } from "../common/api.js";
import { $, fill, h, problem } from "../common/dom.js";
import { project } from "../map/camera.js";
import { agentsOf } from "./city.js";

const REFRESH_MS = 3000;

export class Panel {
  #life = new AbortController();

  /** `pages[layer](mark, app, signal)` returns `{title, subtitle, content}`. */
  constructor(app, pages) {
    Object.assign(this, { app, pages });
  }

  /** Shows a mark, or with a position the form for a new object. */
  open(mark, token) {
    this.#reset(mark);
    const { title, subtitle, content } = this.pages[mark.layer ?? "draft"](
      mark,
      this.app,
      this.#life.signal,
      token,
    );
    const close = h(
      "button.icon",
      { "aria-label": "Close", title: "Close (Esc)", onclick: () => this.close() },
      "×",
    );
    const closeIn = h(
      "button.icon",
      { "aria-label": "Zoom to it", title: "Zoom to it", onclick: () => this.#closeIn() },
      h("i.frame"),
    );
    const heading = h("h2", { tabindex: -1 }, title);
    fill(
      $("#details"),
      h("header", h("div", heading, h("p.muted", subtitle)), mark.layer && closeIn, close),
      content,
    );
    $("#panel").scrollTop = 0;
    ($("#details [autofocus]") ?? heading).focus({ preventScroll: true });
    if (mark.placed) this.app.map.reveal(mark);
  }

  close() {
    const hadFocus = $("#details").contains(document.activeElement);
    this.#reset(null);
    fill($("#details"));
    if (hadFocus) this.app.map.canvas.focus({ preventScroll: true });
  }

  #closeIn() {
    const { mark, ties, pins } = this.app.scene.focus;
    const located = [mark, ...ties, ...pins].filter((one) => Number.isFinite(one?.lat));
    this.app.map.closeIn(located.map(project));
  }

  #reset(mark) {
    this.#life.abort();
    this.#life = new AbortController();
    this.app.scene.focus = { mark, ties: [], pins: [] };
    this.app.map.redraw();
    $("#overview").hidden = Boolean(mark);
  }
}

export const section = (title, ...content) => h("section", h("h3", title), content);

export const nothing = (text) => h("p.muted", text);

/** An element that shows `render(await load())`, and keeps it current. `.refresh()` hurries it. */
export function live(signal, load, render, ms = REFRESH_MS) {
  const element = h("div", nothing("Loading…"));
  let [shown, latest] = [undefined, 0];
  element.refresh = async () => {
    const turn = ++latest;
    const found = await load().catch((error) => error);
    const text = found instanceof Error ? found.message : JSON.stringify(found);
    if (signal.aborted || turn !== latest || text === shown) return;
    shown = text;
    fill(element, found instanceof Error ? problem(found) : render(found));
  };
  // Asking while the messages are being viewed would add our own to them.
  every(ms, () => $("#map-view").hidden || element.refresh(), signal);
  return element;
}

/** A name that opens its mark, or plain text if there is no such mark. */
export function linkTo(app, mark, name) {
  if (!mark) return h("span", name);
  return h(
    "button.link",
    { "data-key": `${mark.layer} ${mark.id}`, onclick: () => app.panel.open(mark) },
    name ?? mark.name,
  );
}

export const watchButton = (app, mark) =>
  h("button", { onclick: () => app.sniffer.watch(agentsOf(mark)) }, "Watch messages");

export function chips(items, most = 40) {
  const more = items.length > most && h("li", `and ${items.length - most} more`);
  return h(
    "ul.chips",
    items.slice(0, most).map((item) => h("li", item)),
    more,
  );
}

export function groupsOf(app, owner) {
  const groups = [...app.city.groups.values()].filter((group) => group.members.includes(owner));
  return groups.map(({ id, name, members }) => ({ id, name, size: members.length }));
}

export function groupChips(app, groups) {
  const chip = ({ id, name, size }) => [
    linkTo(app, app.city.groups.get(id), name),
    h("small", size),
  ];
  return groups.length ? chips(groups.map(chip)) : nothing("In no group yet.");
}

/** Something that is shown only once, selected for copying. */
export function secret(label, value) {
  const input = h("input.mono", { readonly: true, value, onfocus: () => input.select() });
  return h("label.field", h("span", label), input);
}
