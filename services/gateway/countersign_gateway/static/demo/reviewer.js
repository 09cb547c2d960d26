// Lets the visitor decide their own request, and send its money. The browser asks the console: the gateway cannot.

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
  approved: {
    title: "Play the shop",
    hint: "With Stripe it would be on its way. This shop sends refunds itself.",
    path: (id) => `payouts/${id}/sent`,
    tooSoon: 409,
    buttons: [["primary", "Mark as sent", {}]],
  },
};

export function staffControls(api, consoleUrl, refund) {
  const part = PARTS[refund.state];
  if (!part) return null;
  const status = element("p", { role: "status" }, part.hint);
  let busy = false;

  async function act(body) {
    if (busy) return;
    busy = true;
    status.textContent = "Recording it…";
    try {
      await record(api, `${consoleUrl}/demo/${part.path(refund.id)}`, body, part.tooSoon);
      status.textContent = "Recorded in the audit log.";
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
