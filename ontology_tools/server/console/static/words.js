// What the console calls the keys of a tool file.

import { count, text } from "./dom.js";

export const EDGES = {
  requires: {
    label: "Needs",
    hint: "Data that must be at hand first, such as Customer.",
    suggest: ["requires", "produces"],
  },
  produces: { label: "Produces", hint: "Data that it yields, such as Order.", suggest: ["requires", "produces"] },
  depends_on: { label: "Runs after", hint: "Tools that must run first.", toTools: true },
  roles: { label: "Roles", hint: "Any one of them is enough. With none, only the owner may use it." },
  domain: { label: "Domain", hint: "Its subject area, which is also a toolset." },
  capabilities: { label: "Capabilities", hint: "What it achieves, in a few words." },
  for_class: { label: "About", hint: "The class of things that it works on." },
  returns: { label: "Returns", hint: "A name for its output." },
  supersedes: { label: "Replaces", hint: "Those tools become deprecated.", toTools: true },
  similar_to: { label: "Similar to", hint: "Tools that can stand in for it.", toTools: true },
};

export const SETTINGS = {
  endpoint: { label: "Handler", hint: "In place of a query: the name of a function that the host provides." },
  builtin: { label: "Built-in", hint: "In place of a query: the name of something that the server does itself." },
  version: { label: "Version" },
  aliases: { label: "Other names", hint: "After a rename, add the old name so that calls to it still work." },
  timeout: { label: "Time limit", unit: " s", hint: "In seconds." },
  max_rows: { label: "Row limit" },
  cache_ttl: { label: "Cached for", unit: " s", hint: "In seconds." },
  cost_per_call: { label: "Cost", hint: "Plans prefer cheaper tools. It is 1 if left empty." },
  latency_ms: { label: "Usual time", unit: " ms", hint: "In milliseconds." },
};

/** The lists of a request, each with an example of an item. */
export const REQUEST_LISTS = {
  select: "sum(total) AS spent",
  where: "year(date) = 2025",
  with: "items.name = 'tent'",
  without: "refunds",
  order_by: "spent DESC",
};

const OTHER_LABELS = {
  request: "Request",
  name: "Name",
  description: "Description",
  cypher_query: "Query",
  writes: "It changes data",
  deprecated: "Deprecated",
  examples: "Example requests",
  tests: "Tests",
  parameters: "Parameters",
  type: "Type",
  required: "Required",
  default: "Default",
  enum: "Allowed values",
  minimum: "Minimum",
  maximum: "Maximum",
  pattern: "Pattern",
  items: "Type of items",
  bind: "Filled from the caller’s",
  embed: "Turn the agent’s text into a vector",
  match: "Matches a name of",
  page: "It is the size of a page of rows",
  plain_text: "A full-text index takes it as plain words",
};
const LABELS = new Map([
  ...Object.entries({ ...EDGES, ...SETTINGS }).map(([key, { label }]) => [key, label]),
  ...Object.entries(OTHER_LABELS),
]);

/** Of a tool's key or a parameter's. One that has no label goes by its own name. */
export const labelOf = (key) => LABELS.get(key) ?? key;

/** The server's messages put keys between backticks. */
export const withLabels = (message) =>
  message.replace(/`(\w+)`/g, (written, key) => (LABELS.has(key) ? `“${LABELS.get(key)}”` : written));

/** A test that is faulty may have any shape, and is then shown as it is written. */
export function testInWords(test) {
  const pairs = (values, owner) =>
    Object.entries(values ?? {}).map(([key, value]) => `${owner}${key} = ${text(value)}`);
  const expected = expectationOf(test ?? {});
  if (!expected) return text(test);
  const given = [...pairs(test.arguments, ""), ...pairs(test.context, "the caller’s ")];
  return given.length ? `With ${given.join(", ")}, it ${expected}` : `It ${expected}`;
}

function expectationOf({ min_rows: least, rows, error }) {
  if (least != null) return `gives at least ${count(least, "row")}`;
  if (Array.isArray(rows)) return rows.length ? `gives exactly ${rows.map(text).join(", ")}` : "gives no rows";
  if (error != null) return error === true ? "fails" : `fails with the words “${text(error)}”`;
  return null;
}

/** Where a parameter's type came from, as the arguments of a badge. */
export const SOURCES = {
  inferred: ["Inferred", "note", "Worked out from the query and the data."],
  guessed: ["Guessed", "warning", "Nothing in the query or the data tells its type."],
};
