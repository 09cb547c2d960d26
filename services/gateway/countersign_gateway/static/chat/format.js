// The agent's sentences are written in this locale, and a card must show the same figures.
const LOCALE = "en-US";

export function money(minor, { currency, currency_decimals: decimals }) {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const format = new Intl.NumberFormat(LOCALE, { style: "currency", currency, ...digits });
  return format.format(`${minor}e-${decimals}`);
}

export const day = (moment, timeZone) => new Date(moment).toLocaleDateString(LOCALE, { dateStyle: "medium", timeZone });

/** The time, with the day unless that is today. */
export function when(moment) {
  const time = new Date(moment).toLocaleTimeString(LOCALE, { timeStyle: "short" });
  return day(moment) === day(Date.now()) ? time : `${day(moment)}, ${time}`;
}

export function inZone(moment, timeZone) {
  const parts = { year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
  return new Date(moment).toLocaleString(LOCALE, { ...parts, timeZone, timeZoneName: "short" });
}

export const capitalized = (words) => words[0].toUpperCase() + words.slice(1).replaceAll("_", " ");
