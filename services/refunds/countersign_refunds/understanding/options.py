"""Finds colours, sizes and other options in words, and the variants that they ask for."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from countersign_refunds.orders.catalog import Variant
from countersign_refunds.understanding.lexicon import Cue, Lexicon, Word, has

Options = Mapping[str, str]

_SIZES = ("xs", "s", "m", "l", "xl", "xxl")
_YES, _NO = {"yes", "true", "si", "ja", "oui"}, {"no", "false", "none", "nein", "non"}
_COMPARISONS = (Cue.BIGGER, Cue.SMALLER, Cue.BIGGEST, Cue.SMALLEST)


@dataclass(frozen=True)
class Said:
    """An option's value. A "medium" may be either of two options', so it has several readings."""

    words: tuple[Word, ...]
    readings: frozenset[tuple[str, str]]

    def fits(self, options: Options) -> bool:
        return not self.readings.isdisjoint(options.items())


def options_in(words: Sequence[Word], among: Iterable[Options], lexicon: Lexicon) -> list[Said]:
    values: dict[str, set[str]] = {}
    for options in among:
        for name, value in options.items():
            values.setdefault(name, set()).add(value)
    found, start = [], 0
    while start < len(words):
        matches = list(_matches(words, start, values, lexicon))
        length, is_whole = max((match[:2] for match in matches), default=(0, False))
        readings = {match[2] for match in matches if match[:2] == (length, is_whole)}
        before = words[max(0, start - 2) : start]
        # "Too small" and "instead of white" say what is not wanted.
        if readings and not has(before[-1:], Cue.TOO) and not has(before, Cue.INSTEAD_OF):
            beside = {w.stem for w in (*before[-1:], *words[start + length : start + length + 2])}
            named = {r for r in readings if beside & {w.stem for w in lexicon.name(r[0])}}
            found.append(Said(tuple(words[start : start + length]), frozenset(named or readings)))
        start += length or 1
    return found


def _matches(
    words: Sequence[Word], start: int, values: Mapping[str, set[str]], lexicon: Lexicon
) -> Iterator[tuple[int, bool, tuple[str, str]]]:
    """How many words from `start` on are each value's, and whether they are all of it."""
    is_negated = has(words[max(0, start - 2) : start], Cue.NOT)
    for name, its_values in values.items():
        spelled = {value: lexicon.name(value) for value in its_values}
        shared = set.intersection(*({w.stem for w in each} for each in spelled.values()))
        length = _shared_run(words, start, lexicon.name(name), from_the_start=True)
        for value, own in spelled.items():
            # "Waterproof" and "no backlight" name the option, and not its value.
            is_no = value.casefold() in _NO or has(own[:1], Cue.NOT)
            if length and (is_no if is_negated else value.casefold() in _YES):
                if length == len(lexicon.name(name)):
                    yield length, True, (name, value)
            elif value.casefold() not in _YES | _NO and (run := _shared_run(words, start, own)):
                telling = (w for w in words[start : start + run] if w.stem not in shared)
                is_whole = run == len(own)
                if (is_whole or any(map(_tells, telling))) and not (is_negated and not is_no):
                    yield run, is_whole, (name, value)


def _tells(word: Word) -> bool:
    return (word.is_content and len(word.text) > 1) or word.text[0].isdecimal()


def _shared_run(
    words: Sequence[Word], start: int, name: Sequence[Word], *, from_the_start: bool = False
) -> int:
    longest = 0
    for first in range(1 if from_the_start else len(name)):
        pairs = list(zip(words[start : start + len(name)], name[first:], strict=False))
        run = next((n for n, (a, b) in enumerate(pairs) if a.stem != b.stem), len(pairs))
        longest = max(longest, run)
    return longest


def variants_wanted(
    words: Sequence[Word], variants: Sequence[Variant], now: Options, lexicon: Lexicon
) -> tuple[Variant, ...] | None:
    """Those that have what is said to differ from `now`, and else change least.

    None if nothing is said to differ.
    """
    said = options_in(words, [now, *(variant.options for variant in variants)], lexicon)
    changes = [each for each in said if not each.fits(now)]
    others = [v for v in variants if v.options != now and all(c.fits(v.options) for c in changes)]
    if has(words, Cue.CHEAPER, Cue.DEARER) and not (changes and len(others) == 1):
        sign = 1 if has(words, Cue.CHEAPER) else -1
        in_stock = [variant for variant in others if variant.available]
        best = min((sign * variant.price_minor for variant in in_stock), default=0)
        if not changes or not _changing_only(others, changes, now):
            return tuple(v for v in in_stock if sign * v.price_minor == best)
    if not changes:
        return _by_size(words, others, now, lexicon) if has(words, *_COMPARISONS) else None
    if exact := _changing_only(others, changes, now):
        return exact
    # Something else must change too. What they have said stays, stays if it can.
    in_stock = [variant for variant in others if variant.available] or others
    kept = {v.id: sum(each.fits(v.options) for each in said) for v in in_stock}
    return tuple(variant for variant in in_stock if kept[variant.id] == max(kept.values()))


def _changing_only(
    variants: Sequence[Variant], changes: Sequence[Said], now: Options
) -> tuple[Variant, ...]:
    asked = {reading for each in changes for reading in each.readings}
    return tuple(v for v in variants if v.options.items() - now.items() <= asked)


def _by_size(
    words: Sequence[Word], others: Sequence[Variant], now: Options, lexicon: Lexicon
) -> tuple[Variant, ...]:
    sign = 1 if has(words, Cue.BIGGER, Cue.BIGGEST) else -1
    steps = {}
    for variant in others:
        differing = variant.options.items() - now.items()
        if len(differing) == 1:
            [(name, value)] = differing
            new, old = _size(value, lexicon), _size(now.get(name, ""), lexicon)
            if new is not None and old is not None and sign * (new - old) > 0:
                steps[variant.id] = sign * (new - old)
    pick = max if has(words, Cue.BIGGEST, Cue.SMALLEST) else min
    return tuple(v for v in others if steps.get(v.id) == pick(steps.values(), default=0))


def _size(value: str, lexicon: Lexicon) -> float | None:
    if (stem := "".join(word.stem for word in lexicon.name(value))) in _SIZES:
        return _SIZES.index(stem)
    return float(found[0]) if (found := re.match(r"\d+(\.\d+)?", value)) else None
