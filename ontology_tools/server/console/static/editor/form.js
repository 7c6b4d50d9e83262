import { api } from "../api.js";
import { fill, h, newId } from "../dom.js";
import { CODE, checkbox, field } from "../fields.js";
import { awaiting, button, card } from "../widgets.js";
import { EDGES, SETTINGS, labelOf, testInWords } from "../words.js";
import { controlsFor } from "./draft.js";
import { parameterEditor } from "./parameters.js";
import { hasRequestFields, requestFields } from "./request.js";

const EXAMPLE = "MATCH (c:Customer {name: $name})-[:PLACED]->(o:Order)\nRETURN o.order_id AS order_id";

/** The fields that edit `config`. */
export function toolForm(config, onchange) {
  const edit = controlsFor(config, () => {
    showKind();
    onchange();
  });
  const parameters = parameterEditor(config, onchange);
  const tests = testList(config, edit);
  const textField = (key, selector, attributes, hint) =>
    field(labelOf(key), edit.text(key, selector, attributes), hint);
  const query = textField("cypher_query", "textarea.code.query", { ...CODE, rows: 6, placeholder: EXAMPLE });
  const writes = writesFlag(config, edit);
  const request = hasRequestFields(config) && requestFields(config.request ?? {}, (each) => edit.set("request", each));
  const others = h("div.stack");
  const setting = (key) => field(labelOf(key), key === "aliases" ? edit.list(key) : edit.text(key), SETTINGS[key].hint);
  const edge = (key) => edgeField(edit, key);
  const allBut = (table, left) => Object.keys(table).filter((key) => key !== left);
  const element = h(
    "div.stack",
    card(
      "What it does",
      textField("name", "input.code", { ...CODE, placeholder: "orders_of_customer" }, "Letters, digits, _ and -."),
      textField("description", "textarea", { rows: 2 }, descriptionHint(config)),
      "builtin" in config && setting("builtin"),
      query,
      request,
      others,
      writes.element,
      !config.builtin && dataGuide(),
    ),
    card("Parameters", parameters.element),
    card("Who may use it", access(config, edit)),
    card("Tests", tests.element),
    folded(
      "Connections",
      "Help agents find it and plan with it",
      h("div.grid", allBut(EDGES, "roles").map(edge)),
    ),
    folded(
      "More",
      "Examples, limits and versions",
      field(labelOf("examples"), edit.list("examples"), "What a user might ask. Search matches these too."),
      h("div.grid", allBut(SETTINGS, "builtin").map(setting)),
      edit.flag("deprecated", "Deprecated: it still runs by name, but agents are not offered it"),
    ),
  );
  fill(others, edit.others("parameters", "tests", "writes", "restricted", request && "request"));

  function showKind() {
    query.hidden = Boolean(config.builtin && !config.cypher_query) && !query.contains(document.activeElement);
    parameters.showAdder();
    writes.show();
    writes.element.hidden = Boolean(config.builtin) && !config.writes;
  }

  /** The control that a fault's path leads to, if the form has one. */
  function controlAt([key, place, inner] = []) {
    if (key === "request" && request) return request.querySelector(`[data-key="${CSS.escape(place ?? "from")}"]`);
    const within = key === "parameters" ? parameters.rowOf(place) : element;
    const found = [...(within?.querySelectorAll("[data-key]") ?? [])].filter(
      (each) => within !== element || !each.closest(".parameter"),
    );
    return found.find((each) => each.dataset.key === (within === element ? key : (inner ?? "type")));
  }

  showKind();
  return { element, parameters, controlAt, addTest: tests.add };
}

function descriptionHint({ builtin, request }) {
  const hint = "The agent reads this to decide when to use the tool.";
  return builtin && !request ? `${hint} Left empty, it gets the built-in’s own.` : hint;
}

const folded = (title, summary, ...content) =>
  h("details.card", h("summary", h("h2", title), h("span.muted", summary)), h("div.stack", content));

function edgeField(edit, key) {
  const { label, hint, toTools, suggest = [toTools ? "tools" : key] } = EDGES[key];
  return field(label, edit.list(key, { suggest }), hint);
}

/** We cannot see into a handler, so it counts as a write unless its tool says that it is none. */
function writesFlag(config, edit) {
  const unticked = () => (config.endpoint ? false : undefined);
  const onchange = (isOn) => edit.set("writes", isOn || unticked());
  const element = checkbox(labelOf("writes"), false, onchange, { "data-key": "writes" });
  const show = () => (element.control.checked = config.endpoint ? config.writes !== false : config.writes === true);
  return { element, show };
}

function access(config, edit) {
  const isNeverOpen = config.builtin === "read_cypher";
  const isRestricted = Boolean(config.restricted || config.roles?.length || isNeverOpen);
  const roles = edgeField(edit, "roles");
  let setAside;
  const choose = (restricted) => () => {
    if (!restricted) setAside = config.roles;
    edit.set("roles", restricted ? setAside : undefined);
    edit.set("restricted", restricted || undefined);
    roles.hidden = !restricted;
  };
  const radio = { type: "radio", name: newId() };
  const choices = [
    checkbox("Everyone", !isRestricted, choose(false), { ...radio, disabled: isNeverOpen }),
    checkbox("Only some roles", isRestricted, choose(true), radio),
  ];
  roles.hidden = !isRestricted;
  return [h("div.row.wide", { role: "radiogroup", "aria-label": "Who may use it" }, choices), roles];
}

function testList(config, edit) {
  const element = h("div.stack.close");
  const all = () => config.tests ?? [];

  function set(tests) {
    edit.set("tests", tests);
    draw();
  }

  function draw() {
    const row = (test, place) =>
      h(
        "div.test",
        h("span", h("strong", `Test ${place + 1}. `), testInWords(test)),
        button("Remove", () => set(all().toSpliced(place, 1)), { kind: "quiet" }),
      );
    fill(element, all().map(row), h("p.hint", "Tests run before every save. After a trial, choose “Keep as a test”."));
  }

  draw();
  return { element, add: (test) => set([...all(), test]) };
}

function dataGuide() {
  const content = h("div.guide");
  const entry = (pattern, properties) => [h("code", pattern), h("span.muted", properties.join(", "))];
  const load = async () => {
    const { labels, types, more } = await api("guide");
    return [
      labels.map(({ name, properties }) => entry(`(:${name})`, properties)),
      types.map(({ name, ends, properties }) =>
        ends.map(([start, end]) => entry(`(:${start})-[:${name}]->(:${end})`, properties)),
      ),
      more > 0 && h("p.muted", `And ${more} more.`),
      !labels.length && h("p.muted", "The graph holds no data yet."),
    ];
  };
  const ontoggle = () => content.hasChildNodes() || awaiting(content, "Looking", load);
  return h("details", { ontoggle }, h("summary", "What is in the data?"), content);
}
