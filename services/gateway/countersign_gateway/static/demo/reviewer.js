// Lets the visitor decide their own request. The browser asks the console: the gateway cannot.

import { isPassing, pause } from "../chat/api.js";
import { button, element, text } from "../chat/dom.js";

const ATTEMPTS = 20;

export function reviewerControls(api, consoleUrl, refund) {
  const status = element("p", { role: "status" }, "In a real shop, only your staff can do this.");
  let busy = false;

  async function decide(action) {
    if (busy) return;
    busy = true;
    status.textContent = "Recording your decision…";
    try {
      await record(api, `${consoleUrl}/demo/approvals/${refund.id}/decision`, action);
      status.textContent = "Recorded in the audit log.";
    } catch (error) {
      status.textContent = isPassing(error) ? "The console did not answer. Try again." : error.message;
      busy = false;
    }
  }

  return element(
    "div.reviewer",
    { role: "group", ariaLabel: "Play the reviewer" },
    text("b", "Play the reviewer"),
    status,
    button("button.primary", () => decide("approve"), "Approve"),
    button("button.danger", () => decide("reject"), "Reject"),
  );
}

async function record(api, address, action) {
  for (let attempt = 1; ; attempt += 1) {
    try {
      return await api.post(address, { action });
    } catch (error) {
      // The request reaches the console a moment after the customer hears of it.
      if (error.status !== 404 || attempt === ATTEMPTS) throw error;
      await pause(500);
    }
  }
}
