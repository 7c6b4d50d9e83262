import { h } from "./dom.js";
import { button } from "./widgets.js";

/**
 * Resolves with what `content(close)` passes to `close`. Escape, or going to another page, resolves it with nothing:
 * a question must not outlive the page that asked it.
 */
export function modal(title, content, kind) {
  return new Promise((resolve) => {
    const close = (answer) => {
      removeEventListener("hashchange", dismiss);
      dialog.close();
      dialog.remove();
      resolve(answer);
    };
    const dismiss = () => close();
    const attributes = { "aria-label": title, class: kind, onclose: dismiss };
    const dialog = h("dialog", attributes, h("div.stack", h("h2", title), content(close)));
    addEventListener("hashchange", dismiss);
    document.body.append(dialog);
    dialog.showModal();
  });
}

export const confirmed = (title, explanation, action) =>
  modal(title, (close) => [
    explanation,
    h(
      "div.row.end",
      button("Cancel", () => close(false), { autofocus: true }),
      button(action, () => close(true), { kind: "danger" }),
    ),
  ]);
