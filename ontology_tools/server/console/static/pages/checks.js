import { api } from "../api.js";
import { count, h } from "../dom.js";
import { awaiting, badge, button, card, empty, heading, leftOut, notice, prose, toolLink } from "../widgets.js";

const SEVERITIES = { error: "Error", warning: "Warning", note: "Note" };

export function checksPage() {
  const output = h("div.stack");
  const check = (whole) => awaiting(output, "Checking", async () => report(await api("check", { whole })));
  const lead = "Every tool against the engine, the data and its own tests.";
  return [
    heading(
      "Checks",
      lead,
      button("Check all now", () => check(true)),
    ),
    check(false),
  ];
}

function report({ findings, counts, whole, tools }) {
  const partial = `With ${count(tools, "tool")}, a full check takes a while. So far, only their definitions were read.`;
  const row = ({ tool, severity, message }) =>
    h("li", h("div", badge(SEVERITIES[severity], severity)), toolLink(tool), h("p", prose(message)));
  const total = Object.values(counts).reduce((sum, each) => sum + each, 0);
  const summary = Object.keys(SEVERITIES)
    .filter((each) => counts[each])
    .map((each) => count(counts[each], each));
  return [
    !whole && notice("note", partial),
    findings.length
      ? card(
          summary.join(", "),
          h("ul.findings", findings.map(row)),
          leftOut(total, findings.length, "ontology-tools check"),
        )
      : empty(
          "check",
          "No problems found",
          whole && (tools ? `${count(tools, "tool")} checked.` : "There are no tools to check yet."),
        ),
  ];
}
