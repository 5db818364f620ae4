// The form that shares a position: the device's own, a typed one, or one tapped on the map.

import { form, h } from "../common/dom.js";
import { parsePosition } from "../common/text.js";

function locate() {
  return new Promise((resolve, reject) => {
    const refuse = (why) => reject(new Error(`${why} Tap the map, or type a position.`));
    if (!isSecureContext) return refuse("Browsers give a position only to HTTPS pages.");
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => resolve({ lat: coords.latitude, lon: coords.longitude }),
      () => refuse("The browser gave no position."),
      { enableHighAccuracy: true, timeout: 15_000, maximumAge: 10_000 },
    );
  });
}

export function positionForms(share) {
  const input = h("input", {
    name: "position",
    required: true,
    "aria-label": "Latitude, longitude",
    placeholder: "Or tap the map, or type lat, lon",
    autocomplete: "off",
  });
  const forms = [
    form(async () => share(await locate()), h("button.primary", "Share my position")),
    form(({ position }) => share(parsePosition(position)), h("div.row", input, h("button", "Set"))),
  ];
  return { input, forms };
}
