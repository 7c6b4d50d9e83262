import { api, isCurating, session, viewAs } from "./api.js";
import { fill, h, href, icon } from "./dom.js";
import { editorPage } from "./editor/page.js";
import { currentAddress, goToPlace, hasUnsavedWork, mayLeave, onNavigation } from "./navigation.js";
import { checksPage } from "./pages/checks.js";
import { insightsPage } from "./pages/insights.js";
import { mapPage } from "./pages/map.js";
import { ontologyPage } from "./pages/ontology.js";
import { planPage } from "./pages/plan.js";
import { toolPage } from "./pages/tool.js";
import { toolsPage } from "./pages/tools.js";
import { usagePage } from "./pages/usage.js";
import { signOut } from "./signin.js";
import { button, empty, linkButton, notice, spinner } from "./widgets.js";

const PAGES = new Map([
  ["", { show: toolsPage, tab: "Tools" }],
  ["tool", { show: toolPage, under: "" }],
  ["edit", { show: editorPage, under: "", forCurators: true }],
  ["ontology", { show: ontologyPage, tab: "Ontology", hasTab: () => isCurating() || session.has_ontology }],
  ["map", { show: mapPage, tab: "Map" }],
  ["plan", { show: planPage, tab: "Plan" }],
  ["checks", { show: checksPage, tab: "Checks", forCurators: true }],
  ["insights", { show: insightsPage, tab: "Insights", forCurators: true }],
  ["usage", { show: usagePage, tab: "Usage", forCurators: true }],
]);
const bar = document.getElementById("bar");
const main = document.getElementById("main");
const root = document.documentElement;
let latest = null;

const isAllowed = (page) => !page.forCurators || isCurating();

async function show({ moveFocus = true } = {}) {
  const mine = (latest = currentAddress());
  main.ariaBusy = "true";
  fill(main, spinner("Loading"));
  const content = await contentOf(mine).catch((error) =>
    empty("error", "This page cannot be shown", error.message, linkButton("All tools", href(""))),
  );
  if (mine !== latest) return;
  fill(main, banners(), content);
  main.ariaBusy = "false";
  const heading = main.querySelector("h1, h2");
  document.title = `${heading.textContent} · ontology-tools`;
  heading.tabIndex = -1;
  if (moveFocus) heading.focus();
  goToPlace(main, moveFocus);
}

async function learnWhoIsLooking() {
  Object.assign(session, await api("session", { view_as: null }));
  if (!session.curates) viewAs(null);
  if (session.viewAs) session.has_ontology = (await api("session")).has_ontology;
  const { page } = currentAddress();
  drawBar(PAGES.get(page)?.under ?? page);
}

/** A token can run out in the middle of a page, and the next one may be someone else's. */
async function afterSignIn() {
  if (!session.authenticates) return; // it is the first, and the page that asked for it is still to be shown
  const before = session.subject;
  await learnWhoIsLooking().catch(() => null);
  if (session.subject !== before && !hasUnsavedWork()) show({ moveFocus: false });
}

async function contentOf({ page: name, query }) {
  await learnWhoIsLooking();
  const page = PAGES.get(name);
  if (!page) throw new Error("There is no such page.");
  if (isAllowed(page)) return page.show(query);
  const why = session.viewAs
    ? "You are viewing as a role."
    : "The server must be started with --author, and allow you.";
  return empty("lock", "This page is for curators", why, linkButton("All tools", href("")));
}

function banners() {
  const who = session.viewAs?.length ? `the role “${session.viewAs}”` : "a caller with no role";
  const stop = button("Stop", () => changeRole(null));
  return [
    session.viewAs && notice("note", `You see what ${who} sees, and tools run as they would for them.`, stop),
    session.stale && notice("warning", "The graph cannot be read just now, so these tools may be out of date."),
  ];
}

function drawBar(current) {
  const focused = bar.contains(document.activeElement) && document.activeElement.id;
  const tabs = [...PAGES]
    .filter(([, page]) => page.tab && isAllowed(page) && (page.hasTab?.() ?? true))
    .map(([name, page]) => h("a", { href: href(name), "aria-current": name === current && "page" }, page.tab));
  fill(
    bar,
    h("button.button.skip", { onclick: () => main.focus() }, "Skip to the content"),
    h("span.brand", h("img", { src: "console/logo.svg", alt: "", width: 24, height: 24 }), "ontology-tools"),
    h("nav", { "aria-label": "Pages" }, tabs),
    h(
      "div.row",
      session.curates && rolePicker(),
      h("button.button.quiet", { "aria-label": "Switch between light and dark", onclick: switchTheme }, icon("theme")),
      session.authenticates && [
        h("span.muted.subject", { title: session.subject }, session.subject),
        button("Sign out", signOut),
      ],
    ),
  );
  if (focused) document.getElementById(focused)?.focus();
}

function rolePicker() {
  const choices = [["Curator", null], ["No role", []], ...session.roles.map((role) => [role, [role]])];
  const current = JSON.stringify(session.viewAs);
  if (!choices.some(([, roles]) => JSON.stringify(roles) === current))
    choices.push([session.viewAs[0], session.viewAs]);
  const options = choices.map(([label, roles]) => h("option", { selected: JSON.stringify(roles) === current }, label));
  const onchange = ({ target }) => changeRole(choices[target.selectedIndex][1]) || target.form.reset();
  return h("form.row", h("label.muted", { for: "role" }, "View as"), h("select", { id: "role", onchange }, options));
}

function changeRole(roles) {
  if (!mayLeave()) return false;
  viewAs(roles);
  show({ moveFocus: false });
  return true;
}

function switchTheme() {
  const current = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = localStorage.theme = current === "dark" ? "light" : "dark";
}

addEventListener("keydown", (event) => {
  const search = main.querySelector("input[type=search]");
  if (event.key !== "/" || !search || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  search.select();
  search.focus();
});

if (localStorage.theme) root.dataset.theme = localStorage.theme;
addEventListener("signin", afterSignIn);
onNavigation(show);
show({ moveFocus: false });
