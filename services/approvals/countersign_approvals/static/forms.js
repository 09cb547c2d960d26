// Sends each form to the JSON API that its `data-call` names, such as "POST /v1/session".

import { call } from "./api.js";
import { chosenLines, leavesLinesOut } from "./some-lines.js";

const FLAGS = ["enabled", "second_factor_required", "paused", "in_shop_records"];

export function sendForms(refresh) {
  document.addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    if (!form.dataset.call) return;
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    const trouble = objection(form, submitter) ?? (await send(form, submitter, refresh));
    form.ariaBusy = "false";
    const place = form.querySelector(".error");
    if (place) place.textContent = trouble ?? "";
  });
}

function objection(form, button) {
  const { needs, needsEmpty, lines } = button?.dataset ?? {};
  if (needs && !form.elements[needs].value.trim()) {
    form.elements[needs].focus();
    return "Fill this in first.";
  }
  if (needsEmpty && form.elements[needsEmpty].value.trim()) {
    form.elements[needsEmpty].closest("details").open = true;
    return "You have typed a lower amount. Approve that, or clear it.";
  }
  if (lines === "all" && leavesLinesOut(form)) {
    form.querySelector("[data-preview]").open = true;
    return "You have chosen only some items. Use the button under them, or put the rest back.";
  }
}

/** Returns what went wrong, if anything did. */
async function send(form, button, refresh) {
  const [method, url] = (button?.dataset.call ?? form.dataset.call).split(" ");
  const { answer, trouble } = await call(method, url, fields(form, button));
  // A page's own module may take it from here. On the document, as the form may have left the page.
  const detail = { form, answer, trouble };
  if (!document.dispatchEvent(new CustomEvent("answered", { cancelable: true, detail }))) return;
  if (trouble) return trouble;
  if (form.dataset.then === "reload") return location.reload();
  if (!button?.dataset.without) form.reset();
  await refresh();
}

function fields(form, button) {
  const filled = [...new FormData(form, button)].filter(
    ([name, value]) => value.trim() && name !== button?.dataset.without,
  );
  const typed = Object.fromEntries(
    filled.map(([name, value]) => [name, FLAGS.includes(name) ? value === "true" : value]),
  );
  return button?.dataset.lines === "chosen" ? { ...typed, lines: chosenLines(form) } : typed;
}
