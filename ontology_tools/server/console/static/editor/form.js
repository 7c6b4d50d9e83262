import { api } from "../api.js";
import { fill, h, newId, text } from "../dom.js";
import { checkbox, field } from "../fields.js";
import { awaiting, button, card } from "../widgets.js";
import { EDGES, SETTINGS } from "../words.js";
import { controlsFor } from "./draft.js";
import { parameterEditor } from "./parameters.js";

const EXAMPLE = "MATCH (c:Customer {name: $name})-[:PLACED]->(o:Order)\nRETURN o.order_id AS order_id";

/** The fields that edit `config`. */
export function toolForm(config, onchange) {
  const edit = controlsFor(config, () => {
    parameters.showAdder();
    onchange();
  });
  const parameters = parameterEditor(config, onchange);
  const edge = (key) => {
    const { label, hint, toTools, suggest = [toTools ? "tools" : key] } = EDGES[key];
    return field(label, edit.list(key, { suggest }), hint);
  };
  const setting = ([key, { label, hint }]) => field(label, key === "aliases" ? edit.list(key) : edit.text(key), hint);
  const code = { spellcheck: "false", autocapitalize: "off", autocomplete: "off" };
  const tests = h("div.stack.close");
  const element = h(
    "div.stack",
    card(
      "What it does",
      field(
        "Name",
        edit.text("name", "input.code", { ...code, placeholder: "orders_of_customer" }),
        "Letters, digits, _ and -.",
      ),
      field(
        "Description",
        edit.text("description", "textarea", { rows: 2 }),
        "The agent reads this to decide when to use the tool.",
      ),
      field("Query", edit.text("cypher_query", "textarea.code.query", { ...code, rows: 6, placeholder: EXAMPLE })),
      edit.flag("writes", ["It changes data ", h("code.muted", "writes: true")]),
      dataGuide(),
    ),
    card("Parameters", parameters.element),
    card("Who may use it", access(config, edit, edge)),
    folded(
      "Connections",
      "Help agents find it and plan with it",
      h(
        "div.grid",
        Object.keys(EDGES)
          .filter((key) => key !== "roles")
          .map(edge),
      ),
    ),
    folded(
      "More",
      "Examples, tests, limits and versions",
      field("Example requests", edit.list("examples"), "What a user might ask. Search matches these too."),
      h("div.grid", Object.entries(SETTINGS).map(setting)),
      edit.flag("deprecated", "Deprecated: it still runs by name, but agents are not offered it"),
      h("h3", "Tests"),
      tests,
    ),
  );

  const allTests = () => [config.tests ?? []].flat();
  function setTests(changed) {
    edit.set("tests", changed);
    drawTests();
  }

  function drawTests() {
    const row = (test, place) =>
      h(
        "div.test",
        h("code", text(test)),
        button("Remove", () => setTests(allTests().toSpliced(place, 1)), { kind: "quiet" }),
      );
    fill(
      tests,
      allTests().map(row),
      h("p.hint", "Tests run before every save. After a trial, choose “Keep as a test”."),
    );
  }

  /** The control that a fault's path leads to, if the form has one. */
  function controlAt([key, place, inner] = []) {
    const within = key === "parameters" ? parameters.rowOf(place) : element;
    const found = [...(within?.querySelectorAll("[data-key]") ?? [])].filter(
      (each) => within !== element || !each.closest(".parameter"),
    );
    return found.find((each) => each.dataset.key === (within === element ? key : (inner ?? "type")));
  }

  drawTests();
  return { element, parameters, controlAt, addTest: (test) => setTests([...allTests(), test]) };
}

const folded = (title, summary, ...content) =>
  h("details.card", h("summary", h("h2", title), h("span.muted", summary)), h("div.stack", content));

function access(config, edit, edge) {
  const isRestricted = Boolean(config.restricted || config.roles?.length);
  const roles = h("div", isRestricted && edge("roles"));
  const choose = (restricted) => () => {
    edit.set("roles", undefined);
    edit.set("restricted", restricted || undefined);
    fill(roles, restricted && edge("roles"));
  };
  const radio = { type: "radio", name: newId() };
  const choices = [
    checkbox("Everyone", !isRestricted, choose(false), radio),
    checkbox("Only some roles", isRestricted, choose(true), radio),
  ];
  return [h("div.row.wide", { role: "radiogroup", "aria-label": "Who may use it" }, choices), roles];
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
