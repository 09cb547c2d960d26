// The customer's orders, each with the buttons that apply to it.

import { onOrder, standing, titleOf, withdrawButton } from "./cards.js";
import { badge, button, element, text } from "./dom.js";
import { requestForm } from "./form.js";
import { day, money } from "./format.js";
import { _, N_ } from "./language.js";
import { closingFirst, listOr, show } from "./sheet.js";

const STATUSES = {
  pending: { label: N_("Pending"), tone: "warn" },
  shipped: { label: N_("Shipped"), tone: "info" },
  scheduled: { label: N_("Scheduled"), tone: "info" },
  delivered: { label: N_("Delivered"), tone: "good" },
  active: { label: N_("Active"), tone: "good" },
  completed: { label: N_("Completed") },
  cancelled: { label: N_("Cancelled") },
};

export function showOrders(chat) {
  return show(_("Your orders"), async () => {
    const { items, time_zone } = await chat.api.get("/v1/orders?offers=true");
    return listOr(_("You have no orders yet."), items.map((order) => orderItem(chat, { ...order, time_zone })));
  });
}

function orderItem(chat, order) {
  const lines = order.lines.map(({ name, quantity }) => (quantity > 1 ? `${quantity} × ${name}` : name));
  const ask = closingFirst(() => chat.send(_("What is the status of {order}?", { order: order.id })));
  const asking = button("button.small", ask, _("Ask"));
  asking.ariaLabel = _("Ask about {order}", { order: order.id });
  return element(
    "li.order",
    {},
    text("b.as-written", lines.join(", ")),
    text("b.total", money(order.total_minor, order)),
    text("p.muted.as-written", [order.id, dateOf(order)].filter(Boolean).join(" · ")),
    badge(_(STATUSES[order.status].label), STATUSES[order.status].tone),
    ...order.refunds.map((each) => requestRow(chat, onOrder(each, order))),
    element("div.actions", { role: "group", ariaLabel: _("Order {order}", { order: order.id }) }, ...offerButtons(chat, order), asking),
  );
}

function requestRow(chat, request) {
  const { label, tone } = standing(request);
  const name = `${titleOf(request)} · ${_(label)}`;
  const withdraw = withdrawButton(request, closingFirst(() => chat.withdraw(request)));
  if (withdraw) withdraw.ariaLabel = _("Withdraw: {request}, order {order}", { request: titleOf(request), order: request.order.id });
  return element("p.actions", {}, badge(name, tone), withdraw);
}

function offerButtons(chat, order) {
  const isClaim = ({ reason }) => reason !== "changed_mind";
  const claims = order.offers.filter(isClaim);
  const forms = order.offers.filter((offer) => !isClaim(offer)).map((offer) => [offer.label, [offer]]);
  if (claims.length) forms.push([_("Report a problem"), claims]);
  return forms.map(([label, offers]) => {
    const open = () => show(`${label} · ${order.id}`, async () => [requestForm(chat, order, offers, () => showOrders(chat))]);
    return button("button.small", open, label);
  });
}

/** On the shop's clock, as the agent's sentences are. */
function dateOf({ status, starts_in_words, ends_at, shipped_at, delivered_at, renews_at, placed_at, time_zone }) {
  const on = (what, moment) => moment && _(what, { date: day(moment, time_zone) });
  return (
    starts_in_words ||
    on(new Date(ends_at) > Date.now() ? N_("Ends {date}") : N_("Ended {date}"), ends_at) ||
    on(N_("Delivered {date}"), delivered_at) ||
    on(N_("Sent {date}"), shipped_at) ||
    (status === "active" && on(N_("Renews {date}"), renews_at)) ||
    on(N_("Placed {date}"), placed_at)
  );
}
