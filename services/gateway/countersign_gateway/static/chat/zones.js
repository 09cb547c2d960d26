// Converts between a moment and a time zone's clock, written as a date-and-time field holds it.

const DAY_MS = 86_400_000;

/** Swedish happens to write dates as ISO 8601 does. */
export const onTheClock = (moment, timeZone) =>
  new Date(moment).toLocaleString("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" }).replace(" ", "T");

/** Of a time that the clocks show twice, the first. Nothing for one that they skip. */
export function momentOf(clock, timeZone) {
  const asIfUtc = Date.parse(`${clock}Z`);
  if (Number.isNaN(asIfUtc)) return undefined;
  const offsetAt = (moment) => Date.parse(`${onTheClock(moment, timeZone)}Z`) - moment;
  return [asIfUtc - DAY_MS, asIfUtc + DAY_MS]
    .map((nearby) => new Date(asIfUtc - offsetAt(nearby)))
    .find((moment) => onTheClock(moment, timeZone) === clock);
}
