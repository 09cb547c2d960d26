"""The families of acts, and the words that bear each act out."""

from countersign_contracts.clauses import Act
from countersign_refunds.understanding.lexicon import Cue
from countersign_refunds.understanding.message import Part

CLAIMS = {Act.DAMAGED, Act.WRONG_ITEM, Act.NOT_RECEIVED}
OF_ITEMS = {Act.REFUND, Act.QUOTE, Act.SWAP, *CLAIMS}
REQUESTS = {*OF_ITEMS, Act.CHANGE_ADDRESS, Act.RESCHEDULE, Act.END_SUBSCRIPTION, Act.GOODWILL}
STATUSES = {Act.ORDER_STATUS, Act.REFUND_STATUS}
QUESTIONS = {Act.QUESTION, Act.STOCK}
ACTIONS = {*REQUESTS, *STATUSES, Act.WITHDRAW, Act.CORRECT, Act.KEEP}
"""The acts that are done to something, which the clause or its neighbours name."""

FOR_MONEY = (Cue.CANCEL, Cue.RETURN, Cue.REFUND, Cue.STORE_CREDIT)
SIGNS = {
    Act.REFUND: FOR_MONEY,
    Act.QUOTE: (Cue.WHAT_IF,),
    Act.SWAP: (Cue.SWAP, Cue.MEANT, Cue.SAME, Cue.BIGGER, Cue.SMALLER),
    Act.CHANGE_ADDRESS: (Cue.ADDRESS,),
    Act.RESCHEDULE: (Cue.MOVE,),
    Act.END_SUBSCRIPTION: (Cue.SUBSCRIPTION, Cue.CANCEL),
    Act.GOODWILL: (Cue.REFUND, Cue.AMENDS, Cue.PERCENT, Cue.SHIPPING, Cue.AMOUNT),
    Act.ORDER_STATUS: (Cue.WHERE,),
    Act.REFUND_STATUS: (Cue.REFUND, Cue.REQUEST, Cue.RETURN),
    Act.KEEP: (Cue.KEEP, Cue.NOT, Cue.EXCEPT, Cue.UNWANTED),
    Act.WITHDRAW: (Cue.WITHDRAW,),
    Act.CORRECT: (Cue.MEANT,),
    Act.DAMAGED: (Cue.BROKEN,),
    Act.WRONG_ITEM: (Cue.WRONG,),
    Act.NOT_RECEIVED: (Cue.MISSING,),
}


def has_sign(part: Part, act: Act) -> bool:
    """Whether any word bears the act out."""
    if act is Act.CHANGE_ADDRESS and part.has_address:
        return True
    if act is Act.SWAP and part.has_address:
        return False
    return part.has(*SIGNS.get(act, ())) or (act is Act.SWAP and bool(part.options))
