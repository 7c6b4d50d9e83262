// A form made from a tool's input schema. Values go as they were typed: the server alone checks and converts them.

import { h, text } from "./dom.js";
import { CODE, checkbox, chips, field, lines } from "./fields.js";
import { prose } from "./widgets.js";
import { REQUEST_LISTS } from "./words.js";

const TYPES = { string: "text", integer: "whole number", boolean: "yes or no", array: "list", object: "JSON object" };
const FORMATS = { date: "date", "date-time": "date and time, like 2025-09-04T14:30:00Z" };

/** The form of a tool, from what the server says of its inputs. */
export function inputFields({ input_schema: schema, builtin, classes }, values, onchange) {
  const isBare = builtin === "ask"; // with its long hints, the form would not fit on a screen
  const suited = ([name, each]) => [name, { ...each, isBare, ...(builtin && forBuiltin(name, classes)) }];
  const properties = Object.fromEntries(Object.entries(schema.properties).map(suited));
  const fields = argumentFields({ ...schema, properties }, values, onchange);
  const hint = h("p.hint", prose("One item a line. Only `from` is required."));
  return isBare ? [h("div.request", hint, fields)] : fields;
}

/** What a built-in's schema does not say, since it is kept short for models. */
function forBuiltin(name, classes) {
  if (name in REQUEST_LISTS) return { format: "lines", example: REQUEST_LISTS[name] };
  if (name === "query") return { format: "cypher" };
  return ["from", "class"].includes(name) && classes.length > 0 && { enum: classes };
}

/** The fields keep `values` up to date, and then call `onchange`. What is left empty is left out. */
export function argumentFields({ properties, required }, values, onchange) {
  for (const name of Object.keys(values)) if (!Object.hasOwn(properties, name)) delete values[name];
  return Object.entries(properties).map(([name, schema]) => {
    const set = (value) => {
      if (value === undefined || value?.length === 0) delete values[name];
      else values[name] = value;
      onchange();
    };
    if (schema.isBare) return field(h("code", name), control(schema, values[name], set));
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
    return schema.format === "lines" ? lines(items, set, { placeholder: schema.example }) : chips(items, set);
  }
  const oninput = () => set(input.value);
  const input = textControl(schema, oninput);
  input.value = text(value) ?? "";
  oninput();
  return input;
}

function textControl({ type, format, items, default: fallback }, oninput) {
  if (format === "cypher") return h("textarea.code.query", { oninput, ...CODE });
  if (["array", "object"].includes(type))
    return h("textarea.code", { oninput, rows: 3, placeholder: items ? '[{"key": 1}]' : '{"key": 1}' });
  return h("input", { oninput, type: format === "date" ? "date" : "text", placeholder: text(fallback) });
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
