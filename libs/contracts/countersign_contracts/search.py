"""What staff type into the console's search box, as each service is asked it."""

import re
import unicodedata

from countersign_contracts.base import Frozen, Text, fold_case

SHORTEST_PART = 3
"""Letters or digits in a row. An index of trigrams cannot find fewer."""
_PART = re.compile(rf"[^\W_]{{{SHORTEST_PART}}}")


class Search(Frozen):
    text: Text
    limit: int

    @property
    def folded(self) -> str:
        return fold_case(unicodedata.normalize("NFC", self.text.strip()))

    @property
    def finds_parts(self) -> bool:
        return bool(_PART.search(self.folded))
