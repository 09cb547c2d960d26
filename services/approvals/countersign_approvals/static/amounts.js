// Reads a typed amount back as the server understands it, before its button can be pressed.

import { call, foretell } from "./api.js";

export function readAmountsBack() {
  for (const type of ["input", "focusin"]) {
    document.addEventListener(type, ({ target }) => {
      const box = target.closest("[data-reads-back]");
      if (!box || !target.matches("input")) return;
      // Coming back to the field tries again, as after a lost connection or a restored value.
      const isStuck = amountIn(box) && box.querySelector("[data-foretold]").disabled;
      if (type === "input" || isStuck) foretell(box, () => describe(box));
    });
  }
}

const amountIn = (box) => box.querySelector('[name="amount_major"]').value.trim();

async function describe(box) {
  const { readsBack, ifEmpty, mostMinor = Infinity, most } = box.dataset;
  const currency = box.dataset.currency ?? box.querySelector('[name="currency"]').value.trim();
  if (currency.length < 3) return { text: "Type the currency's three letters, such as USD." };
  if (!amountIn(box)) return { text: ifEmpty ?? "", allowed: Boolean(ifEmpty) };
  const { answer, trouble } = await call("POST", "/v1/amounts", { currency, amount_major: amountIn(box) });
  if (trouble) return { text: trouble };
  if (!answer.amount_minor) return { text: "Type more than zero." };
  if (answer.amount_minor > mostMinor) return { text: `${answer.text} is more than the ${most} that can be approved.` };
  return { text: readsBack.replace("{}", () => answer.text), allowed: true };
}
