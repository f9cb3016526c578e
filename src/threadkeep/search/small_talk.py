"""Recognising messages that ask for nothing: thanks, goodbyes, a bare "ok" and a bare "try again".

A message counts only if every word of it belongs to one of these phrases, so no request is ever taken for one.
"""

import re
from collections.abc import Iterable
from enum import Flag, auto

from threadkeep.search.text import words

_LONGEST = 300


class SmallTalk(Flag):
    """The kinds of phrase that a message is made of. It is empty for any other message."""

    NONE = 0
    THANKS = auto()
    GOODBYE = auto()
    OKAY = auto()
    """Approval, or a sign that the answer was read. After a question it is a reply."""
    YES_OR_NO = auto()
    REPORT = auto()
    """How things stand, such as "that worked" or "that's all", which an agent may be waiting to hear."""


PARTING = SmallTalk.THANKS | SmallTalk.GOODBYE

_THANK = r"(?:thanks?|thank (?:you|u|ya)|thankyou|thanx|thnx|thx|thks|tnx|tks|thnaks|thansk|thakns|ty|tysm|cheers)"
_PRAISE = (
    r"(?:great|good|fine|nice|perfect|excellent|awesome|amazing|brilliant|wonderful|fantastic|lovely|super|superb|cool"
    r"|sweet|neat|helpful|useful|kind|clear|quick|fast|easy|terrific|splendid)"
)
_VERY = r"(?:(?:so|very|really|most|super|just) )*"
_PHRASES = {
    SmallTalk.THANKS: [
        rf"(?:many |big |special )?{_THANK}",
        r"ta|kudos|much obliged|(?:much |greatly )?appreciated",
        r"(?:i )?(?:really |do )?appreciate (?:it|that|this|you|(?:all )?(?:your|the) (?:hard )?\w+)",
        rf"(?:you re|you are|youre|ur) (?:the best|a star|a legend|a lifesaver|{_VERY}{_PRAISE})",
        rf"(?:you ve|you have|youve) been (?:a )?{_VERY}(?:big|{_PRAISE})(?: help)?",
        r"(?:vielen |besten )?danke?(?: schon| sehr| dir)?|dankeschon|merci(?: beaucoup| bien)?|(?:muchas )?gracias",
        r"(?:herzlichen|lieben|tausend) dank|(?:ich )?danke ihnen|je (?:vous|te) remercie|(?:muchisimas|mil) gracias",
        r"grazie(?: mille)?|(?:muito )?obrigad[oa]|bedankt|dank (?:je|u)(?: wel)?|dankjewel|tack|takk?|kiitos|dzieki",
        r"dziekuje|tesekkurler|tesekkur ederim|спасибо|дякую|谢谢你?|謝謝你?|ありかとう(?:こさいます)?|감사합니다|شكرا",
    ],
    SmallTalk.GOODBYE: [
        r"(?:good ?)?bye(?: for now)?|cya|see (?:you|ya)(?: around| later| soon| tomorrow)?|good ?night|take care|ttyl",
        rf"have an? {_PRAISE} (?:day|one|evening|night|weekend)|talk (?:to you )?(?:soon|later)",
        r"tschuss|auf wiedersehen|au revoir|adios|hasta luego|ciao|arrivederci|tchau|doei|再见",
        r"tschus|bis (?:bald|dann|morgen|spater)|(?:einen )?schonen (?:tag|abend)(?: noch)?|gute nacht",
        r"a (?:bientot|demain|plus)|bonne (?:journee|soiree|nuit)|hasta (?:pronto|manana)|chao",
    ],
    SmallTalk.OKAY: [
        r"ok(?:ay|ey|ie)?|k|kk|a(?:l|ll )right|right|got it|gotcha|understood|noted|i see|will do|roger(?: that)?",
        rf"(?:(?:that s|thats|that is|that was|this is|it s|sounds|looks|all) )?{_VERY}{_PRAISE}",
        r"(?:that )?makes sense|good to know|i understand|(?:that s|thats|that is) (?:right|correct)",
        r"no problem|no worries",
        r"(?:good|great|nice) (?:job|work|one|stuff)|well done|yay|wow|lol|haha|phew|alles klar|vale",
        r"in ordnung|verstanden|(?:sehr )?gut|prima|perfekt|d accord|parfait|tres bien|compris|de acuerdo|perfecto",
        r"entendido|muy bien|genial",
    ],
    SmallTalk.YES_OR_NO: [r"yes|yeah|yep|yup|y|sure|no|nope|nah|n|not (?:right )?now|ja|nein|oui|non|si"],
    SmallTalk.REPORT: [
        r"(?:that|this|it) (?:works|worked|helps|helped|(?:fixed|solved|did) it)(?: now| again)?",
        r"done|nothing (?:else|more)|all set|i will",
        r"(?:i m|im|i am|we re|we are) (?:all )?(?:good|done|set|fine|ok|okay)",
        r"(?:that s|thats|that is|it s|that ll be|that will be|that would be|that was) (?:all|it|everything)",
        r"(?:that s|thats|that is|that was) (?:just )?(?:all|everything|what|all the help) i (?:need|want)(?:ed)?",
    ],
    SmallTalk.NONE: [
        r"(?:so |very )*much|a (?:lot|bunch|ton|million)|again|anyway|though|then|and|oh|ah|well|kindly|indeed|please",
        r"for (?:now|today|me)|(?:to|with) me|to you|now|mate|man|buddy|bot|team|guys|all|friend|you too",
        r"fur (?:die|ihre|deine) hilfe|pour (?:votre|ton|l) aide|por (?:la|su|tu) ayuda",
    ],
}
_PATTERNS = {kind: re.compile("|".join(phrases)) for kind, phrases in _PHRASES.items()}
_PHRASE_WORDS = 8
_EMOJI = str.maketrans({"🙏": " thanks ", "👋": " bye "} | dict.fromkeys("👍👌✅✔☑🙂😊😀😃😄😁🙌👏🎉💯❤♥🤝", " ok "))

