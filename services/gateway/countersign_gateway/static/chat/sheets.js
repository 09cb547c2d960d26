// What opens over the chat: orders, past conversations and articles.

import { badge, button, byId, element, text } from "./dom.js";
import { capitalized, day, money, when } from "./format.js";
import { explain } from "./messages.js";
import { STATES, amountOf } from "./refunds.js";

const STATUS_TONES = { pending: "warn", shipped: "info", scheduled: "info", delivered: "good", active: "good" };

const sheet = byId("sheet");
let latest;

byId("close-sheet").onclick = () => sheet.close();
sheet.onclick = ({ target }) => target === sheet && sheet.close();

async function show(title, load) {
  const body = byId("sheet-body");
  byId("sheet-title").textContent = title;
  body.replaceChildren(text("p.muted", "Loading…"));
  sheet.showModal();
  const loading = (latest = load());
  const content = await loading.catch((error) => [element("p", { role: "alert" }, explain(error))]);
  if (loading !== latest) return;
  body.replaceChildren(...content);
  body.querySelector(".cited")?.scrollIntoView({ block: "nearest" });
}

const closingFirst = (action) => () => {
  sheet.close();
  action();
};

const listOr = (nothing, items) => [items.length ? element("ul.rows", {}, ...items) : text("p.muted", nothing)];

export function showOrders(api, ask) {
  return show("Your orders", async () => {
    const { items } = await api.get("/v1/orders");
    return listOr("You have no orders yet.", items.map((order) => orderItem(order, ask)));
  });
}

function orderItem(order, ask) {
  const lines = order.lines.map(({ name, quantity }) => (quantity > 1 ? `${quantity} × ${name}` : name));
  const refunds = order.refunds.map((refund) => {
    const { label, tone } = STATES[refund.state];
    return badge(`${amountOf(refund, order)} · ${label}`, tone);
  });
  const asking = button("button.small", closingFirst(() => ask(`What is the status of ${order.id}?`)), "Ask");
  asking.ariaLabel = `Ask about ${order.id}`;
  return element(
    "li.order",
    {},
    text("b.as-written", lines.join(", ")),
    text("b.total", money(order.total_minor, order)),
    text("p.muted.as-written", [order.id, dateOf(order)].filter(Boolean).join(" · ")),
    element("p.badges", {}, badge(capitalized(order.status), STATUS_TONES[order.status]), ...refunds),
    asking,
  );
}

function dateOf({ status, starts_at, shipped_at, delivered_at, renews_at, placed_at }) {
  if (starts_at) return when(starts_at);
  if (delivered_at) return `Delivered ${day(delivered_at)}`;
  if (shipped_at) return `Sent ${day(shipped_at)}`;
  if (renews_at && status === "active") return `Renews ${day(renews_at)}`;
  return placed_at && `Placed ${day(placed_at)}`;
}

export function showHistory(api, open) {
  return show("Past conversations", async () => {
    const { items } = await api.get("/v1/conversations");
    const rows = items.map(({ id, opening, updated_at }) => {
      const label = [text("b.as-written", opening), text("span.muted", when(updated_at))];
      return element("li", {}, button("button.row", closingFirst(() => open(id)), ...label));
    });
    return listOr("There are none yet.", rows);
  });
}

export function showArticle(api, citation) {
  return show(citation.title, async () => {
    const { sections } = await api.get(`/v1/articles/${encodeURIComponent(citation.article_id)}`);
    return sections.map(({ headings, text: body }) => {
      const heading = headings.at(-1);
      const cited = heading && (citation.section === heading || citation.section.endsWith(` ${heading}`));
      return element(
        cited ? "section.passage.cited" : "section.passage",
        {},
        heading && heading !== citation.title && text("h3.as-written", heading),
        text("p.as-written", body),
      );
    });
  });
}
