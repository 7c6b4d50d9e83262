import { resultChart } from "./charts.js";
import { count, fill, h, text } from "./dom.js";
import { confidence, cypher, facts, notice, spinner, table } from "./widgets.js";

const PROVENANCE = { tool: "Tool", version: "Version", hash: "Definition", origin: "File", graph: "Graph" };

/**
 * Where the answer to a form goes. `submit` is disabled while one is awaited.
 * The form calls `nowAsked` on each change, and an answer to anything else is then marked with the words `outdated`.
 */
export function resultPane(submit, outdated) {
  const content = h("div.stack.answer");
  const mark = notice("warning", outdated);
  const element = h("div.stack.result", { hidden: true }, mark, content);
  let [asked, answered] = [null, null];

  function markIfOutdated() {
    mark.hidden = asked === answered;
    content.classList.toggle("outdated", !mark.hidden);
  }

  return {
    element,
    nowAsked(inputs) {
      asked = JSON.stringify(inputs);
      markIfOutdated();
    },
    /** `work` gives what to show, or nothing. It may call its argument to say what it is waiting for. */
    async show(label, work) {
      if (submit.ariaDisabled === "true") return;
      const waitingFor = (what) => fill(content, what && spinner(what));
      submit.ariaDisabled = "true";
      element.hidden = false;
      answered = asked;
      markIfOutdated();
      waitingFor(label);
      fill(content, await work(waitingFor).catch((error) => notice("error", error.message)));
      element.hidden = !content.hasChildNodes();
      submit.ariaDisabled = "false";
    },
  };
}

export function resultView(result) {
  const { rows, columns, provenance, chart, statements } = result;
  const cells = rows.map((row) => columns.map((column) => cell(row[column])));
  const answer = rows.length ? table("Result", columns, cells) : h("p.muted", result.text);
  const sources = Object.entries(provenance).filter(
    ([key, value]) => value != null && key !== "statements" && !(key === "version" && value === provenance.hash),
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
    rows.length > 0 && result.notes?.map((note) => notice("note", note)), // otherwise the text has them
    result.truncated && notice("warning", `The result was cut at the limit. ${adviceOnCut(result)}`),
    h("div", { class: chart && "charted" }, chart && resultChart(chart, rows), answer),
    statements.length > 0 &&
      h("details", h("summary", "The Cypher that ran"), h("div.stack", statements.map(statement))),
    h("details", h("summary", "What the agent reads"), h("pre.code", { tabindex: 0 }, result.text)),
    h(
      "details",
      h("summary", "Where it came from"),
      facts(sources.map(([key, value]) => [PROVENANCE[key] ?? key, h("code", text(value))])),
    ),
  ];
}

const statement = ({ cypher: tokens, parameters }) =>
  h(
    "div.stack.close",
    cypher(tokens),
    Object.entries(parameters).map(([name, value]) => h("p.code.muted.cut", `$${name} = ${JSON.stringify(value)}`)),
  );

function adviceOnCut({ wrote, rolled_back: wasRolledBack }) {
  if (wrote) return "The whole write was applied, so do not run it again to see the rest.";
  return wasRolledBack ? "A real call would still apply the whole write." : "Narrow the request to see the rest.";
}

function cell(value) {
  if (value == null) return h("span.null", "null");
  if (typeof value === "string") return value;
  if (typeof value === "number" || JSON.isRawJSON?.(value)) return h("span.number", text(value));
  return h("code", JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, ""));
}