# What is thanked for ends at punctuation, or at a word that begins something else.
_NEXT_CLAUSE = (
    r"and|but|now|also|next|then|though|however|so|please|pls|can|could|would|will|do|does|did|is|are|i|we|what|whats"
    r"|when|where|why|how|who|which|book|send|show|tell|give|find|make|cancel|add|change"
)
_SUBJECT = rf"(?: +(?!(?:{_NEXT_CLAUSE})\b)[\w#€$£][\w'’#€$£-]*){{1,12}}"
_THANKS_FOR = re.compile(rf"\b({_THANK}(?: (?:so much|very much|a lot|again))?) for{_SUBJECT}", re.IGNORECASE)
_ANY_THANKS = re.compile(rf"\b(?:{_PATTERNS[SmallTalk.THANKS].pattern})\b")
_RETRY = re.compile(
    r"(?:(?:ok|okay|please|can you|could you|just|then) )*"
    r"(?:(?:re)?try(?: it| that)?(?: again| once more)|retry)(?: please| now)?"
    r"|(?:bitte )?(?:(?:noch ?(?:ein)?mal|erneut) versuchen|versuche? es noch ?(?:ein)?mal)|reessa(?:yer|yez|ie|ye)"
    r"|reintentar?|intenta(?:lo)? (?:de nuevo|otra vez)"
)


def without_thanks(text: str) -> str:
    """The text without what it gives thanks for: "thanks for the refund, and my parcel?" is not about a refund."""
    return _THANKS_FOR.sub(r"\1", text) if len(text) <= _LONGEST else text


def has_thanks(text: str) -> bool:
    """Whether a short text gives thanks, whatever else it says."""
    return len(text) <= _LONGEST and bool(_ANY_THANKS.search(" ".join(words(text))))


def without_names(text: str, names: Iterable[str]) -> str:
    """The text without the words of these people's names: "thanks Sam" is thanks."""
    parts = {part for name in names for part in words(name)}
    return re.sub(r"\w+", lambda word: "" if parts.issuperset(words(word[0])) else word[0], text)


def small_talk(text: str) -> SmallTalk:
    if len(text) > _LONGEST or "?" in text:
        return SmallTalk.NONE
    spelled = without_thanks(text).translate(_EMOJI).replace(":)", " ok ")
    said = words(re.sub(r"(\w)\1{2,}", r"\1", spelled))  # "thanksss"
    # For each number of words that whole phrases make up, the kinds of those phrases.
    reached = {0: SmallTalk.NONE}
    for start in range(len(said)):
        for end in range(start + 1, min(start + _PHRASE_WORDS, len(said)) + 1) if start in reached else ():
            phrase = " ".join(said[start:end])
            for kind, pattern in _PATTERNS.items():
                if pattern.fullmatch(phrase):
                    reached.setdefault(end, reached[start] | kind)
    return reached.get(len(said), SmallTalk.NONE)


def is_retry(text: str) -> bool:
    """Whether the text says to try again, and nothing else."""
    return len(text) < 40 and bool(_RETRY.fullmatch(" ".join(words(text))))
