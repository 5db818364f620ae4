// Dragging, pinching, the wheel and the keyboard, turned into moves of a map's camera.

const TAP_PIXELS = 6;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };

export function listenForGestures(canvas, camera, { moved, tapped, hovered }) {
  const fingers = new Map();
  let travelled = 0;

  const middle = () => {
    const [a, b = a] = fingers.values();
    const apart = Math.hypot(a.left - b.left, a.top - b.top);
    return { left: (a.left + b.left) / 2, top: (a.top + b.top) / 2, apart };
  };
  const place = (event) =>
    fingers.set(event.pointerId, { left: event.offsetX, top: event.offsetY });

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    travelled = fingers.size ? Infinity : 0;
    place(event);
  };
  canvas.onpointermove = (event) => {
    if (!fingers.has(event.pointerId)) return hovered(event.offsetX, event.offsetY);
    const before = middle();
    place(event);
    const now = middle();
    travelled += Math.hypot(now.left - before.left, now.top - before.top);
    if (travelled < TAP_PIXELS) return;
    camera.pan(before.left - now.left, before.top - now.top);
    if (before.apart) camera.zoomBy(now.apart / before.apart, now.left, now.top);
    moved();
  };
  canvas.onpointerup = (event) => {
    if (fingers.delete(event.pointerId) && travelled < TAP_PIXELS)
      tapped(event.offsetX, event.offsetY);
  };
  canvas.onpointercancel = (event) => fingers.delete(event.pointerId);
  canvas.onpointerleave = () => hovered(-Infinity, -Infinity);

  const onWheel = (event) => {
    event.preventDefault();
    camera.zoomBy(2 ** (-event.deltaY / (event.deltaMode ? 8 : 300)), event.offsetX, event.offsetY);
    moved();
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });

  canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const centre = [camera.width / 2, camera.height / 2];
    if (event.key in ARROWS)
      camera.pan(...ARROWS[event.key].map((way) => way * (event.shiftKey ? 120 : 16)));
    else if (event.key in ZOOMS) camera.zoomBy(ZOOMS[event.key]);
    else if (event.key === "Enter") tapped(...centre);
    else return;
    event.preventDefault();
    moved();
    hovered(...centre);
  };
}
