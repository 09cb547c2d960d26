// Chatting without the shop's token: as a guest, and after a mailed code as that customer.

import { accepted, Api, backOff, isPassing } from "./api.js";
import { _, language } from "./language.js";
import { explain } from "./messages.js";

/** A browser may deny a frame its storage. The chat then lasts as long as the page. */
export function keeping(storage, name) {
  const key = `countersign-${name}`;
  let inMemory = null;
  return {
    get() {
      try {
        return window[storage].getItem(key);
      } catch {
        return inMemory;
      }
    },
    set(value) {
      inMemory = value;
      try {
        if (value) window[storage].setItem(key, value);
        else window[storage].removeItem(key);
      } catch {}
    },
  };
}

// A guest may come back days later for a person's reply. What opens orders ends with the tab.
const guestToken = keeping("localStorage", "guest");
const customerToken = keeping("sessionStorage", "confirmed");
/** Kept because a phone may reload the page while its owner reads their mail. */
export const awaitedCode = keeping("sessionStorage", "code-for");

export const keptToken = () => customerToken.get() ?? guestToken.get();

export function forgetGuest() {
  for (const kept of [guestToken, customerToken, awaitedCode]) kept.set(null);
}

export async function enterAsGuest(chat) {
  if (customerToken.get()) return chat.signIn(asConfirmed(chat));
  const before = chat.api;
  for (let failures = 0; !guestToken.get(); failures += 1) {
    try {
      const response = await accepted(await fetch("/v1/guests", { method: "POST" }));
      guestToken.set((await response.json()).token);
    } catch (error) {
      chat.warn(explain(error));
      if (!isPassing(error)) return;
      await backOff(failures);
    }
    if (chat.api !== before) return;
  }
  const api = new Api(guestToken.get(), () => startAgain(chat, api, guestToken), { isGuest: true });
  return chat.signIn(api);
}

/** Not through `Api`, which would take a wrong code's 401 for an expired token. */
export async function confirmAddress(chat, email, code) {
  const headers = { "Content-Type": "application/json", "Accept-Language": language(), ...chat.api.authorization };
  const response = await fetch("/v1/guests/verify", { method: "POST", headers, body: JSON.stringify({ email, code }) });
  const { token } = await (await accepted(response)).json();
  forgetGuest();
  customerToken.set(token);
  await chat.signIn(asConfirmed(chat), chat.conversation.id);
}

function asConfirmed(chat) {
  const api = new Api(customerToken.get(), () => startAgain(chat, api, customerToken));
  return api;
}

/** Neither kind of token can be renewed, so what was not sent goes back into the field. */
async function startAgain(chat, api, expired) {
  if (chat.api !== api) return;
  expired.set(null);
  chat.takeBackUnsent();
  await enterAsGuest(chat);
  if (!api.isGuest) chat.tell(_("Your session has ended. Confirm your email address to see your orders and conversations."));
}
