"""Tells when a message is not in English, where the local model's confidence means little."""

from collections.abc import Callable

from countersign_classifier.wording import words

FOREIGN_SHARE = 0.25
FAMILIAR_SHARE = 0.34
# Frequent in Spanish, German, French, Italian, Portuguese or Dutch, and not English words.
_FOREIGN = (
    "el los las una mi mis que por para quiero donde como es del puedo pedido gracias hola "
    "ich mein meine meinen ist nicht und der das ein eine wie wo bitte kann sie danke "
    "je le les une mon est pas vous pour de des merci bonjour il che di mio meu um het een mijn ik"
)
_FOREIGN_WORDS = frozenset(_FOREIGN.split(" "))


def seems_foreign(text: str, is_familiar: Callable[[str], bool]) -> bool:
    said = [word for word in words(text) if word.isalpha()]
    if not said:
        return False
    foreign = sum(word in _FOREIGN_WORDS or not word.isascii() for word in said)
    strange = len(said) > 2 and sum(map(is_familiar, said)) < FAMILIAR_SHARE * len(said)
    return strange or foreign >= FOREIGN_SHARE * len(said)
