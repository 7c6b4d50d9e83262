// When someone else has saved first. The server merges the two edits, and this puts them into words.

import { api } from "../api.js";
import { modal } from "../dialogs.js";
import { h, newId, text } from "../dom.js";
import { checkbox } from "../fields.js";
import { button, notice } from "../widgets.js";
import { labelOf, testInWords } from "../words.js";

const NOT_SAVED = "Your changes are not saved yet.";
const LONGEST_IN_A_LINE = 60;

/** Resolves with the `opened` tool and the `config` to go on from, or with nothing if the edit is to stay as it is. */
export async function settleConflict(opened, config) {
  const combine = (choices) => api("combine", { start: opened.start, base: opened.config, config, choices });
  let merged = await combine({});
  while (merged.saved && !merged.saved.origin) {
    const { saved } = merged;
    const answer = await askHowToCombine(merged, opened.start.name);
    if (!answer) return undefined;
    if (answer.drop) return { opened: saved, config: saved.config, said: "This is now their version." };
    merged = await combine(answer.choices);
    const isAsShown = merged.saved?.start.revision === saved.start.revision;
    if (isAsShown) return { opened: saved, config: merged.config, said: "Combined. Look it over, then save." };
  }
  if (!(await askToKeepAsNew(merged.saved, opened.start.name))) return undefined;
  return { opened: { config: { parameters: [] } }, config, said: "This is now a new tool. Look it over, then save." };
}

function askToKeepAsNew(saved, name) {
  const title = saved ? `${name} now comes from a file` : `Someone else has deleted ${name}`;
  return modal(title, (close) => [
    h("p.muted", saved && ["It was loaded from ", h("code", saved.origin), ". "], NOT_SAVED),
    h(
      "div.row.end",
      button("Back to my edit", () => close()),
      button("Keep mine as a new tool", () => close(true)),
    ),
  ]);
}

function askHowToCombine({ saved, theirs, mine, conflicts }, name) {
  const choices = {};
  const isRenamed = saved.start.name !== name;
  const content = (close) => {
    const onsubmit = (event) => {
      event.preventDefault();
      close({ choices });
    };
    return h(
      "form.stack",
      { onsubmit },
      h("p.muted", isRenamed && ["It is now called ", h("span.name", saved.start.name), ". "], NOT_SAVED),
      conflicts.length
        ? conflicts.map((conflict) => choiceOf(conflict, choices))
        : notice("good", "The two edits do not clash, so combining keeps all of both."),
      h("div.sides", changeList("They changed", theirs), changeList("You changed", mine)),
      h(
        "div.row.end.answers",
        button("Back to my edit", () => close()),
        button("Drop my changes", () => close({ drop: true }), { kind: "danger" }),
        h("button.button.primary", "Combine the two"),
      ),
    );
  };
  return modal(`Someone else has ${isRenamed ? "renamed" : "changed"} ${name}`, content, "wide");
}

function choiceOf(conflict, choices) {
  const radio = { type: "radio", name: newId(), required: true };
  const option = (side, whose) => {
    const label = [h("strong", whose), inWords(conflict.path, conflict[side])];
    return checkbox(label, false, () => (choices[conflict.id] = side), radio);
  };
  return h(
    "fieldset.conflict",
    h("legend", "You both changed ", h("strong", placeOf(conflict.path)), ". Which one stays?"),
    h("div.sides", option("theirs", "Theirs: "), option("mine", "Yours: ")),
  );
}

function changeList(title, differences) {
  const items = differences.map((each) => h("li", h("strong", `${placeOf(each.path)}: `), whatHappened(each)));
  const content = items.length ? h("ul.changes", items) : h("p.muted", "Nothing that this editor shows.");
  return h("section.stack.close", { "aria-label": title }, h("h3", title), content);
}

function whatHappened({ path, before, after, is_entry: isEntry }) {
  if (after === null) return ["removed ", inWords(path, before)];
  if (before === null && isEntry) return ["added ", inWords(path, after)];
  return ["now ", inWords(path, after)];
}

function placeOf([key, ...inner]) {
  if (key === "tests") return labelOf(key);
  if (key !== "parameters" || !inner.length) return [labelOf(key), ...inner].join(" › ");
  const [name, ...keys] = inner;
  return [`$${name}`, ...keys.map((each) => (each === "description" ? "Meaning" : labelOf(each)))].join(" › ");
}

function inWords(path, value) {
  if (value === null) return h("span.null", "nothing");
  if (path[0] === "roles" && value === "everyone") return "everyone";
  if (path[0] === "roles" && value.length === 0) return "only the owner";
  if (Array.isArray(value)) return value.map((each, place) => [place > 0 && ", ", inWords([...path, place], each)]);
  if (path[0] === "tests") return `“${testInWords(value)}”`;
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (value.constructor === Object) {
    const entry = ([key, each], place) => [place > 0 && "; ", `${labelOf(key)} `, inWords([...path, key], each)];
    return Object.entries(value).map(entry);
  }
  const written = text(value);
  if (path[0] === "cypher_query") return h("pre.code", written);
  return written.length > LONGEST_IN_A_LINE ? h("blockquote", written) : `“${written}”`;
}
