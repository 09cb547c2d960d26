// The chat window: it shows one customer's conversation, and takes what they type.

import { backOff, isPassing, isUnrenewed } from "./api.js";
import { idsIn, requestCard, requestsIn, standing } from "./cards.js";
import { Conversation } from "./conversation.js";
import { byId, element, scrollToEnd } from "./dom.js";
import { GuestForms } from "./guest_forms.js";
import { _, FIRST_LANGUAGE, language, N_, speak } from "./language.js";
import { announcement, choiceButtons, explain, messageItem, renewing, trouble, unsentItem } from "./messages.js";
import { showOrders } from "./orders.js";
import { isTooLarge, photoOf, whyNotTaken } from "./photos.js";
import { drawRatings } from "./ratings.js";
import { showArticle, showHistory } from "./reading.js";

const STAGES = {
  reading: N_("Reading your message"),
  searching_help_center: N_("Searching the help center"),
  checking_orders: N_("Checking your orders"),
};
const CATCH_UP_MS = 1500;
// A request can also be withdrawn in another conversation, which sends no message to this one.
const RECHECK_MS = 30_000;

/** Dispatches `open` for each conversation shown, `reply` for each new reply, `language` and `change`. */
export class Chat extends EventTarget {
  api;
  conversation;
  requests = [];
  /** The shop's origin, which an article's address may be relative to. */
  site;

  #input = byId("composer").elements.message;
  #cardExtras;
  #guestForms = new GuestForms(this);
  #orders = [];
  #cards = new Map();
  #opening;
  #ordersTimer;
  #ordersRequest;
  #unsentShown;
  #asking;
  #news = "";

