// The map's colours, which come from the style sheet so that they follow the light or dark theme.

const NAMED = [
  "ground",
  "grid",
  "veil",
  "ink",
  "muted",
  "surface",
  "accent",
  "person",
  "group",
  "contact",
  "news",
];

const FAMILIES = [
  ["Food and drink", "#e8743b", /caf[eé]|restaurant|food|^bar$|pub$|bakery|cream|bier/],
  ["Culture", "#b455c8", /museum|theat|cinema|librar|art|galler|attraction|monument|worship/],
  ["Outdoors and sport", "#2f9e63", /park$|garden|sport|play|pool|fitness|pitch|view/],
  ["Shops", "#d4a514", /shop|market|store|kiosk|mall|pharmacy/],
  ["Transport", "#1aa3b8", /bike|bicycle|bus|station|parking|charg|tram|taxi|vehicle/],
  ["Other", "#8792a5", /(?:)/],
].map(([name, colour, pattern]) => ({ name, colour, pattern }));

/** Only a colour rests on this guess. */
export const familyOf = (category) =>
  FAMILIES.find(({ pattern }) => pattern.test(category?.toLowerCase() ?? ""));

export function readColours(element) {
  const style = getComputedStyle(element);
  const colours = Object.fromEntries(
    NAMED.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]),
  );
  return { ...colours, font: style.fontFamily };
}
