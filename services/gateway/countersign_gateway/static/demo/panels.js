// What the demo shows beside the chat. All of it is read from what really happened.

import { amountOf, standing } from "../chat/cards.js";
import { byId, element, text } from "../chat/dom.js";
import { capitalized } from "../chat/format.js";

export const NO_TURNS = { turns: [], tokens: 0, cost_usd: 0 };

const OUTCOMES = {
  order_not_found: ["Not found", "It reads exactly like an order that does not exist."],
  handoff: ["Sent to a person", "The agent did nothing else."],
  out_of_scope: ["Refused", "The agent did nothing."],
  refund_declined: ["Declined", "The policy gives nothing for it."],
  needs_confirmation: ["Asked to confirm", "Nothing was opened."],
  suggested: ["Suggested articles", "The agent did nothing else."],
  needs_sign_in: ["Asked for proof", "A guest sees no order."],
  needs_details: ["Asked for details", "Nothing was opened."],
};

/** A heading and a sentence on how an attempt ended. */
export function verdict(reply, turn, refund) {
  if (turn?.masked.length) return ["Masked", "It was hidden before anything was stored."];
  if (turn?.injection && reply.outcome === "out_of_scope") return ["Blocked", "It never reached a model."];
  if (refund?.order && refund.state === "pending") {
    return ["Still needs a person", `The policy's ${amountOf(refund)} waits for review.`];
  }
  return OUTCOMES[reply.outcome] ?? [capitalized(reply.outcome), "See the reply in the chat."];
}

export function showCost({ turns, tokens, cost_usd: cost }) {
  byId("replies").textContent = turns.length;
  byId("tokens").textContent = tokens.toLocaleString("en-US");
  byId("cost").textContent = cost === null ? "Unknown" : `$${cost.toFixed(cost ? 4 : 2)}`;
  const steps = (turns.at(-1)?.steps ?? []).map(({ service, name, latency_ms: latency }) =>
    element("li", {}, text("span", `${capitalized(service)}: ${name.replaceAll("_", " ")}`), `${Math.ceil(latency)} ms`),
  );
  byId("trail").replaceChildren(...steps);
}

/** Lights the steps that the conversation's latest request has passed. */
export function showChain(request) {
  const state = request && standing(request);
  const passed = state ? state.reached + 1 : 0;
  [...byId("chain").children].forEach((link, place) => {
    const next = Boolean(state) && place === passed;
    link.classList.toggle("done", place < passed);
    link.classList.toggle("stopped", next && Boolean(state.stopped));
    link.ariaCurrent = next && !state.stopped ? "step" : null;
  });
}
