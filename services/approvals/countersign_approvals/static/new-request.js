// The form that starts a request. It shows the policy's answer to whatever is filled in.

import { call, foretell } from "./api.js";
import { chosenLines } from "./some-lines.js";

const VERDICTS = {
  declined: "The policy declines this. The customer would be told:",
  person: "The policy cannot work this out. The customer would be told:",
};

export function quoteAndStart() {
  const form = document.getElementById("new-request");
  if (!form) return;

  function update() {
    fitToReason(form);
    for (const choice of form.querySelectorAll("select[data-for]")) {
      document.getElementById(choice.dataset.for).dataset.variant = choice.value;
    }
    foretell(form, () => describe(form));
  }

  form.addEventListener("input", ({ target }) => target.name === "note" || update());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { conversation, keyOnce: key } = form.dataset;
    const body = { ...proposal(form), note: form.note.value, conversation_id: conversation };
    const { answer, trouble } = await call("POST", "/v1/approvals", body, { "Idempotency-Key": key });
    if (trouble) form.querySelector(".error").textContent = trouble;
    else location.assign(`/console/refunds/${answer.id}`);
  });
  update();
}

function fitToReason(form) {
  const [reason] = form.reason.selectedOptions;
  for (const part of form.querySelectorAll("[data-goodwill]")) {
    part.hidden = part.disabled = (part.dataset.goodwill === "only") !== (reason.value === "goodwill");
  }
  form.note.required = "needsNote" in reason.dataset;
}

async function describe(form) {
  const wrong = [...form.querySelectorAll("input:invalid")].find((field) => field !== form.note);
  if (wrong) return { text: `${wrong.labels[0].textContent.trim()}: ${wrong.validationMessage}` };
  const asked = proposal(form);
  if (asked.terms.lines?.length === 0) return { text: "Choose at least one item." };
  const { answer, trouble } = await call("POST", "/v1/approvals/quote", asked);
  if (trouble) return { text: trouble };
  const { verdict, text, rule } = answer;
  if (verdict === "allowed") return { text: `${text}\nRule: ${rule}`, allowed: true };
  return { text: verdict in VERDICTS ? `${VERDICTS[verdict]}\n“${text}”` : text };
}

function proposal(form) {
  const filled = [...new FormData(form)].filter(([, value]) => value.trim());
  const { reason, method, amount_major, starts_at, note, ...address } = Object.fromEntries(filled);
  const terms = {
    method,
    lines: form.querySelector("#lines:enabled") ? chosenLines(form) : undefined,
    address: Object.keys(address).length ? address : undefined,
    starts_at: starts_at && inZone(starts_at, form.dataset.timeZone),
  };
  return { kind: form.dataset.kind, order_id: form.dataset.order, reason, amount_major, terms };
}

/** Reads "2027-03-01T09:30" on the shop's clock, which may not be this browser's. */
function inZone(wallTime, timeZone) {
  const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  const offsetAt = (moment) => format.format(new Date(moment)).split("GMT")[1] || "Z";
  // Twice, because the first guess may fall on the other side of a clock change.
  return wallTime + offsetAt(wallTime + offsetAt(`${wallTime}Z`));
}
