import { api } from "../api.js";
import { count, h, href } from "../dom.js";
import { openEditor } from "../editor/opening.js";
import { inferButton } from "../inferring.js";
import { clusterLink } from "../picture.js";
import {
  awaiting,
  badge,
  button,
  card,
  confidence,
  empty,
  heading,
  leftOut,
  notice,
  prose,
  toolLink,
} from "../widgets.js";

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
  const output = h("div.stack");
  const analyse = (every) =>
    awaiting(output, "Analysing", async () => report(await api("analyze", { every }), !every && (() => analyse(true))));
  return [heading("Insights", lead), analyse(false)];
}

/** `showAll` fetches what was left out, and is false once that has been done. */
function report({ counts, gaps, clusters, hubs, surprises }, showAll) {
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
        gaps.length ? gaps.map((group) => gapGroup(group, showAll)) : notice("good", "No gaps found."),
      ),
      section(
        "Surprises",
        counts.surprises,
        "Connections that deserve a second look.",
        list(surprises, counts.surprises, surprise, showAll) ?? none,
      ),
    ),
    h(
      "div.stack",
      section(
        "Clusters",
        counts.clusters,
        "Tools that belong together, and could be a toolset.",
        list(clusters, counts.clusters, cluster, showAll) ?? none,
      ),
      section(
        "Hubs",
        counts.hubs,
        "The best connected tools. Change them with care.",
        list(hubs, counts.hubs, hub, showAll) ?? none,
      ),
    ),
  );
}

function list(entries, total, draw, showAll) {
  if (!entries.length) return null;
  const items = entries.map((entry) => h("li", draw(entry)));
  const rest = items.splice(SHOWN_AT_FIRST);
  return [
    h("ul.entries", items),
    rest.length > 0 &&
      h(
        "details",
        { open: !showAll },
        h("summary", "Show more"),
        h("ul.entries", rest),
        leftOut(total, entries.length, showAll),
      ),
  ];
}

const gapGroup = ({ kind, count: total, listed }, showAll) =>
  h(
    "section.stack.close",
    h("h3", GAPS[kind] ?? kind, " ", badge(total.toLocaleString("en"), "warning")),
    kind === "isolated_tool" && h("div.row", inferButton()),
    list(listed, total, gap, showAll),
  );

const gap = ({ subject, message, is_tool: isTool, draft }) => [
  h(
    "div.row.apart",
    isTool ? toolLink(subject) : h("span.name", subject),
    draft && button("Write a tool for it", () => openEditor(draft), { kind: "quiet", symbol: "plus" }),
  ),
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
