// Sends each form to the JSON API that its `data-call` names, such as "POST /v1/session".
// With `data-confirm`, a button asks that question first.

import { call } from "./api.js";
import { agrees } from "./confirm.js";
import { refresh } from "./live.js";
import { chosenLines, leavesLinesOut } from "./some-lines.js";

const FLAGS = ["enabled", "second_factor_required", "paused", "in_shop_records"];

export function sendForms() {
  document.addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    if (!form.dataset.call) return;
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    markBusy(form, true);
    const trouble = objection(form, submitter) ?? (await send(form, submitter));
    markBusy(form, false);
    sayWhatIsWrong(form, trouble);
  });
}

/** What was typed while a form is on its way would be cleared unsent. */
function markBusy(form, isBusy) {
  form.ariaBusy = String(isBusy);
  for (const field of form.querySelectorAll("[data-keep]")) field.readOnly = isBusy;
}

export function sayWhatIsWrong(form, trouble) {
  if (trouble && !form.querySelector(".error")) {
    form.append(Object.assign(document.createElement("p"), { className: "error", role: "alert" }));
  }
  const place = form.querySelector(".error");
  if (place) place.textContent = trouble ?? "";
}

function objection(form, button) {
  const { needs, needsEmpty, lines } = button?.dataset ?? {};
  const needed = needs && (form.elements[needs] ?? document.getElementById(needs));
  if (needed && !needed.value.trim()) {
    needed.focus();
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
async function send(form, button) {
  const [method, url] = (button?.dataset.call ?? form.dataset.call).split(" ");
  // Read first, because the live refresh may change the form while the question is open.
  const body = fields(form, button);
  const question = button?.dataset.confirm;
  if (question && !(await agrees(question, button.textContent))) return;
  const { answer, trouble } = await call(method, url, body);
  // A page's own module may take it from here. On the document, as the form may have left the page.
  const detail = { form, answer, trouble };
  if (!document.dispatchEvent(new CustomEvent("answered", { cancelable: true, detail }))) return;
  if (trouble) return trouble;
  if (form.dataset.then === "reload") return location.reload();
  if (!button?.dataset.without) form.reset();
  if (form.dataset.then === "fold") form.closest("details").open = false;
  await refresh();
}

/** A blank field is left out, unless it has `data-sends-blank`. */
function fields(form, button) {
  const sendsBlank = (name) => form.elements[name]?.dataset?.sendsBlank !== undefined;
  const filled = [...new FormData(form, button)].filter(
    ([name, value]) => (value.trim() || sendsBlank(name)) && name !== button?.dataset.without,
  );
  const typed = Object.fromEntries(
    filled.map(([name, value]) => [name, FLAGS.includes(name) ? value === "true" : value]),
  );
  return button?.dataset.lines === "chosen" ? { ...typed, lines: chosenLines(form) } : typed;
}
