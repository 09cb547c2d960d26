// Where each request stands, and the card that shows it.

import { badge, button, element, text } from "./dom.js";
import { money } from "./format.js";
import { _, N_ } from "./language.js";

// `rank` only grows over a request's life. `reached` counts the card's steps that are done.
const OF_A_REFUND = {
  pending: { rank: 0, reached: 1, label: N_("Waiting for review"), tone: "warn", note: N_("Nothing is paid until a person approves it.") },
  withdrawing: { rank: 0, reached: 1, label: N_("Being withdrawn"), tone: "warn", note: N_("You asked to take this request back.") },
  approved: { rank: 1, reached: 2, label: N_("Approved"), tone: "info", note: N_("A person approved it. The payment is next.") },
  awaiting_return: { rank: 1, reached: 2, label: N_("Send the goods back"), tone: "warn", note: N_("Approved. It is paid once the goods reach us.") },
  paid: { rank: 2, reached: 3, label: N_("Refund issued"), tone: "good", note: N_("Approved by a person, and issued.") },
  rejected: { rank: 2, reached: 1, stopped: N_("Declined"), label: N_("Declined"), tone: "bad", note: N_("A person declined it. Nothing was paid.") },
  withdrawn: { rank: 2, reached: 1, stopped: N_("Withdrawn"), label: N_("Withdrawn"), note: N_("You took this request back. Nothing was paid.") },
  expired: { rank: 2, reached: 1, stopped: N_("Expired"), label: N_("Expired"), note: N_("Nobody reviewed it in time. You can ask again.") },
  never_arrived: { rank: 2, reached: 2, stopped: N_("Expired"), label: N_("Expired"), note: N_("The goods did not reach us in time.") },
  superseded: { rank: 3, reached: 1, stopped: N_("Closed"), label: N_("Closed"), note: N_("The order changed after you asked.") },
  failed: { rank: 3, reached: 2, stopped: N_("Failed"), label: N_("Payment failed"), tone: "bad", note: N_("Our team has been told and will follow up.") },
};
const OF_OTHER_KINDS = {
  pending: { note: N_("Nothing changes until a person approves it.") },
  approved: { note: N_("A person approved it. We'll tell you here when it is done.") },
  awaiting_return: { note: N_("Approved. It goes ahead once the goods reach us.") },
  paid: { label: N_("Done"), note: N_("Approved by a person, and carried out.") },
  rejected: { note: N_("A person declined it. Nothing was changed.") },
  withdrawn: { note: N_("You took this request back. Nothing was changed.") },
  failed: { label: N_("Not carried out") },
};
const TITLES = {
  exchange: N_("Exchange"),
  item_change: N_("Item change"),
  address_change: N_("Address change"),
  reschedule: N_("New time"),
  subscription_cancel: N_("Cancellation"),
};

export const standing = ({ state, isRefund }) => ({ ...OF_A_REFUND[state], ...(!isRefund && OF_OTHER_KINDS[state]) });

const rank = (state) => OF_A_REFUND[state].rank;

/** One of an order's `refunds`, which lists its requests of every kind. */
export function onOrder(stored, order) {
  let { state } = stored;
  if (state === "approved" && stored.payout_status === "awaiting_return") state = "awaiting_return";
  if (state === "expired" && stored.payout_status) state = "never_arrived";
  return { ...stored, id: stored.approval_id, order, state, isRefund: stored.kind === "refund" };
}

/** What a message says of each request. Its outcome is about one at most, and a proposal is none yet. */
function newsIn({ approval_id: id, outcome, requests }) {
  const opened = requests
    .filter((each) => each.approval_id)
    .map(({ approval_id, kind }) => ({ id: approval_id, kind, isRefund: kind === "refund", state: "pending" }));
  if (!id || opened.some((each) => each.id === id)) return opened;
  const state = outcome.replace(/^(refund|request)_/, "").replace("done", "paid");
  return [{ id, isRefund: !outcome.startsWith("request_"), state: state in OF_A_REFUND ? state : null }, ...opened];
}

export const idsIn = (message) => newsIn(message).map(({ id }) => id);

/** The requests that the messages mention. Either source can be ahead, so the later state wins. */
export function requestsIn(messages, orders) {
  const told = new Map();
  for (const news of messages.flatMap(newsIn)) {
    const known = told.get(news.id) ?? news;
    const later = news.state && (!known.state || rank(news.state) >= rank(known.state));
    told.set(news.id, later ? { ...known, state: news.state } : known);
  }
  const all = orders.flatMap((order) => order.refunds.map((each) => onOrder(each, order)));
  return [...told].flatMap(([id, { state, ...known }]) => {
    const stored = all.find((each) => each.id === id);
    if (state && (!stored || rank(stored.state) < rank(state))) return [{ ...known, ...stored, state, behind: true }];
    // Only its payout says whether the goods must come back first.
    return stored ? [{ ...stored, behind: stored.state === "approved" && !stored.payout_status }] : [];
  });
}

export const amountOf = (request) => money(request.approved_minor ?? request.amount_minor, request.order);

export function titleOf(request) {
  if (request.isRefund) return request.order ? amountOf(request) : _("Refund");
  return request.kind in TITLES ? _(TITLES[request.kind]) : _("Request");
}

function detailsOf(request) {
  const { order, terms, summary, approved_minor: approved, amount_minor: asked, due_minor: due } = request;
  const gaps = { order: order.id };
  if (request.isRefund) {
    const what = terms.method === "store_credit" ? _("Store credit for {order}", gaps) : _("Refund for {order}", gaps);
    return [approved && approved < asked ? _("{refund}, of {amount} requested", { refund: what, amount: money(asked, order) }) : what];
  }
  return [
    summary[0].toUpperCase() + summary.slice(1),
    !summary.includes(order.id) && _("Order {order}", gaps),
    (approved ?? asked) > 0 && _("Back to you: {amount}", { amount: amountOf(request) }),
    due > 0 && _("To pay to the shop: {amount}", { amount: money(due, order) }),
  ];
}

export function withdrawButton(request, withdraw) {
  if (request.state !== "pending") return null;
  return button("button.small.withdraw", () => withdraw(request), _("Withdraw"));
}

export function requestCard(request, withdraw) {
  const { label, tone, note, reached, stopped } = standing(request);
  const steps = [_("Requested"), _("Approved"), request.isRefund ? _("Issued") : _("Done")].map((name, place) => {
    if (place < reached) return text("li.done", name);
    return place === reached && stopped ? text("li.stopped", _(stopped)) : text("li", name);
  });
  const details = request.order ? detailsOf(request).filter(Boolean) : [];
  return [
    element("div.card-top", {}, text(request.isRefund ? "p.amount" : "p.kind", titleOf(request)), badge(_(label), tone)),
    ...details.map((each) => text("p.muted.as-written", each)),
    element("ol.steps", { ariaHidden: "true" }, ...steps),
    element("div.card-foot", {}, text("p", _(note)), withdrawButton(request, withdraw)),
  ];
}
