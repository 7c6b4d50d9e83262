import { count, h, text } from "./dom.js";
import { confidence, facts, notice, table } from "./widgets.js";

const PROVENANCE = { tool: "Tool", version: "Version", hash: "Definition", origin: "File", graph: "Graph" };

export function resultView(result) {
  const { rows, columns, provenance } = result;
  const cells = rows.map((row) => columns.map((column) => cell(row[column])));
  const sources = Object.entries(provenance).filter(
    ([key, value]) => value != null && !(key === "version" && value === provenance.hash),
  );
  return [
    h(
      "div.row",
      { role: "status" },
      h("strong", count(rows.length, "row")),
      h("span.muted", `in ${result.milliseconds || "under 1"} ms`),
      confidence(result.confidence),
    ),
    result.rolled_back && notice("good", "This was a trial. Its changes were rolled back."),
    result.notes?.map((note) => notice("note", note)),
    result.truncated && notice("warning", "The result was cut at the limit. Narrow the request to see the rest."),
    rows.length ? table("Result", columns, cells) : h("p.muted", result.text),
    h("details", h("summary", "What the agent reads"), h("pre.code", { tabindex: 0 }, result.text)),
    h(
      "details",
      h("summary", "Where it came from"),
      facts(sources.map(([key, value]) => [PROVENANCE[key] ?? key, h("code", text(value))])),
    ),
  ];
}

function cell(value) {
  if (value == null) return h("span.null", "null");
  if (typeof value === "string") return value;
  if (typeof value === "number" || JSON.isRawJSON?.(value)) return h("span.number", text(value));
  return h("code", JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, ""));
}
