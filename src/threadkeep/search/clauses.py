"""Cuts a message into clauses, at the places where its wording allows a second request to begin.

It knows English, German, French and Spanish. Whether a new request does begin there is for `parts.py` to judge.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from threadkeep.search.small_talk import small_talk
from threadkeep.search.text import MAX_CHARACTERS, words

MOST_CLAUSES = 16
_LONGEST_CURT_SENTENCE = 12
"""In words. In a longer one, what follows an "and" is a request only if it is worded as one."""
_LONGEST_PHRASE = 7


def _any(*choices: str) -> re.Pattern[str]:
    """Matches whole words of a text that has been through `plain`."""
    return re.compile(rf"\b(?:{'|'.join(choices)})\b")


# What joins two clauses, as it is typed.
_AND = r"and|plus|as well as|und|sowie|et|ainsi que|y|e(?= h?i)|&|\+"
_ALSO = (
    r"also|then|additionally|in addition(?! to)|furthermore|moreover|after that|afterwards|finally|lastly|secondly"
    r"|separately|by the way|btw|one more thing|another thing|while you(?:['’]re| are) at it"
    r"|dann|danach|au(?:ß|ss)erdem|auch|zus[aä]tzlich|puis|ensuite|aussi|luego|tambi[eé]n|adem[aá]s|despu[eé]s(?! de)"
)
_LINK = rf"(?:(?:oh,? )?(?:{_AND}|{_ALSO})[,:]?\s+)"
_BULLET = r"(?:[-*•–]\s+|•|\(?\d{1,2}[.)]\s+)"
_JOINT = re.compile(
    rf"(?P<line>\s*\n\s*{_BULLET}?){_LINK}*"
    rf"|(?P<sentence>(?:(?<=[.!?])|;)\s+{_BULLET}?|(?<=[。！？])|(?<=[a-z][?!])(?=[a-z])|\s+\(?[2-9]\)\s+){_LINK}*"
    rf"|(?P<comma>,\s+|\s+[-–—/]\s+|，){_LINK}*"
    rf"|\s+(?=(?:oh,? )?(?:{_AND}|also|then|btw|puis|luego),?\s){_LINK}+",
    re.IGNORECASE,
)
_FIRST_BULLET = re.compile(rf"\s*{_BULLET}?")
_ITEM_NUMBER = re.compile(r"(?<!\S)([1-9])\.(?= +[^\W\d])")
_HAS_AND, _HAS_ALSO = (re.compile(rf"(?<!\w)(?:{each})(?!\w)", re.IGNORECASE) for each in (_AND, _ALSO))
_QUOTED = re.compile(r'"[^"]*"|[“„][^”“]*[”“]|«[^»]*»|`[^`]*`|\([^()]*\)|(?<!\w)\'[^\']*\'(?!\w)')
_ABBREVIATION = re.compile(r"\b(?:mrs?|ms|dr|prof|st|vs|e\.g|i\.e|approx|nr|z\. ?b|bzw|sra?|mme)\.$", re.IGNORECASE)
_PASTED = re.compile(
    r"^\W*(?:from|to|subject|sent|von|betreff|de|objet|asunto) ?: |^\s*>|```|^traceback |^\s+(?:at |file \")"
    r"|^\W*(?:\d{4}-\d\d-\d\d[ t]|\w{3} +\d+ )?\d\d:\d\d:\d\d|^\W*(?-i:ERROR|WARN|WARNING|INFO|FATAL)\b"
    r"|^\W*(?:begin )?(?:forwarded|original) message|[{}]\s*$"
    r"|\n\s*(?:(?:best|kind|warm|many|yours) )?(?:regards|best|sincerely|wishes|thanks|cheers|cordialement|saludos"
    r"|(?:\w+ ){0,2}gr(?:ü|ue)(?:ß|ss)en?),?\s*\n\s*\w",
    re.IGNORECASE | re.MULTILINE,
)
_PLEASE = re.compile(r"(?:please|pls|kindly|bitte|por favor)\b", re.IGNORECASE)
_COLON = re.compile(r"([^.!?:\n]*)(?::\s|：)")

# The rest are matched against plain words.
_FILLER = re.compile(
    r"(?:(?:hi|hello|hey|ok|okay|oh|so|now|first|next|please|pls|kindly|just|quickly|maybe|bitte|zuerst|noch"
    r"|por favor|d abord|s il (?:te|vous) plait) )*"
)
_GREETING = _any(
    r"(?:hi|hello|hey|dear|hallo|bonjour|salut|hola|good (?:morning|afternoon|evening)|guten (?:tag|morgen)"
    r"|buen[oa]s (?:dias|tardes))(?: \w+)?",
    r"(?:(?:i have|i ve got|just) )?(?:a |one |two |three |a few )?(?:quick )?(?:questions?|things?)",
    r"please|pls|sorry|actually|well|ok|so|now|first|help|urgent|thanks in advance|bitte|por favor|s il vous plait",
)
QUESTION = _any(
    r"what|whats|when|where|wheres|why|who|whom|which|how|hows",
    r"(?:is|are|am|was|were|do|does|did|has|have|will|should|shall)"
    r"(?= (?:i|we|you|it|there|my|our|the|an?|this|that) )",
    r"wie|wann|wo|warum|wer|welche\w?|wieviele?|gibt es|habe ich|quel(?:le)?s?|combien|comment|quand|pourquoi|est ce",
    r"cual(?:es)?|cuant[oa]s?|como|cuando|donde|por que|que",
)
WISH = _any(
    r"(?:can|could|would|will|may) (?:you|u|i|we)|let s|help me|is it possible|need|want",
    r"(?:i|we) (?:\w+ )?(?:need|want|wanna|require|have to|must|(?:d|would) (?:also )?(?:like|love))|id like",
    r"kannst du|konnen sie|kann ich|ich (?:brauche|mochte|will|muss)|peux tu|pouvez vous|j ai besoin",
    r"je (?:veux|voudrais|dois)|puedes?|puedo|necesito|quiero|quisiera",
)
ORDER = _any(
    r"[a-z]+(?<!ing)(?<!ed) (?:me|us)",
    r"add|approve|arrange|block|book|buy|calculate|call|cancel|change|check|claim|close|convert|create|delete|expense",
    r"explain|file|find|fix|freeze|get|give|grant|help|install|let|list|locate|log|look|make|move|open|order|pay|play",
    r"provide|put|raise|read|recommend|refund|register|remind|remove|renew|replace|report|request|reserve|reset",
    r"schedule|search|send|set|share|show|start|stop|submit|suggest|switch|tell|text|track|transfer|translate|turn",
    r"unlock|update|use|write|fly|stay|take|rent|hire|print|draft|review|summari[sz]e|sign|enroll?|apply|invite",
    r"(?:buch|bestell|such|find|zeig|sag|schick|stornier|reservier|setz|ander|meld|reich)(?:e|en)?",
    r"(?:reserv|command|cherch|trouv|montr|annul|reinitialis|chang|ajout|donn|envo[iy]|declar)(?:e|ez|er)|dis|dites",
    r"(?:reserv|busc|cancel|cambi|envi|compr|muestr)(?:a|e|ar|ame)|pide|dime|dame|restablece",
)
STATEMENT = _any(r"i|im|ive|we|my|our|ich|mein\w*|je|j|mon|ma|mes|mis?|tengo")
REPORT = _any(
    r"(?:i|we|ive)(?: ve| have| had)?(?: just| already| also)? (?:reset|restarted|rebooted|(?:re)?installed|updated"
    r"|changed|unlocked|booked|reserved|ordered|bought|paid|sent|submitted|filed|requested|renewed|cancell?ed|tried)"
)
"""What the person has done already. It reads like the request to do it."""
DETERMINER = _any(
    r"an?|the|my|our|some|another|ein(?:e[nm]?)?|de[nr]|die|das|mein(?:e[nm]?)?",
    r"une?|le|la|les|l|mon|ma|mes|un[oa]s?|el|los|las|mis?",
)
_OPENS_A_PHRASE = _any(
    r"in|on|at|to|for|from|with|by|near|next to|opposite|behind|outside|\d+|one|two|three|four|five",
    r"im|am|auf|bei|nach|fur|zu[mr]?|vo[nm]|dans|a|au|pour|en|para|al",
)
_IT_IS = re.compile(rf"^(?:i ?m|i am|we re|we are|it ?s|it is|it was) (?={_OPENS_A_PHRASE.pattern})")
"""It adds nothing to the phrase after it: "I'm next to the taxi rank"."""
_TROUBLE = _any(r"forgot(?:ten)?|lost|broken|stolen|expired|locked|reset|not working")
REFERS_BACK = _any(r"it|its|them|they|their|this|these|those|that|one|so|why|es|ca|cela|eso")
_VERB = _any(r"is|isn|are|aren|was|were|has|hasn|have|does|doesn|did|didn|won|will|can|keeps|ist|sind|est|esta|hat")
_DEPENDENT = _any(
    r"but|or|since|as|so that|which is|although|though|even|instead|rather|including|such as|like|especially",
    r"specifically|preferably|ideally|with|without|otherwise|else|aber|oder|weil|mais|parce que|pero|porque|sino",
)
_CONDITION = _any(r"if|unless|in case|once|as soon as|wenn|falls|sobald|si|s il y")
_REFUSAL = _any(
    r"(?:no )?(?:(?:i|we) )?(?:don ?t|do not|no longer|won ?t) (?:\w+ )?(?:need|want)|don ?t|do not|not|no|never ?mind",
    r"forget (?:the|about|that|it)|skip the|instead of|rather than|nicht|kein\w*|pas|ich brauche kein\w*",
)
# What follows these in their sentence is their content, and no request of its own.
_TAKES_CONTENT = _any(
    r"remind me|reminder|remember|note that|saying|says|said|(?:tell|ask) (?!me|us|you)\w+ (?:that|to)|translate",
    r"how (?:do|would) (?:i|you) say|erinnere mich|rappelle moi|recuerdame",
)
_BEFORE_ALSO = re.compile(r"\b(?:i|we|you|to|can|could|would|should|d|ll|please) $")
_STANDS_ALONE = re.compile(r"(?:\w+ ){0,3}(?:i|my|me|you|your|ich|mein\w*|mir|je|mon|ma|mes|moi|mis?) |\w+ an? ")
_OPEN_PAIR = re.compile(
    r"\b(?:between|zwischen|entre)(?: (?!and |und |et |y )\w+){1,6} $"
    r"|^(?:(?:how|what|when|where|why) (?:\w+ )?)?(?:do|did|will|are|were) (?:the|my|our|an?)(?: \w+){1,2} $"
)
_LACKS_OBJECT = re.compile(r"\b(?:(?:can|could|would|do) (?:you|i|we)|(?:i|we) can)(?: please)?(?: \w+ly)? \w+ $")
"""Its verb shares the next one's object: "can you find and book a flight"."""
_DESCRIBES = re.compile(r"which (?!\w+ (?:is|are|do|does|can|should|have|has) )\w+ |\w+ed (?:with|by|in|on|to|for) ")
"""After a comma: "a guide, which covers Rome"."""
SUBORDINATE = _any(r"that|who|which|so|where|how to")
_OPENS_A_LIST = _any(
    r"things?|questions?|requests?|tasks|to ?dos?|issues|problems|do the following|help|dinge|fragen|choses|cosas",
    r"(?:need|want|like|please|you|also|first|second|bitte|brauche|necesito)(?: to)?(?: \w+)? $",
)


