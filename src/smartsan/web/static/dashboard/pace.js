// A simulated city's clock, with pause, resume and speed.

import { request } from "../common/api.js";
import { $, fill, h, toast } from "../common/dom.js";

const SPEEDS = [1, 10, 60, 300, 1200, 3600];
const clock = new Intl.DateTimeFormat("en-GB", {
  weekday: "short",
  hour: "2-digit",
  minute: "2-digit",
  timeZone: "UTC",
});

/** Returns the function that is given each status, and when that was asked for. */
export function paceControls() {
  const [button, select] = [$("#pause"), $("#speed")];
  let [paused, running, changedAt] = [false, 60, 0];

  function show(time, speed) {
    paused = speed === 0;
    $("#clock").textContent = `${clock.format(new Date(time))} UTC`;
    button.ariaLabel = button.title = paused ? "Resume" : "Pause";
    button.classList.toggle("paused", paused);
    if (select.length && (paused || speed === running)) return;
    running = speed || running;
    const speeds = [...new Set([...SPEEDS, running])].sort((a, b) => a - b);
    fill(
      select,
      speeds.map((value) => h("option", { value, selected: value === running }, `${value}×`)),
    );
  }

  async function set(speed) {
    try {
      const now = await request("PUT", "pace", { speed });
      changedAt = performance.now();
      show(now.city, now.speed);
    } catch (error) {
      toast(error.message);
    }
  }

  button.onclick = () => set(paused ? running : 0);
  select.onchange = () => set(Number(select.value));

  return ({ time, speed }, askedAt) => {
    $("#pace").hidden = speed === null;
    if (speed !== null && askedAt > changedAt) show(time, speed);
  };
}
