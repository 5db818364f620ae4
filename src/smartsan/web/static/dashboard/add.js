// The form that adds an object where the map was clicked.

import { path, request } from "../common/api.js";
import { field, form, h } from "../common/dom.js";
import { parsePosition, positionText, splitList } from "../common/text.js";

function freeId(name, objects) {
  const stem =
    name
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-")
      .slice(0, 60) ?? "object";
  let id = stem;
  for (let number = 2; objects.has(id); number++) id = `${stem}-${number}`;
  return id;
}

export function addPage(position, app) {
  const add = async (given) => {
    const body = {
      name: given.name,
      category: given.category.trim() || null,
      tags: splitList(given.tags),
      ...parsePosition(given.position),
    };
    await app.refresh();
    const id = given.id.trim() || freeId(given.name, app.city.objects);
    if (app.city.objects.has(id))
      throw new Error(`There is already an object with the id “${id}”.`);
    const { token } = await request("PUT", path`objects/${id}`, body);
    await app.refresh();
    app.panel.open(app.city.objects.get(id), token);
  };
  const categories = new Set(
    [...app.city.objects.values()].map((mark) => mark.category).filter(Boolean),
  );
  return {
    title: "New object",
    subtitle: "It gets its agents and its own token.",
    content: h(
      "section",
      form(
        add,
        field("Name", { name: "name", required: true, autofocus: true, autocomplete: "off" }),
        field("Category", {
          name: "category",
          list: "categories",
          placeholder: "cafe",
          autocomplete: "off",
        }),
        h(
          "datalist",
          { id: "categories" },
          [...categories]
            .sort()
            .slice(0, 300)
            .map((value) => h("option", { value })),
        ),
        field("Tags", { name: "tags", placeholder: "coffee, terrace", autocomplete: "off" }),
        field("Latitude, longitude", {
          name: "position",
          required: true,
          value: positionText(position),
        }),
        field("Id", { name: "id", placeholder: "made from the name", autocomplete: "off" }),
        h("button.primary", "Add object"),
      ),
    ),
  };
}
