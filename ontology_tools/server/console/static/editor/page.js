import { api, session } from "../api.js";
import { count, debounced, fill, h, href } from "../dom.js";
import { guardLeaving, listAddress, replaceAddress } from "../navigation.js";
import { button, card, empty, linkButton, notice, toast } from "../widgets.js";
import { withLabels } from "../words.js";
import { settleConflict } from "./conflict.js";
import { copyOf, differ } from "./draft.js";
import { toolForm } from "./form.js";
import { openedBy } from "./opening.js";
import { deleted, saver } from "./saving.js";
import { trialPanel } from "./trial.js";

const SEVERITIES = ["error", "warning", "note"];

export async function editorPage(query) {
  const opened = await openedBy(query);
  if (!opened.origin) return editor(opened);
  const where = ["To change it, edit ", h("code", opened.origin), " and load that file again."];
  const copy = linkButton("Make a copy", href("edit", { copy: query.get("name") }));
  return empty("file", "This tool comes from a file", where, copy);
}

function editor(first) {
  /** `opened` is the saved tool that the edit builds on, and `unchanged` the config that leaving would not lose. */
  const edit = { opened: first, unchanged: first.config, config: copyOf(first.config) };
  const saving = saver(edit);
  const draft = () => ({ name: "draft", ...edit.config });
  const trial = trialPanel(draft, (test) => form.addTest(test));
  const verdict = h("div.stack.close", { "aria-live": "polite" });
  const outcome = h("div.stack.outcome", { tabindex: -1 });
  const title = h("h1");
  const tally = h("div.tally");
  const leaving = h("span.contents");
  const rivalry = h("div");
  const formPlace = h("div");
  let form;

  function drawForm() {
    const wasOpen = [...formPlace.querySelectorAll("details.card")].map((each) => each.open);
    form = toolForm(edit.config, changed);
    fill(formPlace, form.element);
    formPlace.querySelectorAll("details.card").forEach((each, place) => (each.open = wasOpen[place]));
    review();
  }

  function drawHeading() {
    const { start, rivals } = edit.opened;
    const shared = `It shares its name with ${count(rivals ?? 0, "other tool")}. Rename this one, or delete it.`;
    fill(title, start ? ["Edit ", h("span.name", start.name)] : "New tool");
    fill(rivalry, rivals > 0 && notice("warning", shared));
    fill(
      leaving,
      start && button("Delete", () => oneAtATime(remove, "deleted"), { kind: "danger" }),
      linkButton("Cancel", start ? href("tool", { name: start.name }) : listAddress()),
    );
    if (start && title.isConnected) replaceAddress(href("edit", { name: start.name }));
  }

  function changed() {
    if (!saving.isInDoubt()) fill(outcome); // it was about the draft as it stood
    verdict.ariaBusy = "true";
    for (const fix of verdict.querySelectorAll("button")) fix.disabled = true; // it would undo what was typed since
    trial.noteChange();
    reviewSoon();
  }

  async function review() {
    const asked = copyOf(edit.config);
    const isBlank = !(asked.cypher_query || asked.endpoint || asked.builtin);
    const [onNames, answer] = await Promise.all([
      api("review_names", { config: asked, start: edit.opened.start ?? null }).catch(() => []),
      isBlank ? { findings: [] } : api("review", { config: draft() }).catch((error) => ({ error })),
    ]);
    if (differ(asked, edit.config)) return; // another review is on its way
    const { error } = answer;
    const findings = error ? [{ severity: "error", message: faultInWords(error), fix: error.fix }] : answer.findings;
    const all = SEVERITIES.flatMap((level) => [...onNames, ...findings].filter((each) => each.severity === level));
    verdict.ariaBusy = "false";
    if (isBlank) fill(verdict, all.map(findingWithFix), h("p.muted", "The query is checked as you type."));
    else fill(verdict, all.length ? all.map(findingWithFix) : notice("good", "No problems found."));
    fill(tally, all.length > 0 && button(count(all.length, "finding"), showVerdict, { kind: "quiet" }));
    markFault(error);
    if (!answer.parameters) return;
    form.parameters.update(answer.parameters);
    trial.update(answer);
  }
  const reviewSoon = debounced(400, review);

  const showVerdict = () => verdict.scrollIntoView();

  function findingWithFix({ severity, message, fix }) {
    const apply = () => {
      Object.assign(edit.config, fix.changes);
      const renamed = fix.renames && edit.config.parameters.find((each) => each.name === fix.renames.from);
      if (renamed) renamed.name = fix.renames.to;
      changed();
      drawForm();
      save.focus();
    };
    return notice(severity, [message, fix && h("div.row.offer", button(fix.label, apply))]);
  }

  function markFault(error) {
    for (const each of form.element.querySelectorAll("[aria-invalid]")) each.removeAttribute("aria-invalid");
    const control = form.controlAt(error?.path);
    control?.setAttribute("aria-invalid", "true");
    for (const folded of form.element.querySelectorAll("details")) folded.open ||= folded.contains(control ?? null);
    return control;
  }

  const isHalfTyped = () => [...form.element.querySelectorAll(".chips input")].some((input) => input.value);
  const hasChanges = () => differ(edit.unchanged, edit.config) || isHalfTyped();

  async function store() {
    document.querySelector(".chips input:focus")?.dispatchEvent(new Event("change")); // takes in what is being typed
    edit.unchanged = await saving.save(trial.values);
    const { name } = edit.unchanged;
    toast(`Saved ${name}. Connected agents have the change.`);
    if (!hasChanges()) return leaveFor(href("tool", { name }));
    await saving.goOnFrom(edit.unchanged).catch(() => null); // failing that, the next save finds the conflict
    drawHeading();
    fill(outcome, notice("warning", "Saved, but not what you typed meanwhile. Save again to keep that too."));
    reviewSoon();
  }

  async function remove() {
    if (!(await deleted(edit.opened))) return;
    toast(`Deleted ${edit.opened.start.name}.`);
    leaveFor(listAddress());
  }

  function leaveFor(address) {
    if (!title.isConnected) return;
    guardLeaving(() => false);
    location.hash = address;
  }

  /** `done` is what `work` does to the tool, such as "saved". */
  async function oneAtATime(work, done) {
    if (save.ariaDisabled === "true") return;
    save.ariaDisabled = "true";
    await work().catch((error) => title.isConnected && explain(error, done));
    save.ariaDisabled = "false";
  }

  async function explain(error, done) {
    if (error.isInDoubt) {
      const doubt = h("strong", `It may have been ${done}. `);
      fill(outcome, notice("error", [doubt, error.message, " It is safe to try again."]));
      return outcome.focus();
    }
    fill(outcome, notice("error", [h("strong", "Nothing was changed. "), faultInWords(error)]));
    if (error.status === 409) return goOn(await settleConflict(edit.opened, edit.config).catch(() => null));
    await review(); // the fields for example values may not be drawn yet
    (markFault(error) ?? outcome).focus();
  }

  function goOn(settled) {
    if (!settled) return;
    Object.assign(edit, { opened: settled.opened, unchanged: settled.opened.config, config: copyOf(settled.config) });
    changed();
    drawHeading();
    drawForm();
    fill(outcome, notice("note", settled.said));
    save.focus();
  }

  const save = button("Save", () => oneAtATime(store, "saved"), { kind: "primary", symbol: "check" });
  const onkeydown = (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save.click();
  };
  const where =
    session.store === ":memory:"
      ? "These tools are kept in memory, and last until the server stops."
      : `It is kept in ${session.store}`;
  const trialLead = h("p.muted", "A new query must run once before it is saved. A trial changes nothing.");
  const about = h("div", title, tally, h("p.hint", `Agents get it as soon as you save. ${where}`));
  drawHeading();
  drawForm();
  guardLeaving(hasChanges);
  return h(
    "div.stack",
    { onkeydown },
    saveBar(about, h("div.row", leaving, save), outcome),
    rivalry,
    h(
      "div.columns.editor",
      formPlace,
      h("div.stack.beside", card("Checks", verdict), card("Trial", trialLead, trial.element)),
    ),
  );
}

/** It stays in sight, and tells the styles its height so that nothing else ends up under it. */
function saveBar(...content) {
  const bar = h("div.savebar", content);
  const tellHeight = () => document.documentElement.style.setProperty("--savebar", `${bar.offsetHeight}px`);
  new ResizeObserver(tellHeight).observe(bar);
  return bar;
}

/** A fault in a field speaks of that field by its label. */
const faultInWords = (error) => (error.path ? withLabels(error.message) : error.message);
