// Notices a reply that comes once the customer has moved on to another of the shop's pages.

import { pause } from "./api.js";
import { whenTabShows } from "./dom.js";
import { keeping } from "./guest.js";

const LOOK_EVERY_MS = 20_000;

/** When the newest message that this browser has shown was written, on the gateway's clock. */
const readUpTo = keeping("localStorage", "read-up-to");
const isUnread = (writtenAt) => Date.parse(writtenAt) > Number(readUpTo.get());

export function noteRead({ created_at: writtenAt }) {
  if (isUnread(writtenAt)) readUpTo.set(Date.parse(writtenAt));
}

/** Resolves to whether there is one. It reads no message, so none stops being mailed. */
export async function replyArrives(api, isWanted) {
  for (; isWanted(); await pause(LOOK_EVERY_MS)) {
    await whenTabShows();
    const { items } = await api.get("/v1/conversations").catch(() => ({ items: [] }));
    if (items.some(({ updated_at }) => isUnread(updated_at))) return isWanted();
  }
  return false;
}
