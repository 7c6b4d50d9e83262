import { h, text } from "../dom.js";
import { checkbox, chips } from "../fields.js";

/**
 * Controls that edit one key of `target` each: a tool's config, or a parameter's declaration.
 * A key changes only when its own control does, so whatever the form does not show is saved as it came.
 */
export function controlsFor(target, onchange) {
  function set(key, value) {
    if (value === undefined || value.length === 0) delete target[key];
    else target[key] = value;
    onchange(key);
  }

  return {
    set,
    text(key, selector = "input", attributes = {}) {
      const input = h(selector, { "data-key": key, oninput: () => set(key, input.value), ...attributes });
      input.value = text(target[key]) ?? "";
      return input;
    },
    list(key, options) {
      const list = chips([target[key] ?? []].flat(), (values) => set(key, values), options);
      list.querySelector("input").dataset.key = key;
      return list;
    },
    flag: (key, label) =>
      checkbox(label, Boolean(target[key]), (isOn) => set(key, isOn || undefined), { "data-key": key }),
    choice(key, choices, emptyLabel) {
      const all = [...new Set(["", ...choices, text(target[key]) ?? ""])];
      const options = all.map((value) => h("option", { value, selected: value === target[key] }, value || emptyLabel));
      return h("select", { "data-key": key, onchange: (event) => set(key, event.target.value) }, options);
    },
  };
}

/** The keys in which two configs differ. */
export const changedKeys = (one, other) =>
  Object.keys({ ...one, ...other }).filter((key) => JSON.stringify(one[key]) !== JSON.stringify(other[key]));
