// The parts of a request's form. Each is `{node, terms}`, and `terms` reads what it holds.

import { button, element, labelled, text } from "./dom.js";
import { money } from "./format.js";
import { _, language, N_ } from "./language.js";
import { momentOf, onTheClock } from "./zones.js";

const METHODS = { original: N_("The way I paid"), store_credit: N_("Store credit") };
const ADDRESS = [
  { name: "line1", label: N_("Street address"), autocomplete: "address-line1", required: true },
  { name: "line2", label: N_("Apartment or unit (optional)"), autocomplete: "address-line2" },
  { name: "city", label: N_("City"), autocomplete: "address-level2", required: true },
  { name: "region", label: N_("State or region (optional)"), autocomplete: "address-level1" },
  { name: "postal_code", label: N_("Postal code"), autocomplete: "postal-code", required: true },
];
const NO_COUNTRIES = ["EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"];

/** By what an offer `takes`. Variants are chosen with their lines. */
const BY_NAME = { lines: linesField, address: addressField, starts_at: startField };

export function fieldsFor(order, offer) {
  const fields = offer.takes.filter((name) => name in BY_NAME).map((name) => BY_NAME[name](order, offer));
  return offer.methods.length > 1 ? [...fields, methodField(offer)] : fields;
}

const group = (legend, ...children) => element("fieldset", {}, text("legend", legend), ...children);
const option = (value, label, disabled = false) => element("option", { value, disabled }, label);
const choice = (input, ...label) => element("label.choice", {}, input, element("span.as-written", {}, ...label));

/** `choices` are pairs of a value and a label. */
export function radios(legend, name, choices, chosen) {
  const inputs = choices.map(([value]) => element("input", { type: "radio", name, value, required: true, checked: value === chosen }));
  const node = group(legend, ...inputs.map((input, place) => choice(input, choices[place][1])));
  return { node, value: () => inputs.find((input) => input.checked)?.value };
}

function methodField({ methods }) {
  const { node, value } = radios(_("Refund to"), "method", methods.map((each) => [each, _(METHODS[each])]), methods[0]);
  return { node, terms: () => ({ method: value() }) };
}

function linesField(order, { line_ids, takes }) {
  const lines = order.lines.filter(({ id }) => line_ids.includes(id));
  const rows = lines.map((line) => lineRow(order, line, takes.includes("variants")));
  const all = () => rows.forEach(({ box }) => box.checked || box.click());
  const node = group(_("Which items?"), ...rows.map((row) => row.node), rows.length > 2 && button("button.small", all, _("Select all")));
  const follow = () => {
    for (const { box, more } of rows) more.hidden = more.disabled = !box.checked;
    rows[0].box.setCustomValidity(rows.some(({ box }) => box.checked) ? "" : _("Choose at least one item."));
  };
  rows[0].box.checked = rows.length === 1;
  node.oninput = follow;
  follow();
  return { node, terms: () => ({ lines: rows.filter(({ box }) => box.checked).map((row) => row.terms()) }) };
}

const optionsOf = ({ options }) => Object.values(options ?? {}).join(", ");

function lineRow(order, line, withVariants) {
  const box = element("input", { type: "checkbox" });
  const quantity = element("input", { type: "number", min: 1, max: line.remaining, value: line.remaining, required: true });
  const variant = withVariants ? variantSelect(order, line) : null;
  const more = element(
    "fieldset.pair",
    { ariaLabel: line.name },
    variant && labelled(_("Change to"), variant),
    line.remaining > 1 && labelled(_("How many, of {count}?", { count: line.remaining }), quantity),
  );
  const node = element("div.line", {}, choice(box, line.name, optionsOf(line) && text("span.muted", ` ${optionsOf(line)}`)), more);
  return { node, box, more, terms: () => ({ line_id: line.id, quantity: quantity.valueAsNumber, new_variant_id: variant?.value }) };
}

function variantSelect(order, line) {
  const others = line.variants.filter(({ id }) => id !== line.variant_id).map((variant) => {
    const note = variant.available ? money(variant.price_minor, order) : _("out of stock");
    return option(variant.id, `${optionsOf(variant) || variant.id} (${note})`, !variant.available);
  });
  return element("select", { required: true }, option("", _("Choose…")), ...others);
}

function addressField({ shipping_address: known }) {
  const inputs = ADDRESS.map(({ label, ...properties }) => element("input", { ...properties, maxLength: 200, pattern: properties.required ? ".*\\S.*" : ".*" }));
  const country = element("select", { name: "country", autocomplete: "country", required: true }, option("", _("Choose…")), ...countries());
  const controls = [...inputs, country];
  for (const control of controls) control.value = known?.[control.name] ?? "";
  const [street, unit, ...rest] = controls.map((control, place) => labelled(ADDRESS[place] ? _(ADDRESS[place].label) : _("Country"), control));
  const given = () => controls.map(({ name, value }) => [name, value.trim()]).filter(([, value]) => value);
  return {
    node: group(_("Send it to"), street, unit, element("div.pair", {}, ...rest)),
    terms: () => ({ address: Object.fromEntries(given()) }),
  };
}

/** A browser can name any country, but has no list of them. */
function countries() {
  const names = new Intl.DisplayNames(language(), { type: "region", fallback: "none" });
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  const isCurrent = (code) => new Intl.Locale(`und-${code}`).region === code;
  return letters
    .flatMap((first) => letters.map((second) => first + second))
    .filter((code) => names.of(code) && isCurrent(code) && !NO_COUNTRIES.includes(code))
    .sort((one, other) => names.of(one).localeCompare(names.of(other), language()))
    .map((code) => option(code, names.of(code)));
}

function startField({ starts_in_words: time, time_zone: zone }) {
  const input = element("input", { type: "datetime-local", required: true, min: onTheClock(Date.now(), zone), max: "9999-01-01T00:00" });
  const moment = () => momentOf(input.value, zone);
  input.oninput = () => input.setCustomValidity(input.validity.rangeUnderflow || !input.value || moment() ? "" : _("The clocks skip that time. Choose another."));
  const place = zone.split("/").at(-1).replaceAll("_", " ");
  return {
    node: element(
      "div",
      {},
      labelled(_("New date and time ({place} time)", { place }), input),
      time && text("p.hint", _("It is booked for {time}.", { time })),
    ),
    terms: () => ({ starts_at: moment().toISOString() }),
  };
}
