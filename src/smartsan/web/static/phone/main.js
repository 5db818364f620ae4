// The page of one user: share a position, see what is recommended and why, and rate it.

import { every, get, path, request, sleep } from "../common/api.js";
import { $, field, fill, form, h, problem, toast } from "../common/dom.js";
import { signIn } from "../common/sign-in.js";
import { positionText, spaced, splitList } from "../common/text.js";
import { nearbyMap } from "./nearby-map.js";
import { positionForms } from "./position.js";
import { adviceCards, stars } from "./ratings.js";

const REFRESH_MS = 5000;
const DOUBLE_TAP_MS = 400;

const { id } = await signIn("user", localStorage);
const route = path`users/${id}`;
const [user, tiles] = await Promise.all([get(route), get("map/tiles")]);
const state = {
  here: user.lat === null ? null : user,
  proposed: null,
  places: [],
  advice: [],
  before: null,
};
const names = new Map();
const position = positionForms(share);
const map = nearbyMap($("#map"), tiles, state, propose);
let [latest, shown] = [0, ""];

const named = (service) => ({ id: service, name: names.get(service) ?? service });

function propose(tapped) {
  state.proposed = tapped;
  position.input.value = positionText(tapped);
  position.input.nextSibling.focus({ preventScroll: true });
  map.redraw();
}

async function share(here) {
  await request("PUT", `${route}/position`, here);
  Object.assign(state, { here, proposed: null, before: null });
  position.input.value = positionText(here);
  $("#position .problem")?.remove();
  map.steered = false;
  await Promise.all([loadPlaces(), refresh()]);
}

async function rate(service, rating) {
  const list = $("#advice");
  const fromAdvice = list.contains(document.activeElement);
  list.inert = true; // the next card moves up, and the second half of a double tap would rate it
  try {
    await request("POST", "feedback", [{ user: id, service: service.id, rating }]);
    state.before = state.advice.map((item) => item.id).filter((other) => other !== service.id);
    await refresh();
    toast(`You gave ${service.name} ${4 * rating + 1} of 5 stars.`);
  } catch (error) {
    toast(error.message);
  }
  await sleep(DOUBLE_TAP_MS);
  list.inert = false;
  if (fromAdvice) list.focus({ preventScroll: true });
}

async function saveInterests({ interests }) {
  const weights = splitList(interests).map((term) => [
    term,
    Object.hasOwn(user.interests, term) ? user.interests[term] : 1,
  ]);
  await request("PUT", route, { interests: Object.fromEntries(weights) });
  state.before = state.advice.map((item) => item.id);
  await refresh();
  toast("Your interests are saved.");
}

async function loadPlaces() {
  state.places = (
    await get("objects", { lat: state.here?.lat, lon: state.here?.lon, limit: 500 })
  ).items;
  for (const place of state.places) {
    for (const service of [place, ...place.services])
      names.set(service.id, service.name || place.name || service.id);
  }
  const chosen = $("#category").value;
  const categories = [...new Set([chosen, ...state.places.map((place) => place.category)])]
    .filter(Boolean)
    .sort();
  const option = (value) => h("option", { value, selected: value === chosen }, spaced(value));
  fill($("#category"), h("option", { value: "" }, "Anything"), categories.map(option));
  if (!map.steered) map.fit();
}

function render([advice, feedback, news]) {
  state.advice = advice;
  for (const item of advice) names.set(item.id, item.name);
  const rated = new Map(
    feedback.filter((one) => one.rating != null).map((one) => [one.service, one.rating]),
  );
  const row = ([service, rating]) =>
    h("li.rate", h("span", named(service).name), stars(named(service), rating, rate));
  fill($("#advice"), adviceCards(advice, state.before, rate));
  fill(
    $("#ratings"),
    rated.size ? [...rated].reverse().map(row) : h("li.muted", "You have rated nothing yet."),
  );
  fill(
    $("#news"),
    news.slice(0, 3).map((one) => h("li.card", h("small", named(one.service).name), one.text)),
  );
  if (map.steered) map.redraw();
  else map.fit();
}

async function refresh() {
  const turn = ++latest;
  try {
    const advice = get(`${route}/recommendations`, { category: $("#category").value });
    const answers = await Promise.all([
      advice,
      get(`${route}/feedback`),
      get(`${route}/announcements`),
    ]);
    if (!state.places.length) await loadPlaces();
    const lists = answers.map((answer) => answer.items);
    const text = JSON.stringify([lists, state.before]);
    if (turn !== latest) return;
    if (text !== shown) render(lists);
    shown = text;
    fill($("#trouble"));
  } catch (error) {
    fill($("#trouble"), problem(error));
  }
}

$("#who").textContent = user.name || id;
$("#category").onchange = () => {
  state.before = null;
  refresh();
};
position.input.value = state.here ? positionText(state.here) : "";
fill(
  $("#position"),
  position.forms,
  h("p.muted", "Other users never see your position. They may see your ratings."),
);
const interests = {
  name: "interests",
  value: Object.keys(user.interests).join(", "),
  placeholder: "museum, coffee, live music",
};
fill(
  $("#interests"),
  form(
    saveInterests,
    field("Categories and tags, with commas between them", interests),
    h("button", "Save"),
  ),
);
every(REFRESH_MS, refresh);
