// Lets the visitor decide their own request, and play the shop's part in it. The browser asks the console: the gateway cannot.

import { isPassing, pause } from "../chat/api.js";
import { button, element, text } from "../chat/dom.js";

const ATTEMPTS = 20;

// `tooSoon` is the console's answer while the news that the customer has is still on its way there.
const PARTS = {
  pending: {
    title: "Play the reviewer",
    hint: "In a real shop, only your staff can do this.",
    path: (id) => `approvals/${id}/decision`,
    tooSoon: 404,
    buttons: [["primary", "Approve", { action: "approve" }], ["danger", "Reject", { action: "reject" }]],
  },
  awaiting_return: {
    title: "Play the shop",
    hint: "In a real shop, staff do this when the parcel arrives.",
    path: (id) => `approvals/${id}/received`,
    tooSoon: 409,
    buttons: [["primary", "Mark as received", {}]],
  },
  approved: {
    title: "Play the shop",
    hint: "With Stripe it would be on its way. This shop sends refunds itself.",
    path: (id) => `payouts/${id}/sent`,
    tooSoon: 409,
    buttons: [["primary", "Mark as sent", {}]],
  },
};
const TASK = {
  ...PARTS.approved,
  hint: "With no shop connected, it is a task for staff.",
  buttons: [["primary", "Mark as done", {}]],
};

export function staffControls(chat, consoleUrl, { id, state, isRefund, behind }) {
  if (behind && state === "approved") return null; // the goods may have to come back first
  const part = state === "approved" && !isRefund ? TASK : PARTS[state];
  if (!part) return null;
  const status = element("p", { role: "status" }, part.hint);
  let busy = false;

  async function act(body) {
    if (busy) return;
    busy = true;
    status.textContent = "Recording it…";
    try {
      await record(chat.api, `${consoleUrl}/demo/${part.path(id)}`, body, part.tooSoon);
      status.textContent = "Recorded in the audit log.";
      // No message tells of goods that have been received.
      chat.refreshOrders((request) => request.id === id && request.state === state);
    } catch (error) {
      status.textContent = isPassing(error) ? "The console did not answer. Try again." : error.message;
      busy = false;
    }
  }

  return element(
    "div.reviewer",
    { role: "group", ariaLabel: part.title },
    text("b", part.title),
    status,
    ...part.buttons.map(([style, label, body]) => button(`button.${style}`, () => act(body), label)),
  );
}

async function record(api, address, body, tooSoon) {
  for (let attempt = 1; ; attempt += 1) {
    try {
      return await api.post(address, body);
    } catch (error) {
      if (error.status !== tooSoon || attempt === ATTEMPTS) throw error;
      await pause(500);
    }
  }
}
