// Draws one message.

import { button, element, text } from "./dom.js";
import { when } from "./format.js";

export function speaker({ role, author }) {
  if (role === "person") return author ? `${author}, from our team` : "Our team";
  if (role === "customer") return "You";
  return author ? `Assistant, checked by ${author}` : "Assistant";
}

/** `addressOf` gives a citation's address, or nothing if `read` must show it in the page. */
export function messageItem(message, { addressOf, read, photo }) {
  const sources = message.citations.map((citation) => {
    const { title, section } = citation;
    const label = [text("b", title), section && section !== title && text("span", section)];
    const href = addressOf(citation);
    return href
      ? element("a.source", { href, target: "_blank", rel: "noopener noreferrer" }, ...label)
      : button("button.source", () => read(citation), ...label);
  });
  return element(
    `li.message.${message.role}`,
    {},
    element(
      "p.byline",
      {},
      text("b", speaker(message)),
      element("time", { dateTime: message.created_at }, when(message.created_at)),
    ),
    ...(message.attachments.length ? message.attachments.map(photo) : [text("p.bubble.as-written", message.text)]),
    sources.length && element("div.sources", { role: "group", ariaLabel: "Sources" }, ...sources),
  );
}

export function unsentItem(outgoing, retry) {
  return element(
    "li.message.customer",
    {},
    text("p.byline", outgoing.failure ? "Not sent" : "Sending…"),
    text("p.bubble.as-written", outgoing.text),
    outgoing.failure && button("button.small", retry, "Send again"),
  );
}

/** What is wrong, if anything, in words for the customer. */
export function trouble({ unsent, failure, connected }) {
  const refusal = failure ?? unsent.find((outgoing) => outgoing.failure)?.failure;
  const wait = unsent.find((outgoing) => outgoing.waitSeconds)?.waitSeconds;
  const refusedForm = unsent.find(({ failure, body }) => failure?.status === 422 && !body.message);
  if (refusedForm) return refusedForm.failure.message;
  if (refusal) return explain(refusal);
  if (wait) return `That's a lot of messages at once. We'll send this one in about ${wait} s.`;
  return connected ? "" : "The connection dropped. Reconnecting…";
}

export function explain({ status }) {
  if (status === 401) return "You've been signed out. Sign in again to carry on.";
  if (status === 404) return "That is no longer available.";
  if (status === 413 || status === 422) return "We can't take that message. Try a shorter, plainer one.";
  if (status === 429) return "That's a lot at once. Please try again in a minute.";
  return "We can't reach support just now. Please try again in a moment.";
}
