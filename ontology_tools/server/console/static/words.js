// What the console calls the keys of a tool file.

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
  version: { label: "Version" },
  aliases: { label: "Other names", hint: "After a rename, add the old name so that calls to it still work." },
  timeout: { label: "Time limit", unit: " s", hint: "In seconds." },
  max_rows: { label: "Row limit" },
  cache_ttl: { label: "Cached for", unit: " s", hint: "In seconds." },
  cost_per_call: { label: "Cost", hint: "Plans prefer cheaper tools. It is 1 if left empty." },
  latency_ms: { label: "Usual time", unit: " ms", hint: "In milliseconds." },
};

/** Where a parameter's type came from, as the arguments of a badge. */
export const SOURCES = {
  inferred: ["Inferred", "note", "Worked out from the query and the data."],
  guessed: ["Guessed", "warning", "Nothing in the query or the data tells its type."],
};
