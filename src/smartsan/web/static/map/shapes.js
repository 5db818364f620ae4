// The shapes that both maps draw, in pixels.

function finish(context, fill, stroke, width) {
  if (stroke) {
    context.strokeStyle = stroke;
    context.lineWidth = width;
    context.stroke();
  }
  if (fill) {
    context.fillStyle = fill;
    context.fill();
  }
}

export function disc(context, { left, top }, radius, fill, stroke, width = 3) {
  context.beginPath();
  context.arc(left, top, radius, 0, 2 * Math.PI);
  finish(context, fill, stroke, width);
}

export function square(context, { left, top }, half, fill, stroke, width = 3) {
  context.beginPath();
  context.roundRect(left - half, top - half, 2 * half, 2 * half, half / 2.2);
  finish(context, fill, stroke, width);
}

export function line(context, from, to, stroke, width = 1) {
  context.beginPath();
  context.moveTo(from.left, from.top);
  context.lineTo(to.left, to.top);
  finish(context, null, stroke, width);
}

export function pin({ context, colours }, at, text) {
  disc(context, at, 10, colours.accent, colours.surface, 4);
  context.font = `700 11px ${colours.font}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.fillStyle = colours.surface;
  context.fillText(text, at.left, at.top + 0.5);
}

/** Writes names beside marks. One that would cover an earlier name or a kept mark is left out. */
export function labeller({ context, colours, camera }) {
  const taken = [];
  const isFree = (left, top, right) =>
    left > 0 &&
    right < camera.width &&
    !taken.some((box) => left < box[2] && right > box[0] && Math.abs(top - box[1]) < box[3]);
  return {
    keep: ({ left, top }, half) => taken.push([left - half, top, left + half, half + 6]),
    write(at, name, { colour = colours.muted, weight = 500, gap = 9 } = {}) {
      const text = name.length > 28 ? `${name.slice(0, 27)}…` : name;
      context.font = `${weight} 11px ${colours.font}`;
      const { width } = context.measureText(text);
      const left = [at.left + gap, at.left - gap - width].find((side) =>
        isFree(side, at.top, side + width),
      );
      if (left === undefined) return;
      taken.push([left - 6, at.top, left + width + 6, 15]);
      Object.assign(context, {
        textAlign: "left",
        textBaseline: "middle",
        lineJoin: "round",
        lineWidth: 3.5,
      });
      context.strokeStyle = colours.ground;
      context.strokeText(text, left, at.top);
      context.fillStyle = colour;
      context.fillText(text, left, at.top);
    },
  };
}
