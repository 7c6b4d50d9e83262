import { api, isCurating } from "../api.js";
import { count, h, href, icon } from "../dom.js";
import { suggestions } from "../fields.js";
import { inferButton } from "../inferring.js";
import { currentAddress, replaceAddress } from "../navigation.js";
import { clusterPicture, flowPicture } from "../picture.js";
import { didYouMean, empty, heading, linkButton } from "../widgets.js";

export async function mapPage(query) {
  const asked = { tool: query.get("tool"), data: query.get("data"), cluster: query.get("cluster") };
  const picture = await api("picture", asked).catch((error) => {
    if (error.status !== 404) throw error;
    return { missing: error.message };
  });
  const isWhole = Object.values(asked).every((value) => value === null);
  const back = !isWhole && h("a.back", { href: href("map") }, "← The whole map");
  if (picture.missing) return nearestTo(asked.tool ?? asked.data, picture.missing, back);
  if (picture.nodes?.length === 0) {
    return [
      heading("Map", "How the tools fit together."),
      empty("map", "Nothing to draw yet", "Tools appear here as they are added."),
    ];
  }
  const [title, lead, ...actions] = describe(picture, asked);
  const addressOf = ({ kind, name, focus }) =>
    focus && kind === "tool" ? href("tool", { name }) : href("map", { [kind]: name });
  return [
    back,
    heading(title, lead, actions, finder()),
    picture.overview ? clusterPicture(picture) : flowPicture(picture, addressOf),
    picture.left_out > 0 &&
      h("p.muted", `${count(picture.left_out, "connection")} left out. Choose a box to see its own.`),
    picture.arrows?.length === 0 &&
      h(
        "div.row",
        h("span.muted", "Nothing is connected yet: that comes from what tools need and produce."),
        isCurating() && inferButton(),
      ),
  ];
}

/** The map of what a name that is spelt otherwise must mean, or else links to what it may mean. */
async function nearestTo(typed, problem, back) {
  const [found] = await api("match", { texts: [typed ?? ""] });
  const meant = found.length === 1 && found[0].name;
  if (meant && meant !== typed) {
    if (currentAddress().page === "map") replaceAddress(href("map", { data: meant }));
    return mapPage(new URLSearchParams({ data: meant }));
  }
  const close = found.flatMap((each) => each.name ?? each.close);
  const offer = didYouMean(close, (name) => href("map", { data: name }));
  return [back, heading("Map", null, finder()), empty("search", "Not found", [problem, offer])];
}

function describe(picture, { cluster }) {
  if (picture.focus) {
    const { kind, name } = picture.focus;
    return [
      h("span.name", name),
      `What leads to this ${kind}, and what it leads to.`,
      kind === "tool" && linkButton("Open the tool", href("tool", { name })),
      linkButton("Plan a way here", href("plan", { goal: name })),
    ];
  }
  if (cluster !== null) {
    const part = picture.shown < picture.size ? `These are the ${picture.shown} best connected.` : "";
    const list = linkButton("List them", href("", { by: "cluster", value: cluster }));
    return [cluster, `A cluster of ${count(picture.size, "tool")}. ${part}`, list];
  }
  if (!picture.overview) return ["Map", "How the tools fit together. Work flows from left to right."];
  const part =
    picture.overview.length < picture.cluster_count
      ? `, of which these are the ${picture.overview.length} largest`
      : "";
  return [
    "Map",
    `${count(picture.tools, "tool")} in ${count(picture.cluster_count, "cluster")}${part}. Choose one to look inside.`,
  ];
}

function finder() {
  const input = h("input", {
    type: "search",
    placeholder: "Go to a tool or data",
    "aria-label": "Go to a tool or data",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = href("map", { data: input.value.trim() });
  };
  return h("form.search", { onsubmit }, icon("search"), input, suggestions(input, ["tools", "requires", "produces"]));
}
