// Where each request stands, and the card that shows it.

import { badge, button, element, text } from "./dom.js";
import { capitalized, money } from "./format.js";

// `rank` only grows over a request's life. `reached` counts the card's steps that are done.
const OF_A_REFUND = {
  pending: { rank: 0, reached: 1, label: "Waiting for review", tone: "warn", note: "Nothing is paid until a person approves it." },
  withdrawing: { rank: 0, reached: 1, label: "Being withdrawn", tone: "warn", note: "You asked to take this request back." },
  approved: { rank: 1, reached: 2, label: "Approved", tone: "info", note: "A person approved it. The payment is next." },
  awaiting_return: { rank: 1, reached: 2, label: "Send the goods back", tone: "warn", note: "Approved. It is paid once the goods reach us." },
  paid: { rank: 2, reached: 3, label: "Refund issued", tone: "good", note: "Approved by a person, and issued." },
  rejected: { rank: 2, reached: 1, stopped: "Declined", label: "Declined", tone: "bad", note: "A person declined it. Nothing was paid." },
  withdrawn: { rank: 2, reached: 1, stopped: "Withdrawn", label: "Withdrawn", note: "You took this request back. Nothing was paid." },
  expired: { rank: 2, reached: 1, stopped: "Expired", label: "Expired", note: "Nobody reviewed it in time. You can ask again." },
  never_arrived: { rank: 2, reached: 2, stopped: "Expired", label: "Expired", note: "The goods did not reach us in time." },
  superseded: { rank: 3, reached: 1, stopped: "Closed", label: "Closed", note: "The order changed after you asked." },
  failed: { rank: 3, reached: 2, stopped: "Failed", label: "Payment failed", tone: "bad", note: "Our team has been told and will follow up." },
};
const OF_OTHER_KINDS = {
  pending: { note: "Nothing changes until a person approves it." },
  approved: { note: "A person approved it. We'll tell you here when it is done." },
  awaiting_return: { note: "Approved. It goes ahead once the goods reach us." },
  paid: { label: "Done", note: "Approved by a person, and carried out." },
  rejected: { note: "A person declined it. Nothing was changed." },
  withdrawn: { note: "You took this request back. Nothing was changed." },
  failed: { label: "Not carried out" },
};
// For the kinds whose own names read badly.
const TITLES = { reschedule: "New time", subscription_cancel: "Cancellation" };

export const standing = ({ state, isRefund }) => ({ ...OF_A_REFUND[state], ...(!isRefund && OF_OTHER_KINDS[state]) });

const rank = (state) => OF_A_REFUND[state].rank;

/** One of an order's `refunds`, which lists its requests of every kind. */
export function onOrder(stored, order) {
  let { state } = stored;
  if (state === "approved" && stored.payout_status === "awaiting_return") state = "awaiting_return";
  if (state === "expired" && stored.payout_status) state = "never_arrived";
  return { ...stored, id: stored.approval_id, order, state, isRefund: stored.kind === "refund" };
}

/** The ids of the requests that a message is about. */
export const idsIn = ({ approval_id, requests }) =>
  [...new Set([approval_id, ...requests.map((each) => each.approval_id)])].filter(Boolean);

function stateTold({ outcome }) {
  const state = outcome?.replace(/^(refund|request)_/, "").replace("done", "paid");
  return state in OF_A_REFUND ? state : null;
}

/** The requests that the messages mention. Either source can be ahead, so the later state wins. */
export function requestsIn(messages, orders) {
  const told = new Map();
  for (const message of messages) {
    const state = stateTold(message);
    for (const id of idsIn(message)) {
      const known = told.get(id) ?? { isRefund: !message.outcome.startsWith("request_") };
      const later = state && (!known.state || rank(state) >= rank(known.state));
      told.set(id, later ? { ...known, state } : known);
    }
  }
  const all = orders.flatMap((order) => order.refunds.map((each) => onOrder(each, order)));
  return [...told].flatMap(([id, { state, isRefund }]) => {
    const stored = all.find((each) => each.id === id);
    if (state && (!stored || rank(stored.state) < rank(state))) return [{ id, isRefund, ...stored, state, behind: true }];
    // Only its payout says whether the goods must come back first.
    return stored ? [{ ...stored, behind: stored.state === "approved" && !stored.payout_status }] : [];
  });
}

export const amountOf = (request) => money(request.approved_minor ?? request.amount_minor, request.order);

export function titleOf(request) {
  if (request.isRefund) return request.order ? amountOf(request) : "Refund";
  return TITLES[request.kind] ?? capitalized(request.kind ?? "request");
}

function detailsOf(request) {
  const { order, terms, summary, approved_minor: approved, amount_minor: asked, due_minor: due } = request;
  if (request.isRefund) {
    const less = approved && approved < asked ? `, of ${money(asked, order)} requested` : "";
    return [`${terms.method === "store_credit" ? "Store credit" : "Refund"} for ${order.id}${less}`];
  }
  return [
    summary[0].toUpperCase() + summary.slice(1),
    !summary.includes(order.id) && `Order ${order.id}`,
    (approved ?? asked) > 0 && `Back to you: ${amountOf(request)}`,
    due > 0 && `To pay to the shop: ${money(due, order)}`,
  ];
}

export function withdrawButton(request, withdraw) {
  if (request.state !== "pending") return null;
  return button("button.small.withdraw", () => withdraw(request), "Withdraw");
}

export function requestCard(request, withdraw) {
  const { label, tone, note, reached, stopped } = standing(request);
  const steps = ["Requested", "Approved", request.isRefund ? "Issued" : "Done"].map((name, place) => {
    if (place < reached) return text("li.done", name);
    return place === reached && stopped ? text("li.stopped", stopped) : text("li", name);
  });
  const details = request.order ? detailsOf(request).filter(Boolean) : [];
  return [
    element("div.card-top", {}, text(request.isRefund ? "p.amount" : "p.kind", titleOf(request)), badge(label, tone)),
    ...details.map((each) => text("p.muted.as-written", each)),
    element("ol.steps", { ariaHidden: "true" }, ...steps),
    element("div.card-foot", {}, text("p", note), withdrawButton(request, withdraw)),
  ];
}
