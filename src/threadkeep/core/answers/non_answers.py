"""Recognising replies that do not answer a question, but cancel it, postpone it or ask what it means."""

import re

from threadkeep.core.answers.text import cleaned

_OPENING = r"(?:(?:oh|oops|no|ok|okay|actually|just|please|sorry|wait|um|hmm) )*"
_SOLVED = (
    r"(?:(?:it|that|this|everything) ?(?:works|worked|helped|(?:fixed|solved|did) it|i?s (?:working|fixed|solved|back))"
    r"|i (?:ve |have )?(?:remember(?:ed)? it|found it|figured it out)|(?:i )?(?:fixed|solved) it myself"
    r"|nothing all good"
    r"|works|(?:problem )?solved|fixed)(?: now| again| fine)*"
)
_CANCEL = re.compile(
    rf"{_OPENING}(?:(?:cancel|cancle|stop|abort|quit|exit|forget|drop|scrap|withdraw)"
    r"(?: (?:it|that|this|about it|(?:the|my|this) (?:question|request)))?"
    r"|never ?mind|nvm|i (?:ve |have )?changed my mind"
    r"|i (?:don ?t|do not) need (?:it|this|that) (?:any ?more|after all)"
    r"|(?:bitte )?(?:abbrechen|abbruch|stopp|vergiss es|vergessen sie es)|(?:egal )?(?:(?:das|es) )?hat sich erledigt"
    r"|annule[rz]?|laisse[rz]? tomber"
    r"|cancelar?|olv[ií]d[ae]lo|d[eé]j[ae]lo|annulla|annuleren)"
    rf"(?: {_SOLVED})?"
    r"(?: (?:please|then|sorry|thanks|thank you|bitte|danke|merci|svp|s il (?:te|vous) pla[iî]t|por favor|gracias))*"
)
_RELIEF = r"(?:oh|ah|ok|okay|no|yes|yep|great|perfect|cool|nice|thanks|thank you|actually|wait|now|never ?mind|nvm)"
_IS_SOLVED = re.compile(rf"(?:{_RELIEF} )*{_SOLVED}(?: {_RELIEF})*")
_STALL = re.compile(
    rf"{_OPENING}(?:(?:(?:give me|wait) )?(?:a|one|1) (?:sec|second|moment|mo|min|minute)|wait|hold on|hang on|brb"
    r"|let me (?:check|think|see|look)"
    r"|(?:einen )?(?:moment|augenblick)(?: bitte| mal)?|un (?:instant|momento?))(?: please)?"
)
_PUZZLED = re.compile(
    r"(?:why|what|huh|pardon|sorry|warum|wieso|wie bitte|pourquoi|quoi|por qu[eé]|qu[eé]|c[oó]mo)"
    r"(?: do you (?:ask|mean|need (?:it|that|this|to know))| for)?"
    r"|what (?:does (?:that|this|it) mean|is (?:that|this) for)|like what|what (?:should|shall|do) i (?:say|write)"
    r"|h[ae]llo|hi|hey|hola|all[oô]|(?:hello )?(?:are you|you|(?:is )?any(?:one|body)) (?:still )?there|"
)
_REFUSAL = re.compile(
    rf"{_OPENING}(?:no|nope|nah|nothing|(?:neither|none)(?: one| of (?:them|these|those|the above))?"
    r"|i (?:don ?t|do not) (?:want|need) (?:to|any|anything|one|it|that|(?:any|either) of (?:them|these|those))"
    r"|nein|nichts|keine[ns]?|non|rien|aucune?|nada|ningun[oa])(?: (?:thanks|thank you|danke|merci|gracias))?"
)
_CLAUSE_END = re.compile(r"[.,;:!\n]|\s[-–—]\s")
# People leave out the comma. These words end a clause without one, unless they take an object: "never mind the cost".
_RUNS_ON = re.compile(
    rf"{_OPENING}(?:(?:never ?mind|nvm)(?! (?:the|about|that|if|how|what|which)\b)|i (?:ve |have )?changed my mind"
    r"|(?:never ?mind|forget|cancel|scrap) (?:it|that|this)(?: please)?(?= (?:i|it|its|we|all|everything)\b)) .+"
    rf"|{_OPENING}(?:wait|actually|oh|sorry) {_SOLVED}"
    rf"|{_OPENING}(?:wrong (?:chat|window|channel)|no need|(?:i )?(?:don ?t|do not) need (?:it|one))(?: sorry)?"
    r"|.+ (?:never ?mind|nvm|so (?:forget|cancel) (?:it|that))(?: (?:then|sorry|thanks))?"
)
_LONGEST_TAKING_BACK = 200
_LATER = re.compile(
    r"\b(?:later|not (?:right |just )?(?:now|yet|today)|another time|tomorrow|hold off|think about"
    r"|später|jetzt nicht|nicht jetzt|noch nicht"
    r"|plus tard|pas maintenant|pas encore|más tarde|ahora no|todav[ií]a no)\b"
)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", cleaned(text)))


def is_cancel(text: str) -> bool:
    """Whether the text says to drop the matter, and nothing else."""
    return "?" not in text and bool(_CANCEL.fullmatch(_plain(text)))


def takes_back(text: str) -> bool:
    """Whether a clause of a short text says to drop the matter, as in "forget it, I have found one"."""
    if len(text) > _LONGEST_TAKING_BACK:
        return False
    return any(is_cancel(each) or _RUNS_ON.fullmatch(_plain(each)) for each in (text, *_CLAUSE_END.split(text)))


def is_solved(text: str) -> bool:
    """Whether the text only says that the trouble is over, as "great, that fixed it" does."""
    return len(text) <= _LONGEST_TAKING_BACK and "?" not in text and bool(_IS_SOLVED.fullmatch(_plain(text)))


def is_refusal(text: str) -> bool:
    """Whether the text only turns down what is on offer, as "no thanks" and "none of them" do."""
    return bool(_REFUSAL.fullmatch(_plain(text)))


def is_stalling(text: str) -> bool:
    """Whether the text only asks for a moment, as "one second" does."""
    return bool(_STALL.fullmatch(_plain(text)))


def is_puzzled(text: str) -> bool:
    """Whether the text only asks what is going on, as "?", "hello?" and "why do you ask?" do."""
    return len(text) < 50 and text.rstrip().endswith("?") and bool(_PUZZLED.fullmatch(_plain(text)))


def puts_off(text: str) -> bool:
    return bool(_LATER.search(_plain(text)))
