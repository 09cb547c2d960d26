// The chat inside a shop's page, which hands it the customer's token if there is one.

import { Api, pause } from "./api.js";
import { Chat } from "./chat.js";
import { byId } from "./dom.js";
import { enterAsGuest, forgetGuest } from "./guest.js";
import { _, language } from "./language.js";

const TOKEN_PATIENCE_MS = 15_000;

const allowed = document.querySelector("main").dataset.origins.split(" ");
const admitsGuests = byId("chat").dataset.guests === "true";
const chat = new Chat();
let takeToken;

// These carry nothing private, and only an allowed site can be the parent.
const tell = (type, more) => parent.postMessage({ countersign: type, ...more }, "*");

function askForToken() {
  const answer = new Promise((resolve) => (takeToken = resolve));
  tell("token-wanted");
  return Promise.race([answer, pause(TOKEN_PATIENCE_MS)]);
}

async function signIn() {
  const token = await askForToken();
  if (token) {
    forgetGuest();
    chat.signIn(new Api(token, askForToken));
  } else if (admitsGuests) enterAsGuest(chat);
  else chat.warn(_("Sign in to chat with us."));
}

addEventListener("message", ({ source, origin, data }) => {
  if (source !== parent || !allowed.includes(origin)) return;
  chat.site = origin;
  if (data?.countersign === "token") takeToken(data.token);
  if (data?.countersign === "shown") {
    chat.focus();
    if (!chat.api) signIn();
  }
});

byId("close-chat").onclick = () => tell("close");
addEventListener("keydown", ({ key }) => key === "Escape" && !byId("sheet").open && tell("close"));
chat.addEventListener("reply", () => tell("reply"));
chat.addEventListener("language", () => {
  document.documentElement.lang = language();
  document.title = byId("chat-title").textContent;
  tell("language", { language: language() });
});

byId("close-chat").hidden = parent === window;
if (parent !== window) tell("ready");
else if (admitsGuests) enterAsGuest(chat);
else chat.warn(_("This chat opens from the shop's own site."));
