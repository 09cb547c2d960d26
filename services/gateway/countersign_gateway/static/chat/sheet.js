// The dialog that opens over the chat.

import { byId, element, text } from "./dom.js";
import { _ } from "./language.js";
import { explain } from "./messages.js";

const sheet = byId("sheet");
let latest;

byId("close-sheet").onclick = () => sheet.close();
// Not on a click, which also ends a selection that is dragged out of a field.
sheet.onpointerdown = ({ target }) => target === sheet && sheet.close();

/** `load` resolves to the elements to show. */
export async function show(title, load) {
  const body = byId("sheet-body");
  byId("sheet-title").textContent = title;
  body.replaceChildren(text("p.muted", _("Loading…")));
  if (sheet.open) body.focus();
  else sheet.showModal();
  const loading = (latest = load());
  const content = await loading.catch((error) => [element("p", { role: "alert" }, explain(error))]);
  if (loading !== latest) return;
  body.replaceChildren(...content);
  body.querySelector(".cited")?.scrollIntoView({ block: "nearest" });
}

export const closeSheet = () => sheet.close();

export const closingFirst = (action) => (...values) => {
  closeSheet();
  action(...values);
};

export const listOr = (nothing, items) => [items.length ? element("ul.rows", {}, ...items) : text("p.muted", nothing)];