@dataclass(frozen=True, slots=True)
class Clause:
    """A stretch of a message, without the words that join it to the one before."""

    start: int
    end: int
    said: str
    """Its `plain` words."""
    joint: frozenset[str] = frozenset()
    """What stands before it: any of "line", "sentence", "comma", "and" and "also"."""
    has_please: bool = False
    """It begins with "please"."""
    verb: str = ""
    """For a bare noun phrase, the words that it shares with an earlier clause: "cancel" for "and my hotel"."""
    asks: bool = True
    """False for a greeting, thanks, or something that is turned down."""

    @property
    def opens_sentence(self) -> bool:
        return not self.joint.isdisjoint(("line", "sentence"))

    @property
    def is_worded_as_request(self) -> bool:
        return self.has_please or any(pattern.match(self.said) for pattern in (QUESTION, WISH, ORDER))

    @property
    def is_fragment(self) -> bool:
        """It goes on in mid-sentence, and begins like neither a clause nor a noun phrase: "fast and cheap"."""
        is_whole = self.is_worded_as_request or STATEMENT.match(self.said) or DETERMINER.match(self.said)
        return not (is_whole or self.opens_sentence or "also" in self.joint)


def plain(text: str) -> str:
    """Its words with a space after each, less any that only open it, such as "ok, please"."""
    said = "".join(f"{word} " for word in words(text))
    return _FILLER.sub("", said, count=1) or said


