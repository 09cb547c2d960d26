"""Stripe's smallest unit is not always ours: it counts ISK, HUF and IDR in hundredths."""

from countersign_contracts.money import decimals, to_major

# fmt: off
_NO_DECIMALS = {
    "BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF",
    "XOF", "XPF",
}
# fmt: on
_THREE_DECIMALS = {"BHD", "JOD", "KWD", "OMR", "TND"}
_DOCUMENTED_BOTH_WAYS = {"UGX"}


def has_known_scale(currency: str) -> bool:
    fits = decimals(currency) <= _stripe_decimals(currency)
    return fits and currency not in _DOCUMENTED_BOTH_WAYS


def sendable_minor(minor: int, currency: str) -> int:
    """Stripe takes a three-decimal amount only if it ends in 0."""
    return minor - minor % 10 if currency in _THREE_DECIMALS else minor


def to_stripe(minor: int, currency: str) -> int:
    if not has_known_scale(currency):
        raise ValueError(f"Stripe's unit for {currency} is not known")
    return int(to_major(minor, currency).scaleb(_stripe_decimals(currency)))


def from_stripe(amount: int, currency: str) -> int:
    """Rounds up, so that what is left to refund is never overstated."""
    scaled: int = -(-amount * 10 ** decimals(currency) // 10 ** _stripe_decimals(currency))
    return scaled


def _stripe_decimals(currency: str) -> int:
    return 0 if currency in _NO_DECIMALS else 3 if currency in _THREE_DECIMALS else 2
