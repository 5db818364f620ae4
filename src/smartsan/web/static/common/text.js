// Numbers and lists as people read and type them.

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

export const number = (value) => numbers.format(value);

export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;

export const distance = (metres) =>
  Math.round(metres) < 1000 ? `${Math.round(metres)} m` : `${number(metres / 1000)} km`;

export const spaced = (name) => name.replaceAll("_", " ");

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

export const timeOfDay = (time) => new Date(time).toLocaleTimeString("en-GB");

export const splitList = (text) =>
  text
    .split(",")
    .map((part) => part.trim())
    .filter(Boolean);

export const positionText = ({ lat, lon }) => `${lat.toFixed(5)}, ${lon.toFixed(5)}`;

/** Reads "47.8, 13.04", and also "47,8 13,04" and "47,8; 13,04". */
export function parsePosition(text) {
  const parts = text
    .replaceAll("−", "-")
    .trim()
    .match(/^(-?\d+(?:[.,]\d+)?)(?:\s*;\s*|\s*,?\s+|,)(-?\d+(?:[.,]\d+)?)$/);
  const ambiguous = /^-?\d+,\d+,\d+$/.test(text.trim());
  if (!parts || ambiguous)
    throw new Error("Write the latitude and the longitude, like 47.8, 13.04");
  const [lat, lon] = parts.slice(1).map((part) => Number(part.replace(",", ".")));
  return { lat, lon };
}
