// Decides what is on the screen in each frame, and finds the mark under a point.

import { clamp } from "../map/camera.js";
import { KINDS } from "./city.js";
import { paintCrowd } from "./paint-crowd.js";
import { paintDetail } from "./paint-detail.js";
import { paintFocus } from "./paint-focus.js";

const CROWD = 1000;
const NAMED = 400;
const REACH_PIXELS = { people: 11, objects: 11, groups: 9 };

export class Scene {
  shown = { objects: true, people: true, groups: true, contacts: true };
  visible = { people: [], objects: [], groups: [], contacts: [] };
  /** The selected mark or a new object's place, the marks tied to it, and its numbered advice. */
  focus = { mark: null, ties: [], pins: [] };
  /** An announcement that is being shown: `{paint(frame)}`. */
  spread = null;

  constructor(city) {
    this.city = city;
  }

  /** Returns true while anything is on the move. */
  paint(frame) {
    const { camera, now } = frame;
    const { city, shown, visible } = this;
    let moving = false;
    for (const layer of Object.keys(KINDS)) {
      const seen = [];
      visible[layer] = seen;
      for (const mark of city[layer].values()) {
        if (mark.glide) {
          mark.advance(now);
          moving = true;
        }
        mark.left = camera.left(mark.x);
        mark.top = camera.top(mark.y);
        if (shown[layer] && camera.sees(mark.left, mark.top)) seen.push(mark);
      }
    }
    city.forgetContacts(now);
    const isSeen = ({ a, b }) => camera.sees(a.left, a.top) && camera.sees(b.left, b.top);
    visible.contacts = shown.contacts ? city.contacts.filter(isSeen) : [];
    const count = Object.values(visible).reduce((sum, marks) => sum + marks.length, 0);
    const size = clamp(
      Math.sqrt((camera.width * camera.height) / (count + 1)) / 9,
      count > CROWD ? 1 : 2.5,
      5,
    );
    (count > CROWD ? paintCrowd : paintDetail)(frame, this, size);
    paintFocus(frame, this, count <= NAMED);
    const spreading = this.spread?.paint(frame, size);
    return moving || spreading || visible.contacts.length > 0;
  }

  markAt(left, top) {
    let [best, nearest] = [null, Infinity];
    for (const [layer, reach] of Object.entries(REACH_PIXELS)) {
      for (const mark of this.visible[layer]) {
        const apart = Math.hypot(mark.left - left, mark.top - top);
        const handicap = layer === "groups" ? 4 : 0;
        if (apart < reach && apart + handicap < nearest) [best, nearest] = [mark, apart + handicap];
      }
    }
    return best;
  }
}
