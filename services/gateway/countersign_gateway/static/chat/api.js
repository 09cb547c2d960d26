// Calls the gateway as the customer.

import { language } from "./language.js";

const PATIENCE_MS = 20_000;

export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

/** Longer after each failure, and uneven, so that clients do not all return at once. */
export const backOff = (failures) => pause(Math.min(500 * 2 ** failures, 15_000) * (1 + Math.random() / 2));

export class Refused extends Error {
  constructor(response, detail) {
    super(detail ?? response.statusText);
    this.status = response.status;
    this.retryAfter = Number(response.headers.get("Retry-After")) || 5;
  }
}

/** Whether the same request may well succeed later. */
export const isPassing = (error) => !(error instanceof Refused) || error.status >= 500 || error.status === 429;

/** The token has expired and no newer one came, though the next try may bring one. */
export const isUnrenewed = (error) => error?.status === 401;

export async function accepted(response) {
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Refused(response, problem.detail);
}

export class Api {
  #token;
  #renew;
  #renewal;

  /** `renew` resolves to a newer token, or to nothing if there is none. */
  constructor(token, renew, { isGuest = false } = {}) {
    this.isGuest = isGuest;
    this.#token = token;
    this.#renew = renew;
  }

  get authorization() {
    return { Authorization: `Bearer ${this.#token}` };
  }

  async get(path) {
    return (await this.request(path)).json();
  }

  async post(path, body, headers) {
    const options = { method: "POST", body: JSON.stringify(body) };
    options.headers = { "Content-Type": "application/json", ...headers };
    return (await this.request(path, options)).json();
  }

  async request(path, options = {}) {
    const attempt = () =>
      fetch(path, {
        signal: AbortSignal.timeout(PATIENCE_MS),
        ...options,
        headers: { ...options.headers, "Accept-Language": language(), ...this.authorization },
      });
    const used = this.#token;
    const response = await attempt();
    if (response.status !== 401) return accepted(response);
    if (this.#token === used) {
      this.#renewal ??= this.#renew().finally(() => (this.#renewal = null));
      this.#token = (await this.#renewal) || used;
    }
    return accepted(this.#token === used ? response : await attempt());
  }
}
