// By the language alone, and not the browser's region, so that a card agrees with the agent's sentences.

import { language } from "./language.js";

export function money(minor, { currency, currency_decimals: decimals }) {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const format = new Intl.NumberFormat(language(), { style: "currency", currency, ...digits });
  return format.format(`${minor}e-${decimals}`);
}

export const day = (moment, timeZone) => new Date(moment).toLocaleDateString(language(), { dateStyle: "medium", timeZone });

/** The time, with the day unless that is today. */
export function when(moment) {
  const time = new Date(moment).toLocaleTimeString(language(), { timeStyle: "short" });
  return day(moment) === day(Date.now()) ? time : `${day(moment)}, ${time}`;
}

export const capitalized = (words) => words[0].toUpperCase() + words.slice(1).replaceAll("_", " ");
