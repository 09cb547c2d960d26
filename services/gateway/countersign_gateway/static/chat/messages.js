// Draws one message.

import { isUnrenewed } from "./api.js";
import { button, element, text } from "./dom.js";
import { when } from "./format.js";
import { _ } from "./language.js";

function speaker({ role, author }) {
  if (role === "person") return author ? _("{name}, from our team", { name: author }) : _("Our team");
  if (role === "customer") return _("You");
  return author ? _("Assistant, checked by {name}", { name: author }) : _("Assistant");
}

/** For a screen reader, which would not otherwise learn that buttons have appeared. */
export function announcement(message) {
  const labels = message.choices.map(({ label }) => label).join("; ");
  const said = `${speaker(message)}: ${message.text}`;
  return labels ? `${said} ${_("Buttons: {labels}.", { labels })}` : said;
}

export function choiceButtons({ choices }, pick) {
  const buttons = choices.map(({ label }) => button("button.as-written", (event) => pick(label, event), label));
  return element("div.choices", { role: "group", ariaLabel: _("Choices") }, ...buttons);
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
    sources.length && element("div.sources", { role: "group", ariaLabel: message.outcome === "suggested" ? _("Suggested articles") : _("Sources") }, ...sources),
  );
}

export function unsentItem(outgoing, retry) {
  return element(
    "li.message.customer",
    {},
    text("p.byline", outgoing.failure ? _("Not sent") : _("Sending…")),
    text("p.bubble.as-written", outgoing.text),
    outgoing.failure && button("button.small", retry, _("Send again")),
  );
}

/** What is wrong, if anything, in words for the customer. */
export function trouble({ unsent, failure, interruption }) {
  const refusal = failure ?? unsent.find((outgoing) => outgoing.failure)?.failure;
  const wait = unsent.find((outgoing) => outgoing.waitSeconds)?.waitSeconds;
  const refusedForm = unsent.find(({ failure, body }) => failure?.status === 422 && !body.message);
  if (refusedForm) return refusedForm.failure.message;
  if (refusal) return explain(refusal);
  if (wait) return _("That's a lot of messages at once. We'll send this one in about {seconds} s.", { seconds: wait });
  if (isUnrenewed(interruption) || unsent.some(({ renewing }) => renewing)) return renewing();
  return interruption ? _("The connection dropped. Reconnecting…") : "";
}

export const renewing = () => _("We couldn't renew your sign-in, and are trying again. If this goes on, sign in again.");

export function explain({ status, retryAfter }) {
  if (status === 401) return _("You've been signed out. Sign in again to carry on.");
  if (status === 404) return _("That is no longer available.");
  if (status === 413 || status === 422) return _("We can't take that message. Try a shorter, plainer one.");
  if (status === 429 && retryAfter > 60) return _("That's too many tries for now. Try again in {minutes} min.", { minutes: Math.ceil(retryAfter / 60) });
  if (status === 429) return _("That's a lot at once. Please try again in a minute.");
  return _("We can't reach support just now. Please try again in a moment.");
}
