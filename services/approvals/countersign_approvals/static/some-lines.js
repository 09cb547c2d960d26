// Approving or receiving only some of a request's lines, with what they come to shown first.

import { call, foretell } from "./api.js";

const counts = (root) => [...root.querySelectorAll("input[data-line]")];
const leftOut = (count) => count.max - count.value;

export const leavesLinesOut = (root) => counts(root).some(leftOut);

export function chosenLines(root) {
  return counts(root)
    .filter((count) => count.value > 0)
    .map(({ dataset, value }) => ({
      line_id: dataset.line,
      quantity: Number(value),
      new_variant_id: dataset.variant || undefined,
    }));
}

export function previewSomeLines() {
  document.addEventListener("input", ({ target }) => {
    const box = target.closest("[data-preview]");
    if (box) foretell(box, () => describe(box));
  });
}

async function describe(box) {
  const wrong = counts(box).find((count) => !count.validity.valid);
  if (wrong) return { text: `${wrong.dataset.name}: ${wrong.validationMessage}` };
  const lines = chosenLines(box);
  if (!lines.length) return { text: "Choose at least one item." };
  const { answer, trouble } = await call("POST", box.dataset.preview, { lines });
  if (trouble) return { text: trouble };
  const freed = counts(box)
    .filter(leftOut)
    .map((count) => `${leftOut(count)} × ${count.dataset.name}`);
  const rest = freed.length ? `Freed, to be asked for again: ${freed.join(", ")}.` : "";
  return { text: `We will ${answer.summary}. ${box.dataset.caveat} ${rest}`, allowed: true };
}
