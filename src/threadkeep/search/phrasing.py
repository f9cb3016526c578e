"""Classifies a message by its wording, as a request, a question, an undo or unclear.

Search knows only the subject: "reset my password" and "did you reset my password?" match the same agent.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Literal

from threadkeep.search.rule import AgentTexts
from threadkeep.search.text import MAX_CHARACTERS, name_as_words, words

Phrasing = Literal["request", "question", "undo", "unclear"]

_CLAUSE_END = re.compile(r"(?<=[.!?;,:])\s+|\n|\s[-–—]\s")
_OPENING = re.compile(
    r"(?:(?:ok|okay|hi|hello|hey|oh|sorry|yes|great|thanks|thank you|and|also|now|next|then|so|but|please|pls|kindly"
    r"|actually|just|one more thing) )*"
)
_WISH = re.compile(
    r"(?:(?:can|could|would|will) (?:you|u)|(?:can|could|may) (?:i|we)|let s|lets|help me"
    r"|is it possible (?:for you )?to"
    r"|(?:i|we) (?:also |now |really )?(?:need|want|require|have to|(?:d|would) (?:also )?like)(?! (?:it|that|them) )"
    r"|need|want) (?:please |also )*"
)
_ORDER = re.compile(
    r"(?:add|book|buy|change|charge|claim|create|expense|file|get|give|grant|issue|log|make|move|open|order|pay|raise"
    r"|refund|register|renew|report|request|reserve|reset|schedule|send|set|sign|start|submit|transfer|unlock"
    r"|arrange|call|find|place|put in|switch) "
)
_QUESTION = re.compile(
    r"(?:what|whats|when|where|wheres|why|who|whom|which|how|did|does|has|have you|is|are|was|were|will|should|am i"
    r"|do (?:i|we|you)|any (?:news|update|updates|word|progress)) "
)
_FOR_NEWS = re.compile(
    r"(?:(?:(?:is|are) there |do you have |got )?any )?(?:news|updates?|word|progress|eta) (?:yet )?"
    r"(?:(?:on|about) (?:it|that|this) )?|(?:what s|whats|what is) the (?:status|eta) |status "
    r"|is (?:it|that) (?:done|fixed|ready) (?:yet )?|how long will (?:it|that) take "
)
_TO_KNOW = re.compile(r"(?:can|could|may) (?:i|we) |(?:\w+ ){0,4}(?:tell me|explain|to know|allowed) ")
# With one of these, even a wish is about an earlier request, unless the agent's own texts use the word.
_ABOUT_EARLIER = re.compile(
    r"already|approved|arrived?|cancel|check|confirm|confirmation|didnt?|dont?|eta|explain|hasn|haven|isn|know|longer"
    r"|mistake|never|nevermind|not|pending|proof|receipt|received|revert|revoke|status|stop|tell|undo|update|wasn"
    r"|whether|withdraw|yet"
)
# And with one of these, what begins like an order is a remark: "reset worked", "order came through".
_OUTCOME = re.compile(
    r"came|completed?|done|failed|fine|good|got|ok|sent|still|success\w*|thanks?|went|work(?:s|ed|ing)?"
)
# Anywhere in a message, these take back what was asked, or say that it is not being asked anew.
_UNDO = re.compile(
    r"\b(cancel|withdraw|undo|revert|never ?mind|never (?:asked|wanted)|by mistake|didn ?t (?:mean|ask|want)"
    r"|(?:don ?t|do not|no longer) (?:need|want))\b|^(don ?t|do not)\b"
)
_NOT_ANEW = re.compile(r"\b(?:(?:like|as) i (?:said|mentioned|wrote)|i told you|no more|any ?more)\b")
_PROHIBITION = re.compile(
    r"(?:no )?(?:don ?t|do not|never|no need to|i (?:don ?t|do not) (?:want|need) (?:you )?to"
    r"|i (?:didn ?t|did not|never) ask(?:ed)? you to) (?:please |ever )?"
)
# The agent's texts may be in another language than the message, so these do not look at what is forbidden.
_PROHIBITION_NOT_IN_ENGLISH = re.compile(
    r"bitte (?:\w+ ){0,5}nicht(?: \w+)?$|nicht \w+en$|ich (?:will|mochte) nicht dass "
    r"|(?:\w+ ){1,3}bitte nicht \w+en$|(?:bitte|ich (?:will|mochte|brauche)) (?:doch )?kein\w*(?: \w+){1,3}$"
    r"|(?:(?:je n ai )?(?:pas|plus) besoin|je ne veux (?:pas|plus)) d[eu]?(?: \w+){1,3}$"
    r"|(?:ya )?no (?:quiero|necesito) (?:una?|el|la|ningun\w*)(?: \w+){1,3}$"
    r"|(?:ne|n) (?:\w+ez (?:surtout )?pas|pas \w+er) |je ne veux pas que "
    r"|por favor no |no quiero que |no (?:me |lo |la )?(?!puedes|tienes|sabes|entiendes)\w{4,}es "
)
_PROVIDES = re.compile(
    r"(?:\w+ and )?(?:book|buy|claim|create|grant|issue|open|order|request|reserve|reset|schedule)s? "
)
_UNDOES = re.compile(r"\b(?:cancel|delet|remov|revok|withdraw|undo|return|give back|no longer|not need|don ?t need)")
_UNWANTED = re.compile(
    r"(?:no )?(?:(?:i|we) )?(?:don ?t|do not|no longer|won ?t) (?:need|want) |no need for |no (?=(?:\w+ ){1,3}needed)"
    r"|(?:never ?mind|forget about|scrap) (?=the |my )"
    r"|(?=(?:\w+ ){1,3}(?:not|no longer) (?:needed|required) |(?:my|the) (?:\w+ ){1,2}works (?:now|again) )"
    r"|i already have (?=an? )|(?:i )?(?:have |ve )?(?:found|remembered) (?=my \w+ (?:again |now )?$)"
    rf"|(?:{_WISH.pattern})?(?:to )?(?:cancel|delete|remove|revoke|withdraw) (?=the |my |our |that )"
)
_SECOND_THOUGHT = re.compile(r"(?:no |wait )*(?:never ?mind|nvm|forget it|scratch that) ")
_SUBJECTS = frozenset(("i", "my", "we", "our", "the", "a", "an", "it", "this", "that", "there", "you"))


def phrasing(text: str, agent: AgentTexts) -> Phrasing:
    """Whether the text plainly asks this agent to act, asks about something, takes a request back, or is unclear."""
    text, examples = text[:MAX_CHARACTERS], {_pattern(each): "?" in each for each in agent.examples}
    if _is_example(_pattern(text), "?" in text, examples):
        return "request"
    own_texts = " | ".join(map(_pattern, (name_as_words(agent.name), agent.description, *agent.examples)))
    if any(found[0] not in own_texts for found in _UNDO.finditer(_pattern(text))):
        return "undo"
    kinds = {_of_clause(said, has_mark, own_texts, examples) for said, has_mark in _clauses(text)}
    if "request" in kinds and not _NOT_ANEW.search(_pattern(text)):
        return "request"
    return "question" if "question" in kinds else "unclear"


def asks_to_know(text: str) -> bool:
    """Whether the text may be a question about how things are, and has no clause that plainly asks for something."""
    clauses = list(_clauses(text[:MAX_CHARACTERS]))
    if any(_ORDER.match(said) or (_WISH.match(said) and not _TO_KNOW.match(said)) for said, _ in clauses):
        return False
    return any(has_mark or _QUESTION.match(said) or _TO_KNOW.match(said) for said, has_mark in clauses)


def asks_for_news(text: str) -> bool:
    """Whether the text only asks how an earlier request stands, as "any update on that?" does."""
    clauses = [said for said, _ in _clauses(text[:MAX_CHARACTERS])]
    return bool(clauses) and all(map(_FOR_NEWS.fullmatch, clauses))


def is_keywords(text: str) -> bool:
    """Whether the text only names a subject, as in a search box: "hotel limit"."""
    said = words(text[:MAX_CHARACTERS])
    is_request = any(pattern.match(f"{' '.join(said)} ") for pattern in (_ORDER, _WISH, _UNDO))
    return len(said) <= 3 and not is_request and _SUBJECTS.isdisjoint(said) and "please" not in said


def forbids(text: str, agent: AgentTexts) -> bool:
    """Whether the text tells the agent not to do its own work, as "don't reset my password" does, and asks no more."""
    if _PROHIBITION_NOT_IN_ENGLISH.match(_pattern(text[:MAX_CHARACTERS])):
        return True
    if not re.search(r"(?i)n['’]?t\b|\b(?:not|never|no)\b", text := text[:MAX_CHARACTERS]):
        return False
    own = [_pattern(each) for each in (name_as_words(agent.name), agent.description, *agent.examples)]
    if any(_PROHIBITION.match(each) for each in own):
        return False
    verbs, examples = {each.partition(" ")[0] for each in own} - _SUBJECTS, dict.fromkeys(own[2:], False)
    is_forbidden = False
    for said, has_mark in _clauses(text):
        if found := _PROHIBITION.match(said):
            is_forbidden |= said[found.end() :].partition(" ")[0] in verbs
        elif _of_clause(said, has_mark, " | ".join(own), examples) == "request":
            return False
    return is_forbidden


def turns_down(text: str, agent: AgentTexts) -> bool:
    """Whether the text says that what the agent provides is not wanted, and asks no more: "cancel my taxi".

    That is the agent's subject, so search finds it. One whose texts also speak of cancelling or the like may take it.
    """
    clauses = list(_clauses(text[:MAX_CHARACTERS]))
    is_taken_back = len(clauses) > 1 and _SECOND_THOUGHT.fullmatch(clauses[-1][0])
    plain = (said for said, _ in clauses if not re.search(r" (?:and|but|so|then|instead) ", said))
    objects = {said: said[found.end() :].split() for said in plain if (found := _UNWANTED.match(said))}
    if not (is_taken_back or (objects and _PROVIDES.match(f"{_pattern(agent.description)} "))):
        return False
    own = " | ".join(map(_pattern, (name_as_words(agent.name), agent.description, *agent.examples)))
    if _UNDOES.search(own):
        return False
    if is_taken_back:
        return True
    task, anywhere = _significant(f"{name_as_words(agent.name)} {agent.description}"), _significant(own)
    # A word that only an example has must be the whole object. "I don't want my laptop to sleep" reports a fault.
    names_it = (not (anywhere if len(each) <= 3 else task).isdisjoint(each) for each in objects.values())
    if not any(names_it):
        return False
    return all(_of_clause(said, mark, own, {}) == "unclear" for said, mark in clauses if said not in objects)


def _significant(text: str) -> set[str]:
    return {word for word in words(text) if len(word) > 2} - _SUBJECTS - {"for", "and", "any"}


def _clauses(text: str) -> Iterator[tuple[str, bool]]:
    """Each clause's words after any opening such as "ok, please", and whether it ends in a question mark."""
    for clause in _CLAUSE_END.split(text):
        said = f"{_pattern(clause)} "
        said = said[opening.end() :] if (opening := _OPENING.match(said)) else said
        if said.strip():
            yield said, clause.rstrip().endswith("?")


