import { parseExactly } from "../api.js";
import { h, text } from "../dom.js";
import { checkbox, chips, field, lines } from "../fields.js";
import { labelOf } from "../words.js";

/**
 * Controls that edit one key of `target` each: a tool's config, or a parameter's declaration.
 * A key changes only when its own control does, so whatever is not touched is saved as it came.
 */
export function controlsFor(target, onchange) {
  const withControl = new Set();

  function set(key, value) {
    if (value == null || value.length === 0) delete target[key];
    else target[key] = value;
    onchange(key);
  }

  function claim(key, attributes) {
    withControl.add(key);
    return { "data-key": key, ...attributes };
  }

  function textControl(key, selector = "input", attributes = {}) {
    const input = h(selector, claim(key, { oninput: () => set(key, input.value), ...attributes }));
    input.value = text(target[key]) ?? "";
    return input;
  }

  function jsonControl(key) {
    const oninput = () => set(key, parsedIfJson(input.value));
    const input = h("textarea.code", claim(key, { oninput, spellcheck: "false" }));
    input.value = JSON.stringify(target[key], null, 2);
    return input;
  }

  return {
    set,
    text: textControl,
    list(key, options) {
      withControl.add(key);
      const list = chips(target[key] ?? [], (values) => set(key, values), options);
      list.querySelector("input").dataset.key = key;
      return list;
    },
    lines: (key, attributes) => lines([target[key] ?? []].flat(), (items) => set(key, items), claim(key, attributes)),
    flag: (key, label) => checkbox(label, target[key] === true, (isOn) => set(key, isOn || undefined), claim(key)),
    choice(key, choices, emptyLabel) {
      const all = [...new Set(["", ...choices, text(target[key]) ?? ""])];
      const options = all.map((value) => h("option", { value, selected: value === target[key] }, value || emptyLabel));
      return h("select", claim(key, { onchange: (event) => set(key, event.target.value) }), options);
    },
    /** Call it last. It gives a field to each key that has none, but for those that are edited `elsewhere`. */
    others: (...elsewhere) =>
      Object.keys(target)
        .filter((key) => !withControl.has(key) && !elsewhere.includes(key))
        .map((key) => field(labelOf(key), typeof target[key] === "string" ? textControl(key) : jsonControl(key))),
  };
}

/** Half-typed JSON goes to the server as text, which then says what is wrong with it. */
function parsedIfJson(typed) {
  try {
    return parseExactly(typed);
  } catch {
    return typed;
  }
}

export const copyOf = (config) => parseExactly(JSON.stringify(config));

export const differ = (one, other) =>
  Object.keys({ ...one, ...other }).some((key) => JSON.stringify(one[key]) !== JSON.stringify(other[key]));
