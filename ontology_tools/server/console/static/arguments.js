// A form made from a tool's input schema. Values go as they were typed: the server alone checks and converts them.

import { h, text } from "./dom.js";
import { checkbox, chips, field } from "./fields.js";

const TYPES = { string: "text", integer: "whole number", boolean: "yes or no", array: "list", object: "JSON object" };
const FORMATS = { date: "date", "date-time": "date and time, like 2025-09-04T14:30:00Z" };

/** The fields keep `values` up to date, and then call `onchange`. What is left empty is left out. */
export function argumentFields({ properties, required }, values, onchange) {
  for (const name of Object.keys(values)) if (!Object.hasOwn(properties, name)) delete values[name];
  return Object.entries(properties).map(([name, schema]) => {
    const set = (value) => {
      if (value === undefined || value?.length === 0) delete values[name];
      else values[name] = value;
      onchange();
    };
    const label = [h("code", name), !required.includes(name) && h("span.muted", " optional")];
    const hint = [schema.description, kindOf(schema)].filter(Boolean).join(" · ");
    if (!schema.items?.enum) return field(label, control(schema, values[name], set), hint);
    return h("fieldset.field", h("legend", label), severalOf(schema.items.enum, values[name], set), h("p.hint", hint));
  });
}

export function kindOf({ type, format, minimum, maximum, pattern, default: fallback }) {
  return [
    FORMATS[format] ?? TYPES[type] ?? type ?? "number or text",
    minimum != null && `from ${text(minimum)}`,
    maximum != null && `up to ${text(maximum)}`,
    pattern && `matching ${pattern}`,
    fallback != null && `${text(fallback)} if left empty`,
  ]
    .filter(Boolean)
    .join(", ");
}

// A control that cannot show the value that it is given drops it, so that nothing unseen is ever sent.
function control(schema, value, set) {
  if (schema.enum || schema.type === "boolean") {
    const choices = [undefined, ...(schema.enum ?? [true, false])];
    const options = choices.map((each) => h("option", { selected: text(each) === text(value) }, text(each)));
    const select = h("select", { onchange: () => set(choices[select.selectedIndex]) }, options);
    set(choices[select.selectedIndex]);
    return select;
  }
  if (schema.type === "array" && !["object", "array"].includes(schema.items.type)) {
    const items = Array.isArray(value) ? value : [];
    set(items);
    return chips(items, set);
  }
  const oninput = () => set(input.value);
  const input = ["array", "object"].includes(schema.type)
    ? h("textarea.code", { oninput, rows: 3, placeholder: schema.items ? '[{"key": 1}]' : '{"key": 1}' })
    : h("input", { oninput, type: schema.format === "date" ? "date" : "text", placeholder: text(schema.default) });
  input.value = text(value) ?? "";
  oninput();
  return input;
}

function severalOf(choices, value, set) {
  const chosen = new Set(choices.filter((each) => [value].flat().includes(each)));
  set([...chosen]);
  const toggle = (each) => (checked) => {
    chosen[checked ? "add" : "delete"](each);
    set([...chosen]);
  };
  return h(
    "div.row",
    choices.map((each) => checkbox(text(each), chosen.has(each), toggle(each))),
  );
}
