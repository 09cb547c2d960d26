// The buttons under an answer, with which the customer says whether it helped.

import { button, byId, element, text } from "./dom.js";
import { _ } from "./language.js";
import { explain } from "./messages.js";

const RATEABLE = ["answered", "suggested", "order_status", "refund_status", "refund_declined", "request_declined"];
const THUMB = "M7 11v9H4v-9zM7 11l4-7c1.5 0 2.5 1 2.2 2.8L12.7 10H18a2 2 0 0 1 2 2.4l-1.2 6a2 2 0 0 1-2 1.6H7";
const SVG = "http://www.w3.org/2000/svg";

// One at a time, so that the last press is the one that is kept.
let sending = Promise.resolve();

/** Gives each answer its buttons, and brings them level with the conversation. */
export function drawRatings(chat) {
  const { messages, unsent, awaitsReply } = chat.conversation;
  const withAPerson = messages.findLastIndex(({ outcome }) => outcome === "handoff" || outcome === "person_reply");
  messages.forEach((message, position) => {
    if (!RATEABLE.includes(message.outcome)) return;
    const item = byId("messages").children[position];
    const group = item.querySelector(".rating") ?? item.appendChild(buttons(chat, message));
    for (const thumb of group.querySelectorAll(".thumb")) thumb.ariaPressed = thumb.value === message.rating;
    const offersAPerson = position > withAPerson && !unsent.length && !awaitsReply;
    group.querySelector(".person-offer").hidden = !(message.rating === "not_helpful" && offersAPerson);
  });
}

function buttons(chat, message) {
  const thumb = (value, label) => {
    const press = () => rate(chat, message, message.rating === value ? null : value);
    return Object.assign(button("button.thumb", press, icon()), { value, title: label, ariaLabel: label });
  };
  const askForAPerson = () => {
    byId("scroller").focus({ preventScroll: true }); // the button is about to go
    chat.send(_("Talk to a person"));
  };
  return element(
    "div.rating",
    { role: "group", ariaLabel: _("Was this helpful?") },
    thumb("helpful", _("Helpful")),
    thumb("not_helpful", _("Not helpful")),
    element("p.person-offer", {}, text("span", _("Sorry about that.")), button("button.small", askForAPerson, _("Talk to a person"))),
  );
}

function icon() {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.classList.add("icon");
  svg.ariaHidden = true;
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", THUMB);
  return svg;
}

function rate(chat, message, rating) {
  const { api, conversation } = chat;
  if (!("keptRating" in message)) message.keptRating = message.rating;
  message.rating = rating;
  chat.tell("");
  if (rating === "not_helpful") {
    byId("announcer").textContent = `${_("Sorry about that.")} ${_("Buttons: {labels}.", { labels: _("Talk to a person") })}`;
  }
  sending = sending.then(async () => {
    try {
      await api.post(`/v1/conversations/${conversation.id}/messages/${message.id}/rating`, { rating });
      message.keptRating = rating;
    } catch (error) {
      if (message.rating === rating) message.rating = message.keptRating;
      chat.tell(explain(error));
    }
  });
}
