import { api } from "../api.js";
import { lineChart, numberOf, shortNumber } from "../charts.js";
import { count, fill, h, href } from "../dom.js";
import { openEditor } from "../editor/opening.js";
import { replaceAddress } from "../navigation.js";
import {
  actionButton,
  awaiting,
  badge,
  card,
  empty,
  heading,
  notice,
  prose,
  requestView,
  table,
  toast,
  toolLink,
} from "../widgets.js";

const PERIODS = { "1h": "Last hour", "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days", all: "All" };
const SHOWN_AT_FIRST = 5;
const UNUSED_AT_FIRST = 30;
/** The key in a step, the line's name, and its colour. */
const CALLS = [
  ["calls", "Calls", 0],
  ["failed", "Failed", 7],
  ["empty", "Empty", null],
];
const LATENCY = [
  ["p50_ms", "Median", 1],
  ["p95_ms", "95th percentile", 6],
];

const number = (value) => (value === null ? "" : h("span.number", shortNumber(numberOf(value))));
const often = (times) => (times === 1 ? "once" : count(times, "time"));
const when = (time) =>
  new Date(time).toLocaleString("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

export function usagePage(query) {
  const output = h("div.stack");
  const first = Object.hasOwn(PERIODS, query.get("since")) ? query.get("since") : "7d";
  const options = Object.entries(PERIODS).map(([value, label]) =>
    h("option", { value, selected: value === first }, label),
  );
  const period = h("select", { "aria-label": "Period", onchange }, options);

  function onchange() {
    replaceAddress(href("usage", { since: period.value }));
    read();
  }

  function read() {
    const since = period.value === "all" ? null : period.value;
    return awaiting(output, "Reading the record", async () => {
      const usage = await api("usage", { since });
      period.hidden = usage === null;
      return usage ? report(usage, since) : noRecord();
    });
  }

  return [heading("Usage", "What agents call, what goes wrong, and what deserves a tool of its own.", period), read()];
}

function noRecord() {
  const how =
    "Start the server with `--record calls.db`, and calls are kept from then on. " +
    "Add `--log-arguments` to keep what agents search for, too.";
  return empty("file", "This server keeps no record", prose(how));
}

function report(usage, since) {
  const { tools, failures, unused, unanswered, questions, suggestions, dropped } = usage;
  const withoutAPage = new Set(usage.without_a_page);
  const named = (name) => (withoutAPage.has(name) ? h("span.name", name) : toolLink(name));
  const lost = Object.entries(dropped).map(([why, calls]) => `${count(calls, "call")} (${why})`);
  const toolRow = (tool) => [named(tool.name), ...[...CALLS, ...LATENCY].map(([key]) => number(tool[key]))];
  const toolTable = table("Tools", ["Tool", "Calls", "Failed", "Empty", "Median ms", "95th ms"], tools.map(toolRow));
  const main = [
    section("Repeated questions", "Asked more than once, with any values.", questions, question),
    section("Failures", "The most frequent first.", failures, (each) => failure(each, named)),
    tools.length > 0 && card("Tools", toolTable),
  ];
  const beside = [
    section(
      "Suggested examples",
      "Searches that led to a call. Once accepted, one is shown to all who have the tool.",
      suggestions,
      suggestion,
    ),
    section("Searches that led to no call", "A tool may be missing, or hard to find.", unanswered, (each) =>
      search(each, named),
    ),
    unusedCard(unused),
  ];
  return [
    lost.length > 0 && notice("warning", `The record lacks ${lost.join(", ")}.`),
    tools.length ? overTime(tools, since) : notice("note", "No tool was called in this period."),
    h("div.columns", h("div.stack", main), h("div.stack", beside)),
  ];
}

const titled = (title, entries) => [title, " ", badge(entries.length.toLocaleString("en"))];

function section(title, explanation, entries, draw) {
  const items = entries.map((entry) => h("li.stack.close", draw(entry)));
  const rest = items.splice(SHOWN_AT_FIRST);
  return card(
    titled(title, entries),
    h("p.muted", explanation),
    items.length ? h("ul.entries", items) : h("p", "None."),
    rest.length > 0 && h("details", h("summary", "Show more"), h("ul.entries", rest)),
  );
}

function overTime(tools, since) {
  const place = h("div.stack");
  const draw = (tool) =>
    awaiting(place, "Reading the record", async () => timeline(await api("timeline", { since, tool })));
  const options = [h("option", "All tools"), tools.map(({ name }) => h("option", name))];
  const onchange = ({ target }) => draw(tools[target.selectedIndex - 1]?.name ?? null);
  const choice = h("select", { "aria-label": "Tool to chart", onchange }, options);
  return card(null, h("div.row.apart.toolbar", h("h2", "Over time"), choice), draw(null));
}

function timeline(steps) {
  if (!steps.length) return h("p", "No calls.");
  const line = ([key, name, colour]) => ({
    name,
    colour,
    points: steps.map((step, place) => ({
      place: place / (steps.length - 1 || 1),
      label: when(step.time),
      value: numberOf(step[key]),
    })),
  });
  const chart = (title, lines, options) =>
    h("figure.chart", h("figcaption", h("strong", title)), lineChart(title, lines.map(line), options));
  const total = (key) => steps.reduce((sum, step) => sum + step[key], 0);
  const outcomes = ["failed", "empty"].map((key) => `${shortNumber(total(key))} ${key}`);
  const totals = [count(total("calls"), "call"), ...outcomes].join(", ");
  const keys = [...CALLS, ...LATENCY];
  const rows = steps.map((step) => [when(step.time), ...keys.map(([key]) => number(step[key]))]);
  return [
    h("div.charted", chart(totals, CALLS, { isWhole: true }), chart("Latency in ms", LATENCY)),
    steps.length > 1 &&
      h("p.hint", `Each point covers ${spanInWords(new Date(steps[1].time) - new Date(steps[0].time))}.`),
    h("details", h("summary", "As a table"), table("Over time", ["From", ...keys.map(([, name]) => name)], rows)),
  ];
}

function spanInWords(milliseconds) {
  const minutes = milliseconds / 60_000;
  if (minutes < 60) return count(minutes, "minute");
  return minutes < 24 * 60 ? count(minutes / 60, "hour") : count(minutes / (24 * 60), "day");
}

function question({ id, calls, callers, last, request, cypher_query: query, made }) {
  const open = async () => openEditor(await api("tool_for_question", { question: id }));
  const by = callers > 0 ? ` by ${count(callers, "caller")}` : "";
  return [
    h(
      "div.row.apart",
      h("span", h("strong", `${count(calls, "time")}${by}`), h("span.muted", ` · last ${when(last)}`)),
      made ? h("span.muted", "Now the tool ", toolLink(made)) : actionButton("Make a tool", open, { symbol: "plus" }),
    ),
    request ? requestView(request) : h("pre.code", query),
  ];
}

const failure = ({ tool, reason, calls, last }, named) =>
  h(
    "div",
    h("div.row.apart", named(tool), h("span.muted", `${count(calls, "call")} · last ${when(last)}`)),
    h("p", reason),
  );

function suggestion({ id, tool, request, searches }) {
  const decide = (dismiss) => async () => {
    await api("accept", { suggestion: id, dismiss });
    const outcome = h("span.muted", { tabindex: -1 }, dismiss ? "Dismissed." : "Accepted.");
    fill(choices, outcome);
    outcome.focus();
    if (!dismiss) toast(`Search now finds ${tool} by these words.`);
  };
  const choices = h(
    "div.row",
    actionButton("Accept", decide(false)),
    actionButton("Dismiss", decide(true), { kind: "quiet" }),
  );
  return [h("div", h("p", `“${request}”`), h("p.muted", `Led ${often(searches)} to `, toolLink(tool))), choices];
}

function search({ request, searches, found }, named) {
  const words =
    request === null
      ? h("p.muted", prose("Its words were not kept. `--log-arguments` keeps them."))
      : h("p", `“${request}”`);
  const results = found.length
    ? ["found ", found.map((name, place) => [place > 0 && ", ", named(name)])]
    : "found nothing";
  return h("div", words, h("p.muted", `Searched ${often(searches)}, and `, results));
}

function unusedCard(names) {
  const chips = names.map((name) => h("a.chip", { href: href("tool", { name }) }, name));
  const rest = chips.splice(UNUSED_AT_FIRST);
  return card(
    titled("Unused tools", names),
    h("p.muted", "Nobody called them in this period."),
    names.length ? h("div.row.close", chips) : h("p", "None."),
    rest.length > 0 && h("details", h("summary", "Show more"), h("div.row.close", rest)),
  );
}
