// Where each refund stands, and the card that shows it.

import { badge, element, text } from "./dom.js";
import { money } from "./format.js";

// `rank` only grows over a refund's life. `reached` counts the card's steps that are done.
export const STATES = {
  pending: { rank: 0, reached: 1, label: "Waiting for review", tone: "warn", note: "Nothing is paid until a person approves it." },
  withdrawing: { rank: 0, reached: 1, label: "Being withdrawn", tone: "warn", note: "You asked to take this request back." },
  approved: { rank: 1, reached: 2, label: "Approved", tone: "info", note: "A person approved it. The payment is next." },
  paid: { rank: 2, reached: 3, label: "Refund issued", tone: "good", note: "Approved by a person, and issued." },
  rejected: { rank: 2, reached: 1, stopped: "Declined", label: "Declined", tone: "bad", note: "A person declined it. Nothing was paid." },
  withdrawn: { rank: 2, reached: 1, stopped: "Withdrawn", label: "Withdrawn", note: "You took this request back. Nothing was paid." },
  expired: { rank: 2, reached: 1, stopped: "Expired", label: "Expired", note: "Nobody reviewed it in time. You can ask again." },
  superseded: { rank: 3, reached: 1, stopped: "Closed", label: "Closed", note: "The order changed after you asked." },
  failed: { rank: 3, reached: 2, stopped: "Failed", label: "Payment failed", tone: "bad", note: "Our team has been told and will follow up." },
};
const STEPS = ["Requested", "Approved", "Issued"];

const stateTold = ({ outcome }) => {
  const state = outcome?.replace("refund_", "");
  return state in STATES ? state : null;
};

/** The refunds that the messages mention. Either source can be ahead, so the later state wins. */
export function refundsIn(messages, orders) {
  const told = new Map();
  for (const message of messages.filter((each) => each.approval_id)) {
    const known = told.get(message.approval_id);
    const state = stateTold(message);
    const later = state && (!known || STATES[state].rank >= STATES[known].rank);
    told.set(message.approval_id, later ? state : known);
  }
  return [...told].flatMap(([id, state]) => {
    const isIt = (refund) => refund.approval_id === id;
    const order = orders.find((each) => each.refunds.some(isIt));
    const stored = order?.refunds.find(isIt);
    const behind = Boolean(state) && (!stored || STATES[stored.state].rank < STATES[state].rank);
    return behind || stored ? [{ ...stored, id, order, behind, state: behind ? state : stored.state }] : [];
  });
}

export const amountOf = (refund, order = refund.order) =>
  money(refund.approved_minor ?? refund.amount_minor, order);

export function refundCard(refund) {
  const { label, tone, note, reached, stopped } = STATES[refund.state];
  const { order, approved_minor: approved, amount_minor: asked } = refund;
  const less = order && approved && approved < asked ? `, of ${money(asked, order)} requested` : "";
  const steps = STEPS.map((name, place) => {
    if (place < reached) return text("li.done", name);
    return place === reached && stopped ? text("li.stopped", stopped) : text("li", name);
  });
  return [
    element(
      "div.refund-top",
      {},
      text("p.amount", order ? amountOf(refund) : "Refund"),
      badge(label, tone),
    ),
    order && text("p.muted.as-written", `Refund for ${order.id}${less}`),
    element("ol.steps", { ariaHidden: "true" }, ...steps),
    text("p.refund-note", note),
  ].filter(Boolean);
}
