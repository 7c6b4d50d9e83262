import { api, session } from "../api.js";
import { count, debounced, fill, h, href } from "../dom.js";
import { guardLeaving } from "../navigation.js";
import { button, card, confirmed, empty, findingList, heading, linkButton, notice, toast } from "../widgets.js";
import { conflictView } from "./conflict.js";
import { changedKeys } from "./draft.js";
import { toolForm } from "./form.js";
import { trialPanel } from "./trial.js";

export async function editorPage(query) {
  const name = query.get("name") ?? query.get("copy");
  let opened = name === null ? { config: { parameters: [] } } : await api("open_tool", { name });
  if (query.has("copy")) {
    const { aliases, supersedes, ...config } = opened.config; // a copy must not take these from the original
    opened = { config: { ...config, name: `${name.slice(0, 59)}_copy` } };
  }
  if (opened.origin) {
    const where = ["To change it, edit ", h("code", opened.origin), " and load that file again."];
    return empty("file", "This tool comes from a file", where, linkButton("Make a copy", href("edit", { copy: name })));
  }
  // So that removing the last role does not open the tool.
  const closed = ({ config, ...rest }) => ({
    ...rest,
    config: config.roles?.length ? { ...config, restricted: true } : config,
  });
  const page = h("div.stack");
  const resume = (from, config) => {
    fill(page, editor(closed(from), closed({ config }).config, resume));
    page.querySelector("[data-key=name]").focus();
  };
  return fill(page, editor(closed(opened), closed(opened).config, resume));
}

function editor(opened, initial, resume) {
  const { start = null, rivals } = opened;
  const config = { ...initial, parameters: initial.parameters.map((each) => ({ ...each })) };
  const draft = () => ({ ...config, name: config.name ?? "draft" });
  const verdict = h("div.stack.close", { "aria-live": "polite" });
  const outcome = h("div.stack.outcome", { tabindex: -1 });
  const trial = trialPanel(draft, (test) => form.addTest(test));
  const form = toolForm(config, () => {
    verdict.ariaBusy = "true";
    fill(outcome); // it was about the draft as it stood
    trial.forgetUnless(config.cypher_query);
    reviewSoon();
  });

  async function review(isLatest = () => true) {
    const isBlank = !config.cypher_query && !config.endpoint;
    const answer = isBlank ? {} : await api("review", { config: draft() }).catch((error) => ({ error }));
    if (!isLatest()) return;
    verdict.ariaBusy = "false";
    markFault(answer.error);
    if (isBlank) return fill(verdict, h("p.muted", "The query is checked as you type."));
    if (answer.error) return fill(verdict, notice("error", answer.error.message));
    fill(verdict, findingList(answer.findings));
    form.parameters.update(answer.parameters);
    trial.update(answer);
  }
  const reviewSoon = debounced(400, review);

  function markFault(error) {
    for (const each of form.element.querySelectorAll("[aria-invalid]")) each.removeAttribute("aria-invalid");
    const control = form.controlAt(error?.path);
    control?.setAttribute("aria-invalid", "true");
    for (const folded of form.element.querySelectorAll("details")) folded.open ||= folded.contains(control ?? null);
    return control;
  }

  async function commit(action, body, done) {
    if (save.ariaDisabled === "true") return;
    save.ariaDisabled = "true";
    try {
      const answer = await api(action, body);
      guardLeaving(() => false);
      done(answer);
    } catch (error) {
      await explain(error);
    }
    save.ariaDisabled = "false";
  }

  async function explain(error) {
    const said = notice("error", [h("strong", "Nothing was changed. "), error.message]);
    const isConflict = error.status === 409;
    fill(outcome, isConflict ? await conflictView(error.message, opened, config, resume).catch(() => said) : said);
    if (!isConflict) await review(); // the fields for example values may not be drawn yet
    (markFault(error) ?? outcome).focus();
  }

  const save = button(
    "Save",
    () => {
      document.querySelector(".chips input:focus")?.blur(); // which takes in an item that is still being typed
      commit("save", { config, start, ...trial.values }, ({ name }) => {
        toast(`Saved ${name}. Connected agents have the change.`);
        location.hash = href("tool", { name });
      });
    },
    { kind: "primary", symbol: "check" },
  );

  async function remove() {
    if (!(await confirmed(`Delete ${start.name}?`, "Agents lose it at once. This cannot be undone.", "Delete"))) return;
    commit("delete", { start }, () => {
      toast(`Deleted ${start.name}.`);
      location.hash = href("");
    });
  }

  const onkeydown = (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save.click();
  };
  guardLeaving(() => changedKeys(opened.config, config).length > 0);
  review();
  const place =
    session.store === ":memory:"
      ? "These tools are kept in memory, and last until the server stops."
      : `Saves to ${session.store}`;
  const shared = `It shares its name with ${count(rivals ?? 0, "other tool")}. Give this one another name, or delete it.`;
  return h(
    "div.stack",
    { onkeydown, onsubmit: () => fill(outcome) },
    heading(start ? ["Edit ", h("span.name", start.name)] : "New tool", "Agents get it as soon as you save."),
    rivals > 0 && notice("warning", shared),
    h(
      "div.columns.editor",
      form.element,
      h(
        "div.stack.beside",
        card("Checks", verdict),
        card(
          "Trial",
          h("p.muted", "A new query must run once before it is saved. A trial changes nothing."),
          trial.element,
        ),
        card(
          null,
          outcome,
          h(
            "div.row.apart",
            h("div.row", save, linkButton("Cancel", start ? href("tool", { name: start.name }) : href(""))),
            start && button("Delete", remove, { kind: "danger" }),
          ),
          h("p.hint", place),
        ),
      ),
    ),
  );
}
