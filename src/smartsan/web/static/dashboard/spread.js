// Shows an announcement going from person to person. It takes the agents a moment, so the map
// plays it back one step at a time.

import { get, path, sleep } from "../common/api.js";
import { $, fill, h, toast } from "../common/dom.js";
import { counted, number } from "../common/text.js";
import { disc } from "../map/shapes.js";

const STEP_MS = 1100;
const KEPT = 20;
const MOST_RIPPLES = 400;

export function watchAnnouncements({ city, scene, map }) {
  const steps = new Map(); // announcement -> user -> step
  const card = $("#spread");

  function stepsOf(id) {
    if (!steps.has(id)) steps.set(id, new Map());
    if (steps.size > KEPT) steps.delete(steps.keys().next().value);
    return steps.get(id);
  }

  function close() {
    scene.spread = null;
    card.hidden = true;
    map.redraw();
  }

  function describe(report, step) {
    const over = report.state !== "spreading" && step >= report.by_step.length;
    const reached = report.by_step.slice(0, step).reduce((sum, count) => sum + count, 0);
    const row = (name, reach) =>
      h(
        "tr",
        h("th", { scope: "row" }, name),
        [reach.reached, reach.interested, reach.messages].map((n) => h("td", number(n))),
      );
    fill(
      card,
      h(
        "header",
        h("strong", `“${report.text}”`),
        h(
          "button.icon",
          { "aria-label": "Close the announcement", "data-key": "close", onclick: close },
          "×",
        ),
      ),
      h(
        "p",
        `${over ? "Reached" : `Step ${step}: reached`} ${reached} of ${counted(report.people, "person", "people")}`,
      ),
      over &&
        h(
          "table",
          h(
            "tr",
            h("td"),
            ["People", "Interested", "Messages"].map((name) => h("th", name)),
          ),
          row("Word of mouth", report.diffusion),
          row("Flooding", report.flooding),
        ),
      over &&
        steps.get(report.id)?.size > 0 &&
        h("button.link", { "data-key": "close", onclick: () => play(report.id) }, "Play again"),
    );
    card.hidden = false;
    return over;
  }

  function painter(reached, since) {
    return ({ context, camera, colours, now }, size) => {
      let playing = false;
      for (const [user, step] of reached) {
        const [mark, age] = [city.people.get(user), (now - since) / STEP_MS - (step - 1)];
        playing ||= age < 1.5;
        if (age < 0 || !mark || !camera.sees(mark.left, mark.top)) continue;
        if (age < 1.5 && reached.size <= MOST_RIPPLES) {
          context.globalAlpha = 0.5 * (1 - age / 1.5);
          disc(context, mark, size + age * 22, colours.news);
          context.globalAlpha = 1;
        }
        context.fillStyle = colours.news;
        if (size > 2) disc(context, mark, size + 0.5, colours.news, colours.surface);
        else context.fillRect(mark.left - 2, mark.top - 2, 4, 4);
      }
      return playing;
    };
  }

  async function play(id) {
    const showing = { paint: painter(stepsOf(id), performance.now()) };
    scene.spread = showing;
    try {
      for (let step = 1; ; step++) {
        map.redraw();
        const report = await get(path`announcements/${id}`);
        if (scene.spread !== showing || describe(report, step)) return;
        await sleep(STEP_MS);
      }
    } catch (error) {
      toast(error.message);
    }
  }

  return {
    play,
    hear(event) {
      if (event.event === "announcement_received") {
        stepsOf(event.id).set(event.user, event.step);
        map.redraw();
      } else if (event.event === "announced") play(event.id);
    },
  };
}
