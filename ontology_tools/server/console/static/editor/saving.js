// Saving and deleting. Each says what became of the request, and says so too if that is not known.

import { api } from "../api.js";
import { confirmed } from "../dialogs.js";
import { h } from "../dom.js";
import { notice } from "../widgets.js";
import { copyOf } from "./draft.js";

const DEPENDENTS_SHOWN = 20;

/** For one visit to the editor. `edit.opened` moves on to each version that we learn that we have saved. */
export function saver(edit) {
  let unanswered = null;

  /** Whether the tool is saved just as `config`, in which case the edit builds on that from now on. */
  async function goOnFrom(config) {
    const saved = await api("open_saved", { config });
    if (saved) edit.opened = saved;
    return Boolean(saved);
  }

  return {
    isInDoubt: () => unanswered !== null,
    goOnFrom,
    /** Resolves with the config that was saved, which is not `edit.config` if someone has typed meanwhile. */
    async save(trialValues) {
      const config = copyOf(edit.config);
      if (unanswered) await goOnFrom(unanswered);
      unanswered = config;
      try {
        await api("save", { config, start: edit.opened.start ?? null, ...trialValues });
      } catch (error) {
        if (error.isInDoubt) throw error;
        // A browser repeats a request whose connection was reset, and the save then runs into itself.
        const isOccupied = error.status === 409 || error.path?.[0] === "name";
        const wasOurs = isOccupied && (await goOnFrom(config));
        unanswered = null;
        if (!wasOurs) throw error;
      }
      unanswered = null;
      return config;
    },
  };
}

/** Asks first, and resolves with whether the tool is gone. */
export async function deleted({ start, config }) {
  if (!(await deletionConfirmed(start.name))) return false;
  try {
    await api("delete", { start });
  } catch (error) {
    if (error.status !== 409) throw error;
    const { saved } = await api("combine", { start, base: config, config, choices: {} });
    if (saved) throw error; // otherwise someone was quicker, or an earlier try went through
  }
  return true;
}

async function deletionConfirmed(name) {
  const dependents = await api("dependents", { name }).catch((error) => {
    throw Object.assign(error, { isInDoubt: false }); // nothing has been sent that could delete it
  });
  const shown = dependents.slice(0, DEPENDENTS_SHOWN).join(", ");
  const more = dependents.length - DEPENDENTS_SHOWN;
  const explanation = [
    h("p.muted", "Agents lose it at once. This cannot be undone."),
    dependents.length > 0 &&
      notice("warning", [
        "These tools name it, and no plan will use one that must run after it: ",
        h("span.name", shown),
        more > 0 ? ` and ${more} more.` : ".",
      ]),
  ];
  return confirmed(`Delete ${name}?`, explanation, "Delete");
}
