// Finds a person, an object or a group by name or id. This is the keyboard's way to any mark.

import { $, fill, h } from "../common/dom.js";
import { spaced } from "../common/text.js";
import { KINDS } from "./city.js";

const LISTED = 8;

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function matches(city, typed) {
  const wanted = plain(typed.trim());
  const [exact, partial] = [[], []];
  for (const mark of wanted ? city.marks() : []) {
    const [name, id] = [plain(mark.name), plain(mark.id)];
    if (name === wanted || id === wanted) exact.push(mark);
    else if (partial.length < LISTED && (name.includes(wanted) || id.includes(wanted)))
      partial.push(mark);
  }
  return [...exact, ...partial].slice(0, LISTED);
}

export function enableSearch(app) {
  const [input, list] = [$("#search"), $("#found")];
  let [found, active] = [[], 0];

  function choose(mark) {
    input.value = "";
    app.show("map");
    app.panel.open(mark);
  }

  function show() {
    const option = (mark, at) =>
      h(
        "li",
        {
          id: `found-${at}`,
          role: "option",
          "aria-selected": String(at === active),
          onclick: () => choose(mark),
        },
        h("span", mark.name),
        h(
          "small",
          mark.layer === "objects" && mark.category ? spaced(mark.category) : KINDS[mark.layer],
        ),
      );
    fill(list, found.length ? found.map(option) : h("li.muted", "Nothing has this name."));
    list.hidden = !input.value.trim() || document.activeElement !== input;
    input.ariaExpanded = String(!list.hidden);
    input.setAttribute("aria-activedescendant", found.length ? `found-${active}` : "");
  }

  input.oninput =
    input.onfocus =
    input.onblur =
      () => {
        [found, active] = [matches(app.city, input.value), 0];
        show();
      };
  list.onmousedown = (event) => event.preventDefault(); // or the list would close before the click
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!found.length || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (!step) return choose(found[active]);
    active = (active + step + found.length) % found.length;
    show();
  };
}
