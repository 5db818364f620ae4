// Builds elements. Strings only ever become text nodes, so a name that holds markup stays text.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export const $ = (selector) => document.querySelector(selector);

/** `h("button.small", {onclick, "aria-label": …, style: {"--share": 0.4}}, "text", child)` */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style")
      for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** Replaces the children. The keyboard's focus stays on the one with the same `data-key`. */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...present(children));
  if (focused)
    element.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  return element;
}

export const problem = (error) => h("p.problem", { role: "alert" }, error.message);

export const field = (label, attributes) =>
  h("label.field", h("span", label), h("input", attributes));

/** A form that gives its values to `submit`, once at a time, and shows what that throws. */
export function form(submit, ...children) {
  const trouble = h("div");
  const element = h("form", children, trouble);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    fill(trouble);
    try {
      await submit(Object.fromEntries(new FormData(element)), element);
    } catch (error) {
      fill(trouble, problem(error));
    }
    element.ariaBusy = null;
  });
  return element;
}

let toastTimer;

export function toast(text) {
  clearTimeout(toastTimer);
  fill($("#toast"), h("span", text));
  toastTimer = setTimeout(() => fill($("#toast")), 4000);
}
