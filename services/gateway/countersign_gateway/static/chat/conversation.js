// One conversation: what has been said, what is still to be sent, and the connection to it.

import { backOff, isPassing, isUnrenewed, pause } from "./api.js";
import { whenOnScreen } from "./dom.js";
import { follow } from "./stream.js";

const SEND_ATTEMPTS = 4;
const LONGEST_WAIT_SECONDS = 120;
const UPLOAD_PATIENCE_MS = 300_000;

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Dispatches `message` for each new one, and `change` whenever anything is different. */
export class Conversation extends EventTarget {
  messages = [];
  /** Each is `{text, path, body, key, turnId, waitSeconds, renewing, failure}` until the transcript has it. */
  unsent = [];
  stage = "reading";
  /** What keeps it from the gateway, while it tries again. */
  interruption = null;
  /** Why it can no longer be followed, if it cannot. */
  failure = null;

  #api;
  #closing = new AbortController();
  #following = false;
  #queue = Promise.resolve();
  #sending = null;

  constructor(api, id = null, messages = []) {
    super();
    this.#api = api;
    this.id = id;
    this.messages = messages;
    if (id) this.follow();
  }

  static async load(api, id) {
    return new Conversation(api, id, (await api.get(`/v1/conversations/${id}`)).messages);
  }

  get awaitsReply() {
    return this.messages.some(({ role, turn_id }) => role === "customer" && turn_id && !this.#replyTo(turn_id));
  }

  /** The latest reply, while its choices are open. A notice or a photo does not answer it. */
  get question() {
    const latest = this.messages.findLast(({ role, turn_id }) => turn_id || role === "person");
    return latest?.choices.length && !this.unsent.length && !this.awaitsReply ? latest : undefined;
  }

  get hasPhotos() {
    return this.messages.some(({ attachments }) => attachments.length);
  }

  close() {
    this.#closing.abort();
  }

  /** Takes a turn. Resolves to the reply, or to nothing if the customer leaves the conversation first. */
  send(text, path, body) {
    const outgoing = { text, path, body, key: newKey() };
    this.unsent.push(outgoing);
    this.retry(outgoing);
    return new Promise((resolve) => {
      const check = () => {
        const reply = outgoing.turnId && this.#replyTo(outgoing.turnId);
        if (!reply) return;
        this.removeEventListener("change", check);
        resolve(reply);
      };
      this.addEventListener("change", check);
      this.#closing.signal.addEventListener("abort", () => resolve());
    });
  }

  /** One at a time, so that they arrive in order and the second knows the conversation's id. */
  retry(outgoing) {
    outgoing.failure = null;
    this.#queue = this.#queue.then(() => this.#deliver(outgoing));
    this.#changed();
  }

  /** In line with the messages, so that a request that follows it counts it. */
  attach(file) {
    const uploading = this.#queue.then(() => this.#upload(file));
    this.#queue = uploading.catch(() => {});
    return uploading;
  }

  async follow() {
    if (this.#following) return;
    this.#following = true;
    this.failure = null;
    try {
      await follow(this.#api, `/v1/conversations/${this.id}/events?peek=true`, {
        after: this.messages.at(-1)?.id,
        signal: this.#closing.signal,
        onEvent: (kind, data) => this.#take(kind, data),
        onInterruption: (error) => this.#interrupt(error),
      });
    } catch (error) {
      this.failure = error;
    }
    this.#following = false;
    this.#changed();
  }

  async #deliver(outgoing) {
    // With the same key on every attempt, a message whose answer was lost is not sent twice.
    const headers = { "Idempotency-Key": outgoing.key, Prefer: "respond-async" };
    for (let failures = 0; !outgoing.turnId && !outgoing.failure; ) {
      this.#sending = outgoing;
      try {
        const body = { ...outgoing.body, conversation_id: this.id };
        const turn = await this.#api.post(outgoing.path, body, headers);
        outgoing.turnId = turn.turn_id;
        this.id = turn.conversation_id;
        this.follow();
      } catch (error) {
        failures += 1;
        outgoing.renewing = isUnrenewed(error) && !this.#closing.signal.aborted;
        this.#changed();
        if (!(isPassing(error) || outgoing.renewing) || failures === SEND_ATTEMPTS) outgoing.failure = error;
        else if (error.status === 429 && error.retryAfter > LONGEST_WAIT_SECONDS) outgoing.failure = error;
        else if (error.status === 429) await this.#holdBack(outgoing, error.retryAfter);
        else await backOff(failures - 1);
      }
    }
    this.#sending = null;
    outgoing.echoed = outgoing.renewing = false;
    this.#changed();
  }

  async #upload(file) {
    this.id ??= (await this.#api.post("/v1/conversations")).id;
    this.follow();
    const body = new FormData();
    body.append("file", file);
    const signal = AbortSignal.timeout(UPLOAD_PATIENCE_MS);
    await this.#api.request(`/v1/conversations/${this.id}/attachments`, { method: "POST", body, signal });
  }

  async #holdBack(outgoing, seconds) {
    outgoing.waitSeconds = seconds;
    this.#changed();
    await pause(seconds * 1000);
    outgoing.waitSeconds = 0;
    this.#changed();
  }

  #interrupt(error) {
    this.interruption = error;
    this.#changed();
  }

  #take(kind, data) {
    if (kind === "progress") {
      this.stage = data.stage;
    } else if (!this.#has(data.id)) {
      this.messages.push(data);
      this.stage = "reading";
      // The stream can deliver a message before its own request has returned.
      if (data.role === "customer" && data.turn_id && this.#sending) this.#sending.echoed = true;
      if (data.role !== "customer" && !data.turn_id) this.#reportSeen();
      this.dispatchEvent(new CustomEvent("message", { detail: data }));
    }
    this.#changed();
  }

  /** News that nobody reads is mailed. The stream proves nothing, since it outlives their attention. */
  async #reportSeen() {
    await whenOnScreen();
    if (!this.#closing.signal.aborted) await this.#api.get(`/v1/conversations/${this.id}`).catch(() => {});
  }

  #has(id) {
    return this.messages.some((message) => message.id === id);
  }

  #replyTo(turnId) {
    return this.messages.find(({ role, turn_id }) => role !== "customer" && turn_id === turnId);
  }

  #changed() {
    this.unsent = this.unsent.filter(({ turnId }) => !this.#has(turnId));
    if (!this.#closing.signal.aborted) this.dispatchEvent(new Event("change"));
  }
}
