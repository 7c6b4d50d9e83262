// The four ways into the editor: empty, on a tool, on a copy of one, and filled in by another page.

import { api, parseExactly } from "../api.js";
import { href } from "../dom.js";

/**
 * Goes to the editor, with a new tool that has these keys of a tool file.
 * They stay out of the address, as the editor runs a draft's tests, and any site can link to an address.
 */
export function openEditor(config) {
  const draft = String(Date.now());
  sessionStorage.setItem(`draft ${draft}`, JSON.stringify(config));
  location.hash = href("edit", { draft });
}

/** What the address asks to edit: its `config`, and for a tool that exists its `start`, `origin` and `rivals`. */
export async function openedBy(query) {
  if (query.has("name")) return api("open_tool", { name: query.get("name") });
  return api("open_config", { config: await startingConfig(query) });
}

async function startingConfig(query) {
  if (!query.has("copy")) return parseExactly(sessionStorage.getItem(`draft ${query.get("draft")}`) ?? "{}");
  const name = query.get("copy");
  const original = await api("open_tool", { name });
  const { aliases, supersedes, ...config } = original.config; // a copy must not take these from the original
  return { ...config, name: `${name.slice(0, 59)}_copy` };
}