def is_bare_phrase(text: str) -> bool:
    """Whether the text only names a thing, a place or a time, in a few words: "taxi", "in the meeting room"."""
    said = _IT_IS.sub("", plain(text[:MAX_CHARACTERS]))
    if "?" in text or _HAS_ALSO.search(text) or _PLEASE.search(text) or len(said.split()) > _LONGEST_PHRASE:
        return False
    if any(pattern.search(said) for pattern in (QUESTION, WISH, STATEMENT, _VERB, _TROUBLE)) or ORDER.match(said):
        return False
    return len(said.split()) <= 2 or bool(DETERMINER.match(said) or _OPENS_A_PHRASE.match(said))


def clauses(message: str) -> list[Clause]:
    """The message's clauses. A long or a pasted text has none, nor has one with more than `MOST_CLAUSES`."""
    if len(message) > MAX_CHARACTERS or not _JOINT.search(message) or _PASTED.search(message):
        return []
    found: list[Clause] = []
    sentence_start = 0
    for clause in _stretches(message):
        sentence = plain(message[sentence_start : found[-1].end]) if found else ""
        if found and (message[clause.start] in '"“„«' or _continues(clause, found[-1], sentence)):
            found[-1] = replace(found[-1], end=clause.end, said=plain(message[found[-1].start : clause.end]))
            sentence_start = clause.start if clause.opens_sentence else sentence_start
        else:
            asks = not (_GREETING.fullmatch(clause.said.strip()) or _REFUSAL.match(clause.said))
            asks = asks and not small_talk(message[clause.start : clause.end])
            found.append(replace(clause, asks=asks, verb=_shared_verb(clause, found)))
            sentence_start = clause.start
    return found if len(found) <= MOST_CLAUSES else []


