"""Money back for goods that are returned, or for an order or a booking that is cancelled."""

from countersign_contracts.requests import REFUND
from countersign_refunds.kinds.kind import Kind
from countersign_refunds.kinds.refund.rule import assess_refund

KIND = Kind(REFUND, assess_refund)
