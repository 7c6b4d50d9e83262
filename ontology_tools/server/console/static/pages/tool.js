import { api, isCurating, session } from "../api.js";
import { inputFields } from "../arguments.js";
import { confirmed } from "../dialogs.js";
import { h, href, icon, text } from "../dom.js";
import { listAddress } from "../navigation.js";
import { resultPane, resultView } from "../results.js";
import {
  awaiting,
  badge,
  card,
  cypher,
  facts,
  findingList,
  heading,
  linkButton,
  marks,
  notice,
  prose,
  requestView,
  table,
  toolLink,
} from "../widgets.js";
import { EDGES, SETTINGS, SOURCES, labelOf } from "../words.js";

/** By role and tool, so that whoever comes back to a tool finds its form, and a call under way, as they left them. */
const forms = new Map();

export async function toolPage(query) {
  const tool = await api("tool", { name: query.get("name") ?? "" });
  const curates = isCurating();
  const { name } = tool;
  const back = h("a.back", { href: listAddress() }, "← All tools");
  if (tool.fault) {
    const mend = linkButton("Mend it", href("edit", { name }), { kind: "primary", symbol: "pencil" });
    const why = [h("strong", "This tool is faulty, so agents do not get it. "), tool.fault];
    return [back, heading(h("span.name", name), null, mend), notice("error", why)];
  }
  const actions = [
    linkButton("Show on the map", href("map", { tool: name }), { symbol: "map" }),
    curates && linkButton("Make a copy", href("edit", { copy: name })),
    curates && !tool.origin && linkButton("Edit", href("edit", { name }), { kind: "primary", symbol: "pencil" }),
  ];
  const replacement = tool.replacement && [" Use ", toolLink(tool.replacement), " instead."];
  const check = async () => findingList((await api("check", { name })).findings);
  // A built-in's description is its manual, and would push the form out of sight.
  const [lead, ...manual] = tool.builtin ? tool.description.split("\n") : [tool.description];
  return [
    back,
    heading(h("span.name", name), [prose(lead) || "No description.", marks(tool.marks)], actions),
    tool.marks.includes("deprecated") &&
      notice("warning", ["It is deprecated: agents are not offered it.", replacement]),
    h(
      "div.columns",
      h("div.stack", tryCard(tool), queryCard(tool), parametersCard(tool)),
      h(
        "div.stack",
        manual.length > 0 && manualCard(manual),
        curates && card("Checks", awaiting(h("div.stack.close"), "Checking", check)),
        connectionsCard(tool),
        aboutCard(tool, curates),
      ),
    ),
  ];
}

const manualCard = (paragraphs) =>
  card(
    "How to use it",
    paragraphs.map((paragraph) => h("p.manual", prose(paragraph))),
  );

function tryCard(tool) {
  if (tool.obstacle) return card("Try it", notice("note", `It cannot run here: ${tool.obstacle}.`));
  const { values, run, pane } = formOf(tool.name);
  const noteChange = () => pane.nowAsked([tool.digest, values]);
  const onsubmit = (event) => {
    event.preventDefault();
    pane.show("Running", (waitingFor) => call(tool.name, values, pane.element, waitingFor));
  };
  const fields = inputFields(tool, values, noteChange);
  const actions = h("div.row", run, !fields.length && h("span.muted", "It takes no input."));
  const form = h("form.stack", { onsubmit }, fields.length > 0 && h("div.grid", fields), actions);
  noteChange();
  return card("Try it", form, pane.element);
}

function formOf(name) {
  const key = JSON.stringify([session.viewAs, name]);
  if (!forms.has(key)) {
    const run = h("button.button.primary", icon("play"), "Run");
    const pane = resultPane(run, "This is the answer to an earlier call. The values or the tool have changed since.");
    forms.set(key, { values: Object.create(null), run, pane });
  }
  return forms.get(key);
}

