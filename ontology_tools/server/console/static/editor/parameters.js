// One row for each parameter. An inferred one joins the config, and so is declared, once someone changes it.

import { fill, h, text } from "../dom.js";
import { checkbox, field } from "../fields.js";
import { badge, button } from "../widgets.js";
import { SOURCES } from "../words.js";
import { controlsFor } from "./draft.js";

const TYPES = ["string", "integer", "float", "boolean", "date", "datetime", "list", "map"];
const LIMITS = ["default", "enum", "minimum", "maximum", "pattern", "bind", "embed"];

export function parameterEditor(config, onchange) {
  const list = h("div.parameters");
  const rows = new Map();
  const hint = h(
    "p.muted",
    "Write ",
    h("code", "$name"),
    " in the query wherever the agent should give a value. It appears here.",
  );
  let inferred = new Map();

  function draw() {
    const declared = new Set(config.parameters.map((each) => each.name));
    const wanted = [...config.parameters, ...[...inferred.values()].filter((each) => !declared.has(each.name))];
    for (const [declaration, element] of rows) {
      if (wanted.includes(declaration)) continue;
      element.remove();
      rows.delete(declaration);
    }
    // Rows stay in place, so that none loses the focus.
    for (const each of wanted) if (!rows.has(each)) list.append(rows.set(each, row(each)).get(each));
    hint.hidden = rows.size > 0;
  }

  function row(declaration) {
    const status = h("span.contents", declaration.source && badge(...SOURCES[declaration.source]));
    const reset = button(
      "Reset",
      () => {
        config.parameters = config.parameters.filter((each) => each !== declaration);
        inferred.clear();
        draw();
        onchange();
      },
      { kind: "quiet" },
    );
    reset.title = "Forget what was declared. If the query uses it, it is inferred again.";
    reset.hidden = Boolean(declaration.source);
    const edit = controlsFor(declaration, (key) => {
      if (!config.parameters.includes(declaration)) config.parameters.push(declaration);
      delete declaration.source;
      fill(status);
      reset.hidden = false;
      if (key === "default") showNeed();
      onchange();
    });
    const need = checkbox("Required", true, (isOn) => edit.set("required", isOn ? undefined : false));
    const showNeed = () => {
      const hasDefault = declaration.default != null;
      Object.assign(need.control, { disabled: hasDefault, checked: !hasDefault && declaration.required !== false });
    };
    showNeed();
    return h(
      "fieldset.parameter",
      { "aria-label": `Parameter ${text(declaration.name)}` },
      h(
        "div.row.apart",
        h("div.row", h("span.name", `$${text(declaration.name) ?? ""}`), status),
        h("div.row", need, reset),
      ),
      h(
        "div.type-and-meaning",
        field("Type", edit.choice("type", TYPES, "Automatic")),
        field("Meaning", edit.text("description")),
      ),
      h(
        "details",
        { open: LIMITS.some((key) => declaration[key] != null) },
        h("summary", "Default and limits"),
        h(
          "div.grid",
          field("Default", edit.text("default")),
          field("Allowed values", edit.list("enum")),
          field("Minimum", edit.text("minimum")),
          field("Maximum", edit.text("maximum")),
          field("Pattern", edit.text("pattern"), "A regular expression that text must match."),
          field("Type of items", edit.choice("items", TYPES, "Any"), "For a list."),
          field("Filled from the caller’s", edit.text("bind"), "A claim such as sub. The agent cannot see or set it."),
          edit.flag("embed", "Turn the agent’s text into a vector"),
        ),
      ),
    );
  }

  // A handler has no query to find its parameters in.
  const name = h("input", { "aria-label": "Name of the new parameter", placeholder: "Name" });
  const adder = h(
    "div.row",
    name,
    button("Add a parameter", () => {
      if (!name.value.trim()) return name.focus();
      config.parameters.push({ name: name.value.trim(), type: "string" });
      name.value = "";
      draw();
      onchange();
    }),
  );
  const showAdder = () => (adder.hidden = !config.endpoint);

  showAdder();
  draw();
  return {
    element: [hint, list, adder],
    rowOf: (place) => rows.get(config.parameters[place]),
    showAdder,
    /** Takes the parameters that the server found. */
    update(found) {
      const fresh = found
        .filter(({ source }) => source !== "declared")
        .map(({ name, type, items, required, source }) => ({
          name,
          type,
          items,
          required: required && undefined,
          source,
        }));
      inferred = new Map(fresh.map((each) => [JSON.stringify(each), inferred.get(JSON.stringify(each)) ?? each]));
      draw();
    },
  };
}
