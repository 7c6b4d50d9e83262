// One row for each parameter. An inferred one joins the config once someone changes it, with only what they changed.

import { fill, h, text } from "../dom.js";
import { checkbox, field } from "../fields.js";
import { badge, button } from "../widgets.js";
import { SOURCES, labelOf } from "../words.js";
import { controlsFor } from "./draft.js";

const TYPES = ["string", "integer", "float", "boolean", "date", "datetime", "list", "map"];
const ALWAYS_IN_SIGHT = ["name", "type", "description", "required", "items"];

export function parameterEditor(config, onchange) {
  const list = h("div.parameters");
  const hint = h(
    "p.muted",
    "Write ",
    h("code", "$name"),
    " in the query or the request wherever the agent should give a value. It appears here.",
  );
  /** By declaration. That of an inferred parameter has only a name, and is not in the config. */
  const rows = new Map();
  /** By name: the parameters as the server last saw them. */
  let found = new Map();

  function draw() {
    const declared = new Set(config.parameters.map((each) => each.name));
    const inferred = [...found.keys()].filter((name) => !declared.has(name));
    const shownAs = (name) => [...rows.keys()].find((each) => each.name === name) ?? { name };
    const wanted = [...config.parameters, ...inferred.map(shownAs)];
    for (const declaration of rows.keys()) if (!wanted.includes(declaration)) drop(declaration);
    // Rows stay in place, so that none loses the focus.
    for (const declaration of wanted) {
      if (!rows.has(declaration)) {
        rows.set(declaration, parameterRow(config, declaration, onchange, () => reset(declaration)));
        list.append(rows.get(declaration).element);
      }
      rows.get(declaration).show(found.get(declaration.name));
    }
    hint.hidden = rows.size > 0;
  }

  function drop(declaration) {
    rows.get(declaration).element.remove();
    rows.delete(declaration);
  }

  function reset(declaration) {
    config.parameters = config.parameters.filter((each) => each !== declaration);
    found.delete(declaration.name);
    draw();
    onchange();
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

  draw();
  return {
    element: [hint, list, adder],
    /** A fault's path has either the place of a parameter, or its name. */
    rowOf: (key) => rows.get(config.parameters.find((each, place) => key === place || key === each.name))?.element,
    showAdder: () => (adder.hidden = !config.endpoint),
    /** Takes the parameters that the server found. */
    update(parameters) {
      found = new Map(parameters.map((each) => [each.name, each]));
      draw();
    },
  };
}

function parameterRow(config, declaration, onchange, onreset) {
  let found;
  const isDeclared = () => config.parameters.includes(declaration);
  const edit = controlsFor(declaration, (key) => {
    if (!isDeclared()) {
      if (key !== "required" && found?.required === false) declaration.required = false;
      config.parameters.push(declaration);
    }
    if (declaration.bind) delete declaration.required; // a bound value is never optional
    show(found);
    onchange();
  });
  const status = h("span.contents");
  const type = edit.choice("type", TYPES, "Automatic");
  const need = checkbox(labelOf("required"), true, (isOn) => edit.set("required", isOn ? undefined : false));
  const reset = button("Reset", onreset, { kind: "quiet" });
  reset.title = "Forget what was declared. If the query uses it, it is inferred again.";

  function show(parameter) {
    found = parameter;
    const isAutomatic = Boolean(found && !declaration.type);
    const hasDefault = declaration.default != null;
    const isRequired = isDeclared() ? declaration.required !== false : found?.required !== false;
    fill(status, isAutomatic && found.source in SOURCES && badge(...SOURCES[found.source]));
    type.options[0].textContent = isAutomatic ? `Automatic: ${found.type}` : "Automatic";
    Object.assign(need.control, { disabled: hasDefault, checked: isRequired && !hasDefault });
    reset.hidden = !isDeclared();
  }

  const textField = (key, hint) => field(labelOf(key), edit.text(key), hint);
  const element = h(
    "fieldset.parameter",
    { "aria-label": `Parameter ${text(declaration.name)}` },
    h(
      "div.row.apart",
      h("div.row", h("span.name", `$${text(declaration.name) ?? ""}`), status),
      h("div.row", need, reset),
    ),
    h("div.type-and-meaning", field(labelOf("type"), type), field("Meaning", edit.text("description"))),
    h(
      "details",
      { open: Object.keys(declaration).some((key) => !ALWAYS_IN_SIGHT.includes(key)) },
      h("summary", "Default and limits"),
      h(
        "div.grid",
        textField("default"),
        field(labelOf("enum"), edit.list("enum")),
        textField("minimum"),
        textField("maximum"),
        textField("pattern", "A regular expression that text must match."),
        field(labelOf("items"), edit.choice("items", TYPES, "Any"), "For a list."),
        textField("bind", "A claim such as sub. The agent cannot see or set it."),
        textField("match", "A class, or Class.property. The agent may then write it loosely."),
        ["embed", "page", "plain_text"].map((key) => edit.flag(key, labelOf(key))),
        edit.others("name", "required"),
      ),
    ),
  );
  return { element, show };
}
