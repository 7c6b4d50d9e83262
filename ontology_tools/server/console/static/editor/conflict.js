import { api } from "../api.js";
import { h, text } from "../dom.js";
import { button, notice, table } from "../widgets.js";
import { changedKeys } from "./draft.js";

/** Shows what someone else saved since `opened`. `resume(opened, config)` goes on from the version that is chosen. */
export async function conflictView(problem, opened, mine, resume) {
  const theirs = await api("open_tool", { name: opened.start.name }).catch((error) => {
    if (error.status !== 404) throw error;
  });
  const said = notice("error", `${problem} Your changes are not saved yet.`);
  if (theirs?.start.name !== opened.start.name) {
    return [
      said,
      h(
        "div.row",
        button("Keep mine as a new tool", () => resume({ config: {} }, mine)),
      ),
    ];
  }
  const myKeys = changedKeys(opened.config, mine);
  const merged = { ...theirs.config, ...Object.fromEntries(myKeys.map((key) => [key, mine[key]])) };
  const shown = (value) => text(value) ?? h("span.null", "nothing");
  const rows = changedKeys(opened.config, theirs.config).map((key) => [
    h("code", key),
    shown(theirs.config[key]),
    myKeys.includes(key) ? shown(mine[key]) : h("span.null", "unchanged"),
  ]);
  return [
    said,
    table("What they changed", ["What", "Theirs", "Yours"], rows),
    h("p.hint", "Where you both changed the same thing, combining keeps yours. Look it over, then save again."),
    h(
      "div.row",
      button("Combine the two", () => resume(theirs, merged)),
      button("Drop my changes", () => resume(theirs, theirs.config)),
    ),
  ];
}
