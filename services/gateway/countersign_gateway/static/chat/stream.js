// Server-sent events over fetch, because EventSource cannot send the token as a header.

import { backOff, isPassing, isUnrenewed } from "./api.js";

// The gateway pings every 15 seconds, so a longer silence is a dead connection.
const SILENCE_MS = 40_000;

/** Reconnects until `signal` aborts, and throws only when trying again would not help. */
export async function follow(api, path, { after, signal, onEvent, onInterruption }) {
  for (let failures = 0; !signal.aborted; failures += 1) {
    const attempt = new AbortController();
    const drop = () => attempt.abort();
    let watchdog = setTimeout(drop, SILENCE_MS);
    const heard = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(drop, SILENCE_MS);
    };
    signal.addEventListener("abort", drop);
    try {
      const headers = after ? { "Last-Event-ID": after } : {};
      const response = await api.request(path, { headers, signal: attempt.signal });
      failures = 0;
      onInterruption(null);
      for await (const { id, event, data } of eventsOf(response, heard)) {
        if (signal.aborted) return;
        after = id ?? after;
        if (data) onEvent(event, JSON.parse(data));
      }
    } catch (error) {
      if (signal.aborted) return;
      if (!isPassing(error) && !isUnrenewed(error)) throw error;
      onInterruption(error);
    } finally {
      clearTimeout(watchdog);
      signal.removeEventListener("abort", drop);
      drop();
    }
    await backOff(failures);
  }
}

async function* eventsOf(response, heard) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    heard();
    const blocks = (unfinished + chunk.value).split("\n\n");
    unfinished = blocks.pop();
    // Each event's data is one line of JSON.
    for (const block of blocks) yield Object.fromEntries(block.split("\n").map(field));
  }
}

function field(line) {
  const colon = line.indexOf(":");
  return [line.slice(0, colon), line.slice(colon + 1).trimStart()];
}
