import { api } from "./api.js";
import { debounced, fill, h, icon, newId, text } from "./dom.js";

/** The attributes of a field that takes code. */
export const CODE = { spellcheck: "false", autocapitalize: "off", autocomplete: "off" };

/** A labelled control. `control` is an input, or holds one. */
export function field(label, control, hint) {
  const input = control.querySelector("input") ?? control;
  const help = hint && h("p.hint", { id: newId() }, hint);
  input.id ||= newId();
  if (help) input.setAttribute("aria-describedby", help.id);
  return h("div.field", h("label", { for: input.id }, label), control, help);
}

export function checkbox(label, checked, onchange, attributes = {}) {
  const input = h("input", { type: "checkbox", checked, onchange: () => onchange(input.checked), ...attributes });
  return h("label.choice", input, h("span", label));
}

/** Offers the catalog's names under these keys while someone types. Returns the list, to be put in the page. */
export function suggestions(input, keys) {
  const list = h("datalist", { id: newId() });
  const update = debounced(120, async (isLatest) => {
    const names = await api("suggest", { keys, text: input.value }).catch(() => []);
    if (isLatest())
      fill(
        list,
        names.map((value) => h("option", { value })),
      );
  });
  input.setAttribute("list", list.id);
  input.autocomplete = "off";
  input.addEventListener("focus", update);
  input.addEventListener("input", update);
  return list;
}

/** A list of expressions, one on each line, so that each can be changed in place. */
export function lines(initial, onchange, attributes) {
  const items = () => input.value.split("\n").map((line) => line.trim());
  const oninput = () => onchange(items().filter(Boolean));
  const input = h("textarea.code.lines", { oninput, rows: 1, ...CODE, ...attributes });
  input.value = initial.map((item) => text(item).replace(/\s*\n\s*/g, " ")).join("\n");
  return input;
}

/** A list of values. Enter, or leaving the field, adds what was typed, so no comma needs a meaning. */
export function chips(initial, onchange, { suggest, placeholder = "Type, then press Enter" } = {}) {
  let values = [...initial];
  const shown = h("span.contents");
  const input = h("input", { placeholder, onchange: add, onkeydown });

  function draw() {
    const chip = (value, place) => {
      const onclick = () => {
        set(values.toSpliced(place, 1));
        input.focus();
      };
      const remove = h("button", { type: "button", "aria-label": `Remove ${text(value)}`, onclick }, icon("close"));
      return h("span.chip", text(value), remove);
    };
    fill(shown, values.map(chip));
  }

  function set(changed) {
    values = changed;
    draw();
    onchange(values);
  }

  function add() {
    const typed = input.value.trim();
    input.value = "";
    if (typed) set([...values, typed]);
  }

  function onkeydown(event) {
    if (event.key === "Enter" && input.value && !event.isComposing) {
      event.preventDefault();
      add();
    }
  }

  draw();
  return h("div.chips", shown, input, suggest && suggestions(input, suggest));
}