def _stretches(message: str) -> Iterator[Clause]:
    """The stretches between joints, apart from joints in quotations and in what a colon introduces."""
    quoted = [each.span() for each in _QUOTED.finditer(message) if each[0] != message.strip()]
    colon = next((each for each in _COLON.finditer(message) if not _OPENS_A_LIST.search(plain(each[1]))), None)
    if colon and not _HAS_ALSO.fullmatch(colon[1].strip()):
        quoted.append((colon.end(1), len(message)))
    start = len(message) - len(_FIRST_BULLET.sub("", message, count=1))
    kinds: frozenset[str] = frozenset()
    for joint in _JOINT.finditer(_with_bracketed_numbers(message), start):
        text = message[start : joint.start()]
        if any(first < joint.start() < last for first, last in quoted) or _ABBREVIATION.search(text):
            continue
        if words(text) and words(message[joint.end() :]):
            yield _clause(message, start, joint.start(), kinds)
            marks = {**joint.groupdict(), "and": _HAS_AND.search(joint[0]), "also": _HAS_ALSO.search(joint[0])}
            start, kinds = joint.end(), frozenset(kind for kind, mark in marks.items() if mark is not None)
    yield _clause(message, start, len(message.rstrip()), kinds)


def _with_bracketed_numbers(message: str) -> str:
    """Rewrites a list on one line, "1. … 2. …", as "1) … 2) …", whose numbers cannot be taken for a sentence's end."""
    items = list(_ITEM_NUMBER.finditer(message))
    if len(items) < 2 or "\n" in message.strip() or any(int(each[1]) != at for at, each in enumerate(items, 1)):
        return message
    is_list = message[: items[0].start()].rstrip()[-1:] in ("", ":")
    return _ITEM_NUMBER.sub(r"\1)", message) if is_list else message