def _is_example(said: str, has_mark: bool, examples: Mapping[str, bool]) -> bool:
    """Whether the text is one of the examples. An added question mark makes it an echo, and not a request."""
    return said in examples and (examples[said] or not has_mark)


def _of_clause(said: str, has_mark: bool, own_texts: str, examples: Mapping[str, bool]) -> Phrasing:
    if _is_example(said.strip(), has_mark, examples):
        return "request"
    other_words = set(said.split()) - set(own_texts.split())
    wish = _WISH.match(said)
    is_earlier = any(map(_ABOUT_EARLIER.fullmatch, other_words)) or _refers_back(
        said[wish.end() if wish else 0 :], own_texts
    )
    if wish:
        return "request" if not is_earlier else "question" if has_mark else "unclear"
    if _QUESTION.match(said) and not re.match("(?:what|how) about ", said):
        return "question"
    if is_earlier or has_mark or any(map(_OUTCOME.fullmatch, other_words)):
        return "unclear"
    is_order = _ORDER.match(said) or any(_begins_like(said.split(), each.split()) for each in examples)
    return "request" if is_order else "unclear"


def _refers_back(said: str, own_texts: str) -> bool:
    """Whether it asks for something else about the agent's result: "add to the ticket", "send the new password"."""
    name, verb = own_texts.partition(" | ")[0].split(), next(iter(said.removeprefix("to ").split()), "")
    things = re.findall(r"\b(?:the|that|this) (?:new |same |last )?(\w+)", said)
    return any(thing in name for thing in things) and (verb == "the" or verb not in own_texts.split())


def _begins_like(said: list[str], example: list[str]) -> bool:
    """Whether the text starts like the example. After a subject such as "I" or "my", three words must agree."""
    length = 3 if said[0] in _SUBJECTS else 1 if len(example) > 1 and example[1] in (*_SUBJECTS, "0", "me") else 2
    return said[:length] == example[:length]


def _pattern(text: str) -> str:
    """Its words, with every number the same."""
    return " ".join("0" if word.isdecimal() else word for word in words(text))
