import { h } from "./dom.js";

let asking = null;

/** Resolves once a token is stored. It lasts as long as the tab, and no other origin can read it. */
export function askForToken(problem) {
  asking ??= new Promise((resolve) => {
    const token = h("input", { id: "token", type: "password", required: true, pattern: "[ -~]+", autocomplete: "off" });
    const onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem("token", token.value.trim().replace(/^bearer +/i, ""));
      dialog.remove();
      asking = null;
      resolve();
      dispatchEvent(new Event("signin"));
    };
    const dialog = h(
      "dialog",
      { "aria-label": "Sign in", onclose: () => dialog.isConnected && dialog.showModal() },
      h(
        "form.stack",
        { onsubmit },
        h("img", { src: "console/logo.svg", alt: "", width: 40, height: 40 }),
        h("h2", "Sign in"),
        h("p.muted", "This server asks who you are. Paste the access token that its operator gave you."),
        h("div.field", h("label", { for: "token" }, "Access token"), token),
        problem && h("p.problem", { role: "alert" }, problem),
        h("button.button.primary", "Sign in"),
      ),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}

export function signOut() {
  sessionStorage.clear();
  location.reload();
}
