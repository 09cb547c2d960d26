"""A message in parts, each with what it seems to want. No order has been looked at yet."""

from enum import StrEnum

from countersign_contracts.base import Frozen


class Act(StrEnum):
    REFUND = "refund"
    """Return, cancel or refund something."""
    SWAP = "swap"
    """Exchange, replace or change an item, before shipping or after."""
    CHANGE_ADDRESS = "change_address"
    RESCHEDULE = "reschedule"
    END_SUBSCRIPTION = "end_subscription"
    GOODWILL = "goodwill"
    """Money back with nothing returned: a forgotten code, the shipping, a price that fell."""
    QUOTE = "quote"
    """What a return or a cancellation of their own order would bring."""
    DAMAGED = "damaged"
    WRONG_ITEM = "wrong_item"
    NOT_RECEIVED = "not_received"
    WITHDRAW = "withdraw"
    CORRECT = "correct"
    """As in: I meant the teapot."""
    KEEP = "keep"
    """As in: not the mug; the rug stays; don't cancel anything."""
    ORDER_STATUS = "order_status"
    REFUND_STATUS = "refund_status"
    STOCK = "stock"
    """Whether a product is to be had, or what it costs."""
    QUESTION = "question"
    YES = "yes"
    NO = "no"
    DETAIL = "detail"
    """No more than a thing, an option, a place or a time, which belongs to another clause."""
    COURTESY = "courtesy"
    REMARK = "remark"
    """A reason, a story, or anything else that asks for nothing."""


class Clause(Frozen):
    start: int
    end: int
    """`turn.text[start:end]`, with the word that joins it on and the mark that ends it."""
    sentence: int
    acts: dict[Act, float]
    """Probabilities. The slightest are left out."""
