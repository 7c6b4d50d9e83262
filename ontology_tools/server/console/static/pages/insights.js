import { api } from "../api.js";
import { count, h, href } from "../dom.js";
import { clusterLink } from "../picture.js";
import { awaiting, badge, card, confidence, empty, heading, leftOut, notice, prose, toolLink } from "../widgets.js";

const COMMAND = "ontology-tools analyze";
const SHOWN_AT_FIRST = 5;
const GAPS = {
  unproduced_data: "Data that no tool produces",
  unreached_class: "Data that no tool reads",
  unreached_relationship: "Relationships that no tool follows",
  dependency_cycle: "Tools that wait for each other",
  deprecated_dependency: "Tools that depend on deprecated ones",
  forbidden_dependency: "Tools that depend on ones their roles cannot call",
  duplicate_tools: "Tools that are nearly the same",
  isolated_tool: "Tools that are connected to nothing",
  duplicate_nodes: "Names that are nearly the same",
};

export function insightsPage() {
  const lead = "What is missing, what belongs together and what looks out of place.";
  return [heading("Insights", lead), awaiting(h("div.stack"), "Analysing", async () => report(await api("analyze")))];
}

function report({ counts, gaps, clusters, hubs, surprises }) {
  if (!counts.clusters && !counts.gaps) return empty("search", "Nothing to analyse yet", "Add some tools first.");
  const section = (title, total, explanation, ...content) =>
    card([title, " ", badge(total.toLocaleString("en"))], h("p.muted", explanation), content);
  const none = h("p", "None.");
  return h(
    "div.columns",
    h(
      "div.stack",
      section(
        "Gaps",
        counts.gaps,
        "Where an agent could get stuck or confused.",
        gaps.length ? gaps.map(gapGroup) : notice("good", "No gaps found."),
      ),
      section(
        "Surprises",
        counts.surprises,
        "Connections that deserve a second look.",
        list(surprises, counts.surprises, surprise) ?? none,
      ),
    ),
    h(
      "div.stack",
      section(
        "Clusters",
        counts.clusters,
        "Tools that belong together, and could be a toolset.",
        list(clusters, counts.clusters, cluster) ?? none,
      ),
      section(
        "Hubs",
        counts.hubs,
        "The best connected tools. Change them with care.",
        list(hubs, counts.hubs, hub) ?? none,
      ),
    ),
  );
}

function list(entries, total, draw) {
  if (!entries.length) return null;
  const items = entries.map((entry) => h("li", draw(entry)));
  const rest = items.splice(SHOWN_AT_FIRST);
  return [
    h("ul.entries", items),
    rest.length > 0 &&
      h("details", h("summary", "Show more"), h("ul.entries", rest), leftOut(total, entries.length, COMMAND)),
  ];
}

const gapGroup = ({ kind, count: total, listed }) =>
  h(
    "section.stack.close",
    h("h3", GAPS[kind] ?? kind, " ", badge(total.toLocaleString("en"), "warning")),
    list(listed, total, gap),
  );

const gap = ({ subject, message, is_tool: isTool }) => [
  isTool ? toolLink(subject) : h("span.name", subject),
  h("p.muted", prose(message)),
];

const surprise = ({ source, target, type, confidence: level, reasons }) => [
  h(
    "div.row",
    h("a.name", { href: href("map", { data: source }) }, source),
    h("code.muted", type),
    h("span.name", target),
    level !== "EXTRACTED" && confidence(level),
  ),
  h("p.muted", `Because ${reasons.join("; ")}.`),
];

const cluster = ({ name, size, tools, colour }) => [
  h("div.row.apart", clusterLink({ name, colour }), h("span.muted", count(size, "tool"))),
  h("p.hint", tools.join(", "), size > tools.length && ", …"),
];

const hub = ({ name, degree }) => h("div.row.apart", toolLink(name), h("span.muted", count(degree, "connection")));
