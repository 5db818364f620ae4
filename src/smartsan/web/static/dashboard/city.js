// The dashboard's copy of the city: a mark for each object, person and group, and recent contacts.

import { spaced } from "../common/text.js";
import { eastOf, project } from "../map/camera.js";
import { familyOf } from "../map/palette.js";

export const KINDS = { people: "person", objects: "object", groups: "group" };
export const CONTACT_MS = 15_000;
const GLIDE_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 1 : 1800;
const MOST_CONTACTS = 20_000;

/** `x, y` is where it is drawn. `left, top` is that on the screen, as of the last frame. */
class Mark {
  lat = NaN;
  lon = NaN;
  x = NaN;
  y = NaN;
  left = NaN;
  top = NaN;
  glide = null;
  name = "";
  category = null;
  state = "open";
  family = null;
  members = null;

  constructor(layer, id) {
    this.layer = layer;
    this.id = id;
  }

  get placed() {
    return !Number.isNaN(this.x);
  }

  moveTo(lat, lon, now) {
    if (lat === null || (lat === this.lat && lon === this.lon)) return;
    [this.lat, this.lon] = [lat, lon];
    const { x, y } = project(this);
    if (this.placed) this.glide = { fromX: this.x, fromY: this.y, x, y, since: now };
    else [this.x, this.y] = [x, y];
  }

  advance(now) {
    const { fromX, fromY, x, y, since } = this.glide;
    const part = Math.min(1, (now - since) / GLIDE_MS);
    const eased = part * part * (3 - 2 * part);
    this.x = fromX + eastOf(x, fromX) * eased;
    this.y = fromY + (y - fromY) * eased;
    if (part === 1) this.glide = null;
  }
}

const ROLES = {
  people: ["device", "recommender", "social"],
  objects: ["object", "object-social"],
  groups: ["group"],
};

export const agentsOf = ({ layer, id }) => ROLES[layer].map((role) => `${role}/${id}`);

const DETAILS = {
  objects: (id, name, category, state) => ({
    name: name || id,
    category,
    state,
    family: familyOf(category),
  }),
  people: (id, name) => ({ name: name || id }),
  groups: (id, topic, members) => ({
    name: topic ? `${spaced(topic)} group ${id}` : `group ${id}`,
    category: topic,
    members,
  }),
};

export class City {
  objects = new Map();
  people = new Map();
  groups = new Map();
  /** `{a, b, since}`, the oldest first. */
  contacts = [];
  cursor = "";

  /** Takes in an answer of /v1/map, and says whether anything changed. */
  update(answer, now) {
    for (const [layer, details] of Object.entries(DETAILS)) {
      const known = this[layer];
      if (answer.complete) this[layer] = new Map();
      for (const [id, lat, lon, ...rest] of answer[layer]) {
        const mark = Object.assign(known.get(id) ?? new Mark(layer, id), details(id, ...rest));
        mark.moveTo(lat, lon, now);
        this[layer].set(id, mark);
      }
    }
    for (const [layer, id] of answer.gone) this[layer].delete(id);
    const changed = this.cursor !== answer.cursor;
    this.cursor = answer.cursor;
    return changed;
  }

  /** The mark of "user:ann" or "object:kiosk". */
  owner(owner) {
    return owner.startsWith("user:")
      ? this.people.get(owner.slice(5))
      : this.objects.get(owner.slice(7));
  }

  meet(a, b, now) {
    if (this.contacts.length >= MOST_CONTACTS) this.forgetContacts(now);
    if (a && b && this.contacts.length < MOST_CONTACTS) this.contacts.push({ a, b, since: now });
  }

  forgetContacts(now) {
    const first = this.contacts.findIndex((contact) => now - contact.since < CONTACT_MS);
    if (first) this.contacts.splice(0, first < 0 ? Infinity : first);
  }

  *marks() {
    for (const layer of Object.keys(KINDS)) yield* this[layer].values();
  }
}