def _clause(message: str, start: int, end: int, joint: frozenset[str]) -> Clause:
    return Clause(start, end, plain(message[start:end]), joint, bool(_PLEASE.match(message, start)))


def _continues(clause: Clause, before: Clause, sentence: str) -> bool:
    """Whether the clause belongs to the one before it, whose last sentence so far is `sentence`."""
    if clause.joint == {"also"} and (_BEFORE_ALSO.search(before.said) or not clause.is_worded_as_request):
        return True
    if clause.said.startswith("because "):
        return True
    if _CONDITION.match(clause.said):
        return before.asks and not (clause.said.startswith("if i ") and "also" in clause.joint)
    if clause.opens_sentence:
        return bool(_CONDITION.match(sentence) and "also" in clause.joint and "line" not in clause.joint)
    if _CONDITION.match(sentence):
        return not (QUESTION.match(clause.said) and "and" in clause.joint)
    if _REFUSAL.match(before.said):
        return "comma" not in clause.joint and not (QUESTION.match(clause.said) or WISH.match(clause.said))
    if not before.asks:
        return False
    if _TAKES_CONTENT.search(sentence) and not (QUESTION.match(clause.said) or WISH.match(clause.said)):
        return not ("also" in clause.joint or {"comma", "and"} <= clause.joint)
    if clause.is_fragment and len(f"{sentence}{clause.said}".split()) > _LONGEST_CURT_SENTENCE:
        return not _STANDS_ALONE.match(clause.said)
    if clause.joint == {"comma"} and _DESCRIBES.match(clause.said):
        return True
    if clause.joint == {"and"} and _LACKS_OBJECT.search(before.said):
        return not any(pattern.match(clause.said) for pattern in (QUESTION, WISH, STATEMENT))
    is_pair = _OPEN_PAIR.search(sentence) and not clause.is_worded_as_request
    return bool(is_pair or _DEPENDENT.match(clause.said))


def _shared_verb(clause: Clause, earlier: list[Clause]) -> str:
    """The words that a bare noun phrase leaves out. Without them, "cancel my flight and my hotel" would book one."""
    if not earlier or "sentence" in clause.joint or clause.is_worded_as_request or _VERB.search(clause.said):
        return ""
    before, has_determiner = earlier[-1], DETERMINER.match(clause.said)
    if not before.asks or (STATEMENT.match(clause.said) and not has_determiner):
        return ""
    if before.verb or ("line" in clause.joint and len(before.said.split()) > 4):
        return before.verb
    if thing := DETERMINER.search(before.said):
        return before.said[: thing.start()] if has_determiner or "line" not in clause.joint else ""
    verb = ORDER.search(before.said)
    return before.said[: verb.end() + 1] if verb else ""