/** The server says whether the call is a write, by answering with a question. Until a yes, nothing can be written. */
async function call(name, values, place, waitingFor) {
  const request = { name, arguments: { ...values }, ask_first: true };
  let answer = await api("run", request);
  while (answer.question) {
    waitingFor(null);
    if (!(place.isConnected && (await writeConfirmed(name, answer.question.values)))) return null;
    waitingFor("Running");
    try {
      answer = await api("run", { ...request, confirmation: answer.question.confirmation });
    } catch (error) {
      if (!error.isInDoubt) throw error;
      const doubt = h("strong", "It may have been applied, so check before you run it again. ");
      return notice("error", [doubt, error.message]);
    }
  }
  return resultView(answer);
}

function writeConfirmed(name, values) {
  const shown = (value) => (value === null ? h("span.null", "left empty") : h("span.value", text(value)));
  const explanation = [
    h("p.muted", "It changes data. This is no trial: what it changes stays changed."),
    values.length > 0 && facts(values.map(([key, value]) => [h("code", key), shown(value)])),
  ];
  return confirmed(`Run ${name}?`, explanation, "Run it");
}

function queryCard({ query, request }) {
  if (request) return card("Request", requestView(request));
  return query.length > 0 && card("Query", cypher(query));
}

function parametersCard({ parameters }) {
  const rows = parameters.map((each) => [
    h("code", each.name),
    [
      each.items ? `list of ${each.items}` : each.type,
      " ",
      each.source !== "declared" && badge(...SOURCES[each.source]),
    ],
    each.bind ? ["The caller’s ", h("code", each.bind)] : each.required ? "Required" : optional(each),
    [
      prose(each.description),
      each.enum && h("p.hint", `One of ${each.enum.map(text).join(", ")}`),
      each.match && h("p.hint", `Matches a name of ${each.match}`),
    ],
  ]);
  return rows.length > 0 && card("Parameters", table("Parameters", ["Name", "Type", "Value", "Meaning"], rows));
}

const optional = (parameter) =>
  parameter.default == null ? "Optional" : ["Default ", h("code", text(parameter.default))];

function connectionsCard({ edges, next, substitutes }) {
  const chip = (address, { name, derived }) =>
    h("a.chip", { href: address, class: derived && "derived", title: derived && `Derived: ${derived}` }, name);
  const addressOf = (key, name) => (EDGES[key].toTools ? href("tool", { name }) : href("", { by: key, value: name }));
  const tools = (names) => names.map((name) => chip(href("tool", { name }), { name }));
  const alike = substitutes.filter((name) => !edges.similar_to.some((edge) => edge.name === name));
  const groups = [
    ...Object.keys(EDGES).map((key) => [
      EDGES[key].label,
      edges[key].map((edge) => chip(addressOf(key, edge.name), edge)),
    ]),
    ["Can run next", tools(next)],
    ["Alternatives", tools(alike)],
  ].filter(([, chips]) => chips.length);
  const hasDerived = Object.values(edges).some((each) => each.some((edge) => edge.derived));
  return card(
    "Connections",
    groups.length
      ? facts(groups.map(([label, chips]) => [label, h("div.row.close", chips)]))
      : h("p.muted", "None yet."),
    hasDerived && h("p.hint", "Dashed ones were derived from the query."),
  );
}

function aboutCard({ origin, settings, examples }, curates) {
  const shown = (value) => [value].flat().map(text).join(", ");
  return card(
    "About",
    facts([
      ["Origin", origin ? h("code", origin) : "Written in the graph"],
      ...Object.entries(settings).map(([key, value]) => [
        labelOf(key),
        `${shown(value)}${SETTINGS[key]?.unit ?? ""}`,
      ]),
      examples.length > 0 && ["Asked as", examples.map((example) => h("p", `“${example}”`))],
    ]),
    origin && curates && h("p.hint", "It comes from a file. To change it, edit that file and load it again."),
  );
}
