// What a guest is asked for below the conversation: a mailed code, or where to send a reply.

import { button, byId, element, labelled, scrollToEnd, text } from "./dom.js";
import { awaitedCode, confirmAddress } from "./guest.js";
import { _, language } from "./language.js";
import { explain } from "./messages.js";
import { showOrders } from "./orders.js";

const FORM_AFTER = { needs_sign_in: "code", handoff: "reply", in_review: "reply" };
const LOOKS_LIKE = { email: /^[^\s@]+@[^\s@]+\.[^\s@]+$/, code: /^\d{3} ?\d{3}$/ };

export class GuestForms {
  #chat;
  #box = byId("guest-form");
  #shown;
  /** The latest message that called for a form, when they asked to see their orders. */
  #ordersWanted = null;

  constructor(chat) {
    this.#chat = chat;
  }

  reset() {
    this.#shown = this.#ordersWanted = null;
  }

  /** Returns whether there is a way to them. */
  leadToOrders() {
    if (byId("chat").dataset.codes !== "true") return false;
    this.#ordersWanted = { after: this.#prompt };
    this.draw();
    this.#box.querySelector("input")?.focus();
    return true;
  }

  /** An address or a code is as often typed as a message. Returns whether the form took it. */
  takes(words) {
    const input = this.#box.querySelector("input");
    if (!input || this.#kind !== "code" || !LOOKS_LIKE[input.name].test(words)) return false;
    input.value = words;
    input.form.requestSubmit();
    return true;
  }

  draw() {
    if (this.#ordersWanted?.after !== this.#prompt) this.#ordersWanted = null;
    const kind = this.#kind;
    const shown = `${kind} ${language()}`;
    if (shown === this.#shown) return;
    this.#shown = shown;
    this.#box.replaceChildren();
    if (kind === "code") awaitedCode.get() ? this.#askForCode(awaitedCode.get()) : this.#askForAddress();
    if (kind === "reply") this.#offerReply(shown);
  }

  get #kind() {
    return this.#chat.api.isGuest && (this.#ordersWanted ? "code" : FORM_AFTER[this.#prompt?.outcome]);
  }

  get #prompt() {
    return this.#chat.conversation.messages.findLast(({ outcome }) => outcome in FORM_AFTER);
  }

  #askForAddress(typed = "") {
    const input = emailInput(typed);
    this.#put(
      form(_("The email address you ordered with"), input, _("Send me a code"), async () => {
        const email = input.value;
        const { wait_seconds: wait } = await this.#chat.api.post("/v1/guests/codes", { email });
        if (wait) return _("That's too many codes for now. Try again in {minutes} min, or ask for a person.", { minutes: Math.ceil(wait / 60) });
        awaitedCode.set(email);
        this.#askForCode(email);
      }),
    );
  }

  #askForCode(email) {
    const input = element("input", { name: "code", required: true, inputMode: "numeric", autocomplete: "one-time-code", maxLength: 12 });
    const sent = text("p.as-written", _("If {address} has orders with us, a code is on its way. It works for 10 minutes.", { address: email }));
    sent.id = "code-sent";
    input.setAttribute("aria-describedby", sent.id);
    const again = () => {
      awaitedCode.set(null);
      this.#askForAddress(email);
      this.#box.querySelector("input").focus();
    };
    const confirm = async () => {
      const wantsOrders = this.#ordersWanted && this.#prompt?.outcome !== "needs_sign_in";
      const hadFocus = this.#box.contains(document.activeElement);
      await confirmAddress(this.#chat, email, input.value);
      if (wantsOrders) showOrders(this.#chat);
      else if (hadFocus) byId("scroller").focus({ preventScroll: true });
    };
    this.#put(sent, form(_("Six-digit code"), input, _("Confirm"), confirm), button("button.small", again, _("Get a new code")));
  }

  async #offerReply(shown) {
    const { api, conversation } = this.#chat;
    const path = `/v1/conversations/${conversation.id}/reply-address`;
    const { email } = await api.get(path).catch(() => ({}));
    if (shown !== this.#shown || conversation !== this.#chat.conversation) return;
    if (email) this.#showReplyAddress(path, email);
    else this.#askForReplyAddress(path);
  }

  #askForReplyAddress(path, typed = "") {
    const input = emailInput(typed);
    const save = async () => {
      const { email } = await this.#chat.api.post(path, { email: input.value });
      this.#showReplyAddress(path, email);
    };
    this.#put(form(_("Can't wait here? Leave your email address for our reply"), input, _("Save"), save));
  }

  #showReplyAddress(path, email) {
    const change = button("button.small", () => this.#askForReplyAddress(path, email), _("Change the email address"));
    const saved = text("p.as-written", _("If you leave, our team can reply to {address}.", { address: email }));
    this.#put(saved, change);
  }

  #put(...parts) {
    const hadFocus = this.#box.contains(document.activeElement);
    this.#box.replaceChildren(...parts);
    if (hadFocus) this.#box.querySelector("input, button").focus({ preventScroll: true });
    scrollToEnd();
  }
}

// Not `type: "email"`, which refuses or rewrites an address with accents.
const emailInput = (value) =>
  element("input", { name: "email", value, required: true, inputMode: "email", autocomplete: "email", autocapitalize: "none", spellcheck: false });

/** `submit` may resolve to what is wrong. */
function form(label, input, action, submit) {
  const mistake = element("p.mistake", { role: "alert" });
  let busy = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    mistake.textContent = "";
    mistake.textContent = (await submit().catch(whyNot)) ?? "";
    scrollToEnd();
    busy = false;
  }
  return element("form", { onsubmit }, labelled(label, input), text("button.primary", action), mistake);
}

function whyNot(error) {
  if (error.status === 401) return _("That code is wrong, or no longer works.");
  if (error.status === 422) return _("That does not look like an email address.");
  return explain(error);
}
