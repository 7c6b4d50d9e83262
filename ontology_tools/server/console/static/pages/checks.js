import { api } from "../api.js";
import { count, h, href } from "../dom.js";
import { awaiting, badge, button, card, empty, heading, leftOut, linkButton, notice, prose } from "../widgets.js";

const SEVERITIES = { error: "Error", warning: "Warning", note: "Note" };

export function checksPage() {
  const output = h("div.stack");
  const check = (whole, every = false) =>
    awaiting(output, "Checking", async () => report(await api("check", { whole, every }), () => check(whole, true)));
  const lead = "Every tool against the engine, the data and its own tests, and the ontology against the data.";
  return [
    heading(
      "Checks",
      lead,
      button("Check all now", () => check(true)),
    ),
    check(false),
  ];
}

function report({ findings, counts, whole, tools }, showAll) {
  const partial = `With ${count(tools, "tool")}, a full check takes a while. So far, only their definitions were read.`;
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
          leftOut(total, findings.length, showAll),
        )
      : empty(
          "check",
          "No problems found",
          whole && (tools ? `${count(tools, "tool")} checked.` : "There are no tools to check yet."),
        ),
  ];
}

function row({ tool, page, severity, message, editable }) {
  const name = tool || "(unnamed)";
  const mend = editable && severity !== "note" && linkButton("Mend it", href("edit", { name }));
  const subject = page ? h("a.name", { href: href(page, { name }) }, name) : h("span.name", name);
  return h("li", h("div", badge(SEVERITIES[severity], severity)), subject, h("p", prose(message)), mend);
}
