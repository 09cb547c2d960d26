// The chat inside a shop's page, which hands it the customer's token if there is one.

import { Api, pause } from "./api.js";
import { Chat } from "./chat.js";
import { byId } from "./dom.js";
import { enterAsGuest, forgetGuest, keptToken } from "./guest.js";
import { _, language } from "./language.js";
import { noteRead, replyArrives } from "./unread.js";

const TOKEN_PATIENCE_MS = 15_000;

const allowed = document.querySelector("main").dataset.origins.split(" ");
const admitsGuests = byId("chat").dataset.guests === "true";
const chat = new Chat();
let takeToken;
let hasBeenShown = false;
let isShown = false;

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

async function watchForReplies() {
  const token = (await askForToken()) || keptToken();
  if (token && (await replyArrives(new Api(token, askForToken), () => !hasBeenShown))) tell("reply");
}

function noteWhatShows() {
  const latest = chat.conversation?.messages.at(-1);
  if (!isShown || !latest) return;
  noteRead(latest);
  tell("chatted", { at: Date.parse(latest.created_at) });
}

addEventListener("message", ({ source, origin, data }) => {
  if (source !== parent || !allowed.includes(origin)) return;
  chat.site = origin;
  if (data?.countersign === "token") takeToken(data.token);
  if (data?.countersign === "hidden") isShown = false;
  if (data?.countersign === "watch") watchForReplies();
  if (data?.countersign === "shown") {
    isShown = hasBeenShown = true;
    noteWhatShows();
    chat.focus();
    if (!chat.api) signIn();
  }
});

byId("close-chat").onclick = () => tell("close");
addEventListener("keydown", ({ key }) => key === "Escape" && !byId("sheet").open && tell("close"));
chat.addEventListener("change", noteWhatShows);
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
