// The customer's orders, each with the buttons that apply to it.

import { onOrder, standing, titleOf, withdrawButton } from "./cards.js";
import { badge, button, element, text } from "./dom.js";
import { requestForm } from "./form.js";
import { capitalized, day, inZone, money } from "./format.js";
import { closingFirst, listOr, show } from "./sheet.js";

const STATUS_TONES = { pending: "warn", shipped: "info", scheduled: "info", delivered: "good", active: "good" };

export function showOrders(chat) {
  return show("Your orders", async () => {
    const { items, time_zone } = await chat.api.get("/v1/orders?offers=true");
    return listOr("You have no orders yet.", items.map((order) => orderItem(chat, { ...order, time_zone })));
  });
}

function orderItem(chat, order) {
  const lines = order.lines.map(({ name, quantity }) => (quantity > 1 ? `${quantity} × ${name}` : name));
  const ask = closingFirst(() => chat.send(`What is the status of ${order.id}?`));
  const asking = button("button.small", ask, "Ask");
  asking.ariaLabel = `Ask about ${order.id}`;
  return element(
    "li.order",
    {},
    text("b.as-written", lines.join(", ")),
    text("b.total", money(order.total_minor, order)),
    text("p.muted.as-written", [order.id, dateOf(order)].filter(Boolean).join(" · ")),
    badge(capitalized(order.status), STATUS_TONES[order.status]),
    ...order.refunds.map((each) => requestRow(chat, onOrder(each, order))),
    element("div.actions", { role: "group", ariaLabel: `Order ${order.id}` }, ...offerButtons(chat, order), asking),
  );
}

function requestRow(chat, request) {
  const { label, tone } = standing(request);
  const name = `${titleOf(request)} · ${label}`;
  const withdraw = withdrawButton(request, closingFirst(() => chat.withdraw(request)));
  if (withdraw) withdraw.ariaLabel = `Withdraw: ${titleOf(request)}, order ${request.order.id}`;
  return element("p.actions", {}, badge(name, tone), withdraw);
}

function offerButtons(chat, order) {
  const isClaim = ({ reason }) => reason !== "changed_mind";
  const claims = order.offers.filter(isClaim);
  const forms = order.offers.filter((offer) => !isClaim(offer)).map((offer) => [offer.label, [offer]]);
  if (claims.length) forms.push(["Report a problem", claims]);
  return forms.map(([label, offers]) => {
    const open = () => show(`${label} · ${order.id}`, async () => [requestForm(chat, order, offers, () => showOrders(chat))]);
    return button("button.small", open, label);
  });
}

/** On the shop's clock, as the agent's sentences are. */
function dateOf({ status, starts_at, ends_at, shipped_at, delivered_at, renews_at, placed_at, time_zone }) {
  const on = (what, moment) => moment && `${what} ${day(moment, time_zone)}`;
  return (
    (starts_at && inZone(starts_at, time_zone)) ||
    on(new Date(ends_at) > Date.now() ? "Ends" : "Ended", ends_at) ||
    on("Delivered", delivered_at) ||
    on("Sent", shipped_at) ||
    (status === "active" && on("Renews", renews_at)) ||
    on("Placed", placed_at)
  );
}
