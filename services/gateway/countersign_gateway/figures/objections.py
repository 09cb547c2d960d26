"""The words in which a customer says that an answer was no good, as a pattern for Postgres.

It is tried only on what follows an answer, and a false match only withholds a resolution.
"""

_NOT = r"(n.?t| not)"
_PHRASES = (
    # English
    r"(that|this|it|you|answer|info\w*)(.?s| is| was|.?re| are) (just |all |still )?"
    r"(wrong|incorrect|false|useless|nonsense|rubbish|no (help|good|use))",
    rf"(did|does|do|is|was|has|have|wo){_NOT} (\w+ )?"
    r"(help\w*|work(ed)?|answer\w*|solved?|fix(ed)?)",
    r"(not|isn.?t|wasn.?t) (very |really |at all )?"
    r"(helpful|useful|true|right|correct|my question|what i (asked|meant|wanted|need\w*|was))",
    r"unhelpful|useless|wrong answer|no help|for nothing|(makes? no|n.?t make) sense",
    r"misunderst\w+|already (tried|did|done|asked|know|knew)|tried that",
    rf"(you|i) (still )?(do|did){_NOT} (understand|get it)",
    # Spanish
    r"no (me )?(ha |has )?(ayud|sirv|serv|funcion|respond|resuelv|entiend|entend)\w*",
    r"no es (eso|cierto|verdad|correcto|así|lo que)|está mal|incorrect[oa]|inútil",
    # German
    r"(hilft|half|stimmt|funktioniert|klappt|beantwortet) (\w+ ){0,3}nicht",
    r"nicht (\w+ )?(geholfen|hilfreich|richtig|gefragt|gemeint|funktioniert|meine frage)",
    r"(ist|war) (\w+ )?falsch|falsche antwort|nutzlos",
    # French
    r"(aide|aidez|marche|fonctionne|répond|répondez|comprenez|comprends) (toujours )?pas",
    r"pas (aidée?|utile|vrai|correct|ça|marché|fonctionné|compris|ma question|ce que)",
    r"est faux|inutile|mauvaise réponse",
)
_A_BARE_NO = r"^\W*(no|nope|nah|meh|ugh|not really|wrong|nein|falsch|non|faux)\W*$"

OBJECTION = rf"({'|'.join(_PHRASES)})\M|{_A_BARE_NO}"
ONLY_AN_OBJECTION = rf"^(?=.{{0,40}}$)(?=\W*(that|this|it|not?|eso|das|ça)\M).*({OBJECTION})"
"""Not "my lamp doesn't work", which asks something."""
A_CONTENTED_NO = r"thank|thx|(that.?s|is) (all|it)|all good|gracias|es todo|danke|merci|est tout"
