"""What an export's line is. Few exports have a column for it, so its name must often tell."""

import re
from collections.abc import Iterable
from functools import lru_cache

from countersign_refunds.orders.importing.rows import Fields

GIFT_CARD, DIGITAL = "gift_card", "digital"

_GIFT_CARD = (
    r"\b(?:e?gift[ _-]?(?:card|certificate|voucher)s?|(?:geschenk)?gutscheine?|geschenkkarten?"
    r"|cartes?[ -]cadeaux?|tarjetas? (?:de )?regalo|(?:carta|buono) regalo|cadeau(?:bon|kaart))\b"
)
_MENTIONS_GIFT_CARD = re.compile(_GIFT_CARD, re.IGNORECASE)
# "Gift card - $50" is one. "Gift card holder" and "Mug with gift card" are not.
_NAMES_GIFT_CARD = re.compile(
    rf"(?!.*(?:\bwith|\band|[&+]) (?:\w+ )?{_GIFT_CARD}).*{_GIFT_CARD}(?!\s*[^\W\d])", re.IGNORECASE
)
_DENOMINATION = re.compile(r" - (?:[A-Z]{0,2}[$€£¥][\d.,]+|[\d.,]+ ?[$€£¥])$")
_FINAL_SALE = re.compile(
    r"(?<!\bnot[ -])(?<!\bnon[ -])(?<!\bno[ -])"
    r"\b(?:final[ _-]?sale|non[ -]?(?:returnable|refundable))\b",
    re.IGNORECASE,
)
_TIP = re.compile(r"tips?|gratuity|trinkgeld|pourboire|propina|mancia|fooi|gorjeta", re.IGNORECASE)


def is_tip(name: str) -> bool:
    return bool(_TIP.fullmatch(name))


@lru_cache(maxsize=4096)
def marks(name: str, category: str = "", *, ships: bool = True) -> Fields:
    """The line's `category` and `final_sale`. What the export does not show is left empty."""
    final_sale = True if _FINAL_SALE.search(f"{name} {category}") else None
    if _is_gift_card(name[:500], category, ships):
        category = GIFT_CARD
    return {"category": category or ("" if ships else DIGITAL), "final_sale": final_sale}


def product_marks(name: str, categories: Iterable[str], tags: str, *, ships: bool) -> Fields:
    """A product's. The policy matches each of the categories that are listed in one."""
    named = [each for each in categories if each and each.casefold() != "uncategorized"]
    category = ", ".join(dict.fromkeys([*named, *([] if ships else [DIGITAL])]))
    return {
        "category": GIFT_CARD if _is_gift_card(name[:500], category, ships) else category,
        "final_sale": bool(_FINAL_SALE.search(f"{name}, {category}, {tags}".replace("_", " "))),
    }


def _is_gift_card(name: str, category: str, ships: bool) -> bool:
    if not ships and (_MENTIONS_GIFT_CARD.search(name) or _DENOMINATION.search(name)):
        return True
    return bool(_MENTIONS_GIFT_CARD.search(category) or _NAMES_GIFT_CARD.match(name))
