// Approves the requests that the summary lists, at its amounts, and says how each one went.

import { call } from "./api.js";
import { untick } from "./ticks.js";

const form = document.getElementById("batch");
const rows = [...document.querySelectorAll("[data-amount]")];
const asked = new URLSearchParams(location.search).getAll("id");

untick(asked.filter((id) => !rows.some((row) => row.dataset.id === id)));

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const requests = rows.map(({ dataset }) => ({ id: dataset.id, amount_minor: Number(dataset.amount) }));
  const controls = form.querySelector("fieldset");
  controls.disabled = true;
  const { answer, trouble } = await call("POST", "/v1/approvals/batch", { requests, note: form.note.value });
  controls.disabled = false;
  form.querySelector(".error").textContent = trouble ?? "";
  if (answer) showResult(answer);
});

function showResult({ approved, not_approved: refused }) {
  untick(asked);
  for (const row of rows) {
    const refusal = refused.find(({ id }) => id === row.dataset.id);
    const outcome = row.querySelector(".outcome");
    outcome.textContent = refusal ? `Not approved. ${refusal.detail}` : "Approved";
    outcome.classList.add("callout", refusal ? "bad" : "good");
  }
  for (const part of document.querySelectorAll("[data-before]")) part.remove();
  const heading = document.querySelector("h1");
  heading.textContent = `${approved.length} approved${refused.length ? `, ${refused.length} not` : ""}`;
  heading.focus();
}
