import { api, isCurating, session } from "../api.js";
import { count, debounced, fill, h, href, icon } from "../dom.js";
import { replaceAddress } from "../navigation.js";
import { badge, button, empty, heading, linkButton, marks, notice, prose } from "../widgets.js";

const FILTERS = {
  capabilities: "Capability",
  requires: "Needs",
  produces: "Produces",
  roles: "Role",
  for_class: "About",
  returns: "Returns",
  cluster: "Cluster",
};

export async function toolsPage(query) {
  const asked = {
    search: query.get("search") ?? "",
    by: query.get("by") ?? "domain",
    value: query.get("value") ?? "",
    page: Number(/^\d{1,9}$/.exec(query.get("page"))),
  };
  const first = await pageOfTools(asked);
  const create = isCurating() && linkButton("New tool", href("edit"), { kind: "primary", symbol: "plus" });
  const top = (...actions) => heading("Tools", "Everything that an agent connected to this server can do.", actions);
  if (!first.total) return [top(), nothingYet(create)];

  const results = h("div.stack");
  const status = h("p.muted", { role: "status" });
  let afterUpdate = null;
  const update = debounced(150, async (isLatest) => {
    const found = await pageOfTools({ ...asked }).catch((error) => ({ error }));
    if (!isLatest() || !results.isConnected) return;
    replaceAddress(href("", { ...asked, by: asked.value && asked.by, page: (found.page ?? asked.page) || "" }));
    if (found.error) fill(results, notice("error", found.error.message));
    else draw(found);
    afterUpdate?.();
  });

  function ask(changes, then = null) {
    Object.assign(asked, { page: 0 }, changes);
    afterUpdate = then;
    update();
  }

  function draw({ tools, matching, total, page, page_size: size }) {
    const pages = Math.ceil(matching / size);
    const turn = (label, to) => button(label, () => ask({ page: to }, () => results.querySelector("a")?.focus()));
    status.textContent = `${matching === total ? "" : `${matching.toLocaleString("en")} of `}${count(total, "tool")}`;
    fill(
      results,
      tools.length
        ? h("ul.tools", { onkeydown: moveAmongRows }, tools.map(row))
        : empty("search", "No tool matches", "Try other words, or describe what you want to get done."),
      pages > 1 &&
        h(
          "div.row.end",
          h("span.muted", `Page ${page + 1} of ${pages}`),
          page > 0 && turn("Previous", page - 1),
          page + 1 < pages && turn("Next", page + 1),
        ),
    );
  }

  function moveAmongRows(event) {
    const stops = [search, ...results.querySelectorAll("li a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  }

  const search = h("input", {
    type: "search",
    value: asked.search,
    placeholder: "Search by name, or say what you want to do",
    "aria-label": "Search the tools",
    oninput: () => ask({ search: search.value }),
    onkeydown: moveAmongRows,
  });
  const filter =
    asked.by === "domain"
      ? domainPicker(first.domains, asked.value, (value) => ask({ value }))
      : h(
          "a.button",
          { href: href(""), title: "Remove this filter" },
          `${FILTERS[asked.by]}: ${asked.value}`,
          icon("close"),
        );
  draw(first);
  return [
    top(create),
    h("div.toolbar", h("div.search", icon("search"), search, h("kbd", "/")), filter, status),
    results,
  ];
}

/** The last page, in place of one beyond it. */
async function pageOfTools(asked) {
  const found = await api("tools", asked);
  const last = Math.max(0, Math.ceil(found.matching / found.page_size) - 1);
  return asked.page > last ? pageOfTools({ ...asked, page: last }) : { ...found, page: asked.page };
}

function domainPicker(domains, current, choose) {
  const options = domains.map(([name, tools]) =>
    h("option", { value: name, selected: name === current }, `${name} (${tools})`),
  );
  const attributes = { "aria-label": "Domain", onchange: ({ target }) => choose(target.value) };
  return domains.length > 0 && h("select", attributes, h("option", { value: "" }, "All domains"), options);
}

const row = (tool) =>
  h(
    "li",
    h(
      "a",
      { href: href("tool", { name: tool.name }) },
      h("div.row", h("span.name", tool.name), marks(tool.marks)),
      h("p.muted", prose(tool.description || "No description.")),
      tool.why && h("p.hint", tool.why),
      h(
        "div.row.domains",
        tool.domain.slice(0, 2).map((name) => badge(name)),
      ),
    ),
  );

function nothingYet(create) {
  if (create) return empty("map", "No tools yet", "Write the first one here.", create);
  if (session.authenticates || session.viewAs) return empty("lock", "No tools", "None is open to these roles.");
  return empty("map", "No tools yet", [
    "They appear here once they are loaded. To write them here, the server must be started with ",
    h("code", "--author"),
    ".",
  ]);
}
