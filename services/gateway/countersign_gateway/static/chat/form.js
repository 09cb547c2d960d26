// A request's form. It is built from what an offer takes, and shows the quote before it can be sent.

import { pause } from "./api.js";
import { button, element, text } from "./dom.js";
import { fieldsFor, radios } from "./fields.js";
import { capitalized, money } from "./format.js";
import { _, N_ } from "./language.js";
import { explain } from "./messages.js";
import { photoField, whyNotTaken } from "./photos.js";
import { closeSheet } from "./sheet.js";

const TYPING_MS = 300;
const PROBLEMS = { damaged: N_("It arrived damaged"), wrong_item: N_("I got the wrong item"), not_received: N_("It never arrived") };

/** With several `offers`, which are claims, the customer first picks one. */
export function requestForm(chat, order, offers, back) {
  const details = element("div.fields");
  const status = element("div.quote", { role: "status" });
  const send = element("button.primary", {}, _("Send request"));
  const photos = photoField(chat.conversation.hasPhotos);
  const picker = offers[0].reason in PROBLEMS ? claimPicker(offers) : { offer: () => offers[0] };
  const form = element(
    "form.request.fields",
    {},
    picker.node,
    details,
    photos.node,
    status,
    element("div.buttons", {}, button("button", back, _("Back")), send),
  );
  let offer, quote, latest;
  let fields = [];
  let sending = false;

  function request() {
    const terms = Object.assign({}, ...fields.map((field) => field.terms()));
    return { kind: offer.kind, order_id: order.id, reason: offer.reason, terms };
  }

  function say(tone, ...content) {
    status.className = `quote ${tone}`;
    status.replaceChildren(...content.filter(Boolean));
  }

  async function requote(edit) {
    const asking = (latest = Symbol());
    if (offer !== picker.offer()) {
      offer = picker.offer();
      fields = offer ? fieldsFor(order, offer) : [];
      details.replaceChildren(...fields.map((field) => field.node));
    }
    photos.ask(offer?.photo ?? "no");
    // While it is incomplete, the button is how the customer learns what is missing.
    send.disabled = Boolean(offer) && !details.querySelector(":invalid");
    if (!send.disabled) return say("");
    say("", text("p.muted", _("Working it out…")));
    await pause(TYPING_MS);
    if (asking !== latest) return;
    const answer = await chat.api.post("/v1/requests/quote", request()).catch(asQuote);
    if (asking !== latest) return;
    quote = answer;
    send.disabled = quote.verdict === "declined";
    // A form that opens filled in, as an address does, is no mistake of the customer's.
    say({ allowed: "good", declined: edit && "bad" }[quote.verdict] ?? "info", ...figures(quote, order), text("p.as-written", quote.text));
  }

  async function submit() {
    const [asked, words] = [request(), quote.asked];
    send.disabled = true;
    for (const file of photos.files()) {
      say("info", text("p.as-written", _("Sending {file}…", { file: file.name })));
      try {
        await chat.attach(file);
      } catch (error) {
        send.disabled = false;
        photos.focus();
        return say("bad", text("p.as-written", whyNotTaken(file, error)));
      }
    }
    // They may have gone back, or closed the form, while a photo was on its way.
    if (!form.checkVisibility()) return;
    closeSheet();
    chat.submit(words ?? _("{action}, for order {order}", { action: offer.label, order: order.id }), "/v1/requests", asked);
  }

  form.oninput = requote;
  form.onsubmit = (event) => {
    event.preventDefault();
    if (sending) return;
    sending = true;
    submit().finally(() => (sending = false));
  };
  requote();
  return form;
}

function asQuote(error) {
  if (error.status === 422) return { verdict: "declined", text: capitalized(error.message.replace(/^[\w.]+: /, "")) };
  if ([401, 404].includes(error.status)) return { verdict: "declined", text: explain(error) };
  return { verdict: "unknown", text: _("We can't work out what it comes to just now. You can still send it.") };
}

function figures({ amount_minor: back, due_minor: due }, order) {
  return [
    back > 0 && text("p.amount", _("{amount} back", { amount: money(back, order) })),
    due > 0 && text("p.amount", _("{amount} to pay", { amount: money(due, order) })),
  ];
}

function claimPicker(offers) {
  const reasons = [...new Set(offers.map(({ reason }) => reason))];
  const only = (values) => (values.length === 1 ? values[0] : null);
  const problem = radios(_("What went wrong?"), "reason", reasons.map((each) => [each, _(PROBLEMS[each])]), only(reasons));
  const second = element("div");
  const fitting = () => offers.filter(({ reason }) => reason === problem.value());
  let remedy;

  function offerRemedies() {
    const choices = fitting().map(({ kind, action }) => [kind, action]);
    remedy = radios(_("What should we do?"), "remedy", choices, only(choices)?.[0] ?? remedy?.value());
    second.replaceChildren(...(choices.length ? [remedy.node] : []));
  }

  problem.node.oninput = offerRemedies;
  offerRemedies();
  return {
    node: element("div.fields", {}, problem.node, second),
    offer: () => fitting().find(({ kind }) => kind === remedy.value()),
  };
}