  /** `cardExtras` may give a request's card one more element. */
  constructor({ cardExtras = () => null } = {}) {
    super();
    this.#cardExtras = cardExtras;
    byId("composer").onsubmit = (event) => {
      event.preventDefault();
      this.#submit();
    };
    this.#input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#submit();
    };
    byId("show-orders").onclick = byId("start-with-orders").onclick = () => this.api && this.#showOrders();
    byId("add-photo").onclick = () => this.api && byId("photo-chooser").click();
    byId("photo-chooser").onchange = ({ target }) => this.#attachChosen(target);
    byId("show-history").onclick = () => this.api && showHistory(this.api, (id) => this.open(id));
    byId("start-over").onclick = () => {
      if (this.api) this.startOver();
      this.focus();
    };
  }

  /** Carries on with the customer's latest conversation, unless another is named. */
  signIn(api, conversationId) {
    this.api = api;
    // Until now, a message would have had nobody to be sent as.
    this.#input.readOnly = false;
    this.#orders = [];
    this.startOver();
    if (conversationId) return this.open(conversationId);
    return this.#openWith(async () => {
      const [latest] = (await api.get("/v1/conversations")).items;
      return latest ? Conversation.load(api, latest.id) : new Conversation(api);
    });
  }

  open(id) {
    return this.#openWith(() => Conversation.load(this.api, id));
  }

  startOver() {
    this.#opening = null;
    this.#show(new Conversation(this.api));
  }

  send(message) {
    return this.submit(message, "/v1/chat", { message });
  }

  /** Takes a turn, which shows as `words` until the transcript has it. */
  async submit(words, path, body) {
    await this.#opening;
    this.#opening = null;
    this.#news = "";
    const reply = this.conversation.send(words, path, body);
    scrollToEnd();
    return reply;
  }

  async withdraw({ id }) {
    if (this.conversation.unsent.some(({ path }) => path.includes(id))) return;
    await this.submit(_("Please withdraw my request."), `/v1/requests/${id}/withdraw`, {});
  }

  async attach(file) {
    if (isTooLarge(file)) throw new RangeError(file.name);
    await this.#opening;
    await this.conversation.attach(file);
    scrollToEnd();
  }

  focus() {
    this.#input.focus();
  }

  takeBackUnsent() {
    const typed = this.conversation.unsent.map(({ body }) => body.message);
    this.#input.value = [...typed, this.#input.value].filter(Boolean).join("\n");
  }

  /** It stays until the next message is sent, unless something goes wrong. */
  tell(words) {
    this.#news = words;
    this.#draw();
  }

  warn(words) {
    if (byId("notice").textContent !== words) byId("notice").textContent = words;
  }

  /** It looks again soon for as long as `isStale` holds for a request, or a card is behind. */
  async refreshOrders(isStale = () => false, tries = 0) {
    clearTimeout(this.#ordersTimer);
    const request = (this.#ordersRequest = this.api.get("/v1/orders"));
    // Without the orders, a card still shows the state that the messages give it.
    const orders = await request.then(({ items }) => items, () => this.#orders);
    if (request !== this.#ordersRequest) return;
    this.#orders = orders;
    this.#draw();
    const behind = this.requests.some((each) => each.behind || isStale(each));
    if (behind || this.requests.some((each) => standing(each).rank < 2)) {
      const delay = behind && tries < 10 ? CATCH_UP_MS : RECHECK_MS;
      this.#ordersTimer = setTimeout(() => this.refreshOrders(isStale, tries + 1), delay);
    }
  }

  #submit() {
    const text = this.#input.value.trim();
    if (!text || !this.api) return;
    this.#input.value = "";
    if (!this.#guestForms.takes(text)) this.send(text);
  }

  #showOrders() {
    if (!this.api.isGuest) showOrders(this);
    else if (!this.#guestForms.leadToOrders()) this.tell(_("Sign in to see your orders."));
  }

  async #attachChosen(chooser) {
    const files = [...chooser.files];
    chooser.value = "";
    if (!files.length) return;
    const refusals = [];
    for (const file of files) {
      this.tell(_("Sending {file}…", { file: file.name }));
      await this.attach(file).catch((error) => refusals.push(whyNotTaken(file, error)));
    }
    this.tell(refusals.join(" ") || _("Photo sent. Now tell us what it shows."));
  }

  #openWith(load, renewals = 0) {
    const opening = (async () => {
      for (let failures = 0; ; failures += 1) {
        const result = await load().catch((error) => error);
        const loaded = result instanceof Conversation;
        if (this.#opening !== opening) return loaded && result.close();
        if (loaded) return this.#show(result);
        this.warn(isUnrenewed(result) ? renewing() : explain(result));
        // Without holding up a message, which must show as not sent if no token ever comes.
        if (isUnrenewed(result)) backOff(renewals).then(() => this.#opening === opening && this.#openWith(load, renewals + 1));
        if (!isPassing(result)) return;
        await backOff(failures);
      }
    })();
    return (this.#opening = opening);
  }

  #show(conversation) {
    this.conversation?.close();
    this.conversation = conversation;
    this.#news = "";
    this.#erase();
    this.#guestForms.reset();
    byId("announcer").replaceChildren();
    conversation.addEventListener("change", () => this.#draw());
    conversation.addEventListener("message", ({ detail: message }) => {
      if (message.role === "customer") return;
      this.#followLanguage();
      byId("announcer").textContent = announcement(message);
      if (idsIn(message).length) this.refreshOrders();
      this.dispatchEvent(new Event("reply"));
    });
    this.#draw();
    scrollToEnd();
    if (conversation.messages.some((message) => idsIn(message).length)) this.refreshOrders();
    this.dispatchEvent(new Event("open"));
  }

  #erase() {
    if (byId("messages").contains(document.activeElement)) byId("scroller").focus();
    byId("messages").replaceChildren();
    this.#cards.clear();
    this.#unsentShown = this.#asking = undefined;
  }

  #followLanguage() {
    const wanted = this.conversation.messages.at(-1)?.language ?? FIRST_LANGUAGE;
    if (wanted === language()) return;
    speak(wanted);
    this.#erase();
    if (this.#orders.length) this.refreshOrders();
    this.dispatchEvent(new Event("language"));
  }

  #draw() {
    const { scrollHeight, scrollTop, clientHeight } = byId("scroller");
    const wasAtEnd = scrollHeight - scrollTop - clientHeight < 80;
    this.#followLanguage();
    this.#drawMessages();
    drawRatings(this);
    this.#drawChoices();
    this.#drawCards();
    this.#drawUnsent();
    this.#drawProgress();
    this.#guestForms.draw();
    this.warn(trouble(this.conversation) || this.#news);
    if (wasAtEnd) scrollToEnd();
    this.dispatchEvent(new Event("change"));
  }

  #drawMessages() {
    const list = byId("messages");
    const parts = {
      addressOf: (citation) => this.#addressOf(citation),
      read: (citation) => showArticle(this.api, citation),
      photo: ({ id }) => photoOf(this.api, `/v1/conversations/${this.conversation.id}/attachments/${id}`),
    };
    for (const message of this.conversation.messages.slice(list.children.length)) {
      const item = list.appendChild(messageItem(message, parts));
      for (const id of idsIn(message)) {
        const card = this.#cards.get(id) ?? { node: element("div.card", { role: "group", hidden: true, tabIndex: -1 }) };
        this.#cards.set(id, card);
        // It follows the latest news of its request, so that it changes where the customer is looking.
        const hadFocus = card.node.contains(document.activeElement);
        item.append(card.node);
        if (hadFocus) card.node.focus({ preventScroll: true });
      }
    }
  }

  #drawChoices() {
    const { question, messages } = this.conversation;
    if (question === this.#asking) return;
    this.#asking = question;
    byId("messages").querySelector(".choices")?.remove();
    if (!question) return;
    const pick = (label, { pointerType }) => {
      // The button is about to go. After a tap, focusing the field would bring up the keyboard.
      (pointerType === "touch" ? byId("scroller") : this.#input).focus({ preventScroll: true });
      this.send(label);
    };
    byId("messages").children[messages.indexOf(question)].append(choiceButtons(question, pick));
  }

  #drawCards() {
    this.requests = requestsIn(this.conversation.messages, this.#orders);
    for (const request of this.requests) {
      const card = this.#cards.get(request.id);
      const shown = [request.state, request.behind, request.amount_minor, request.approved_minor, request.summary].join();
      if (card.shown === shown) continue;
      card.shown = shown;
      if (card.node.contains(document.activeElement)) card.node.focus({ preventScroll: true });
      card.node.hidden = false;
      card.node.ariaLabel = request.isRefund ? _("Refund request") : _("Request");
      card.node.replaceChildren(...requestCard(request, (it) => this.withdraw(it)), this.#cardExtras(request) ?? "");
    }
  }

  #drawUnsent() {
    const { conversation } = this;
    const unsent = conversation.unsent.filter(({ echoed }) => !echoed);
    const shown = unsent.map(({ key, failure }) => `${key} ${Boolean(failure)}`).join();
    if (shown === this.#unsentShown) return;
    this.#unsentShown = shown;
    const retry = (outgoing) => () => {
      conversation.retry(outgoing);
      this.focus();
    };
    byId("unsent").replaceChildren(...unsent.map((each) => unsentItem(each, retry(each))));
  }

  #drawProgress() {
    const progress = byId("progress");
    const words = this.conversation.awaitsReply ? _(STAGES[this.conversation.stage] ?? STAGES.reading) : "";
    progress.hidden = !words;
    if (words && progress.lastChild.textContent !== words) byId("announcer").textContent = words;
    progress.lastChild.textContent = words;
  }

  #addressOf({ url }) {
    // The demo shop has no web site for its articles to be on.
    if (!url || byId("chat").dataset.demo === "true") return null;
    if (url.startsWith("/")) return this.site ? this.site + url : null;
    return /^https?:\/\//i.test(url) ? url : null;
  }
}
