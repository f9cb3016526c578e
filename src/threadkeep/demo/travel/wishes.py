"""Reading what a message wishes for: a place, a day, a length of stay, and what it turns down.

With a model, `await run.prompt(run.message, output=Wishes)` does this job for any wording.
"""

import calendar
import re
from contextlib import suppress
from datetime import date, datetime
from difflib import get_close_matches
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from threadkeep import Unclear, User, read_answer

from .agency import CITIES, HOME
from .names import Kind, Shared, Trip

_LONGEST = 600
_KINDS: dict[Kind, str] = {"flight": "flights?|fly|flying|planes?|tickets?", "hotel": "hotels?|rooms?|stay|nights?"}
_CALENDAR = (*calendar.day_name, *calendar.day_abbr, *calendar.month_name[1:], *calendar.month_abbr[1:])
_DAY_WORD = "|".join(name.lower() for name in _CALENDAR if name != "May") + "|today|tonight|tomorrow|weekend"
_ABOUT_A_DAY = rf"\b(?:{_DAY_WORD}|(?:next|this|last) (?:week|month|year)|in may|\d+/\d+|\d+(?:st|nd|rd|th) of)\b"
_COUNT = r"\d{1,3}|an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
# What follows one of these is not wanted, up to the end of its phrase: "not Friday but Saturday", "no hotel".
_UNWANTED = re.compile(
    r"\b(?:instead of|rather than|(?:do ?n'?t|do not|no longer) (?:want|need|book)|can'?t (?:do|make)|not|without"
    rf"|except|no(?= (?:{'|'.join(_KINDS.values())})\b)) (?:(?:on|to|in|for|an?|the|this|next|any|my) )*"
    r"(?:\d\S* (?:of )?)?[^\s,.;!?]+(?: \d\d?(?:st|nd|rd|th)?\b(?! night))?"
)
_NOT_A_PLACE = re.compile(
    rf"{_DAY_WORD}|{_COUNT}|{'|'.join(_KINDS.values())}|on|at|in|to|for|from|by|with|and|but|or|the|this|that|next|my|me"
    "|it|there|here|another|some|somewhere|please|pls|instead|then|too|also|now|asap|total|all|may|thanks|town|advance"
    "|be|book|buy|cancel|change|check|come|do|expense|find|get|go|have|know|leave|make|move|pay|see|sleep|take|travel"
    "|arrive|business|economy|fact|case|time|tmrw|i|we|is|if|so|cheap|cheapest"
)


class Wishes(BaseModel):
    """What one message asks for. A field is None when the message does not say."""

    city: str | None = None
    day: date | None = None
    nights: int | None = None
    topic: Kind | None = None
    day_is_unclear: bool = False
    """The message speaks of a day, such as "next week", that cannot be told for certain."""
    is_beyond_us: bool = False
    """It asks for several seats, a way back, or a start from another city."""


def read(message: str, user: User) -> Wishes:
    text = _UNWANTED.sub(",", _plain(message))
    days, rest = _days(text, user)
    nights = _nights(rest, user)
    if len(days) == 2 and re.search(r"\b(?:move|change|switch)\b", text):  # "Move it from Friday to Monday."
        days = days[1:]
    elif len(days) == 2 and re.search(r"# (?:to|until|till|through|-) #|\b(?:back|return\w*|out) (?:on )?#", rest):
        length = (days[1] - days[0]).days
        days, nights = days[:1], nights or (length if length > 0 else length % 7 or 7)
    is_clear = len(set(days)) <= 1 and not re.search(rf"{_ABOUT_A_DAY}|\b(?:before|after|by|until) #", rest)
    beyond = rf"\b(?:from (?:{'|'.join(CITIES)})|people|persons|of us|seats|tickets|back|return\w*|round.trip)\b"
    return Wishes(
        city=_city(rest),
        day=days[0] if days and is_clear else None,
        nights=nights,
        topic=kinds[0] if len(kinds := _wanted_kinds(message)) == 1 else None,
        day_is_unclear=not is_clear,
        is_beyond_us=re.search(beyond, text, re.IGNORECASE) is not None,
    )


def _wanted_kinds(message: str) -> list[Kind]:
    """What a message speaks of, leaving out what it turns down."""
    text = _UNWANTED.sub(",", _plain(message))
    return [kind for kind, words in _KINDS.items() if re.search(rf"\b(?:{words})\b", text)]


def turns_down(message: str, kind: Kind) -> bool:
    """Whether the message says "no hotel" or "cancel my flight", and so is no request for one."""
    text = _plain(message)
    is_only_refused = re.search(rf"\b(?:{_KINDS[kind]})\b", text) and kind not in _wanted_kinds(text)
    cancels = re.search(rf"\b(?:canc\w+|drop|scrap|forget|delete|remove) (?:\w+ ){{0,3}}(?:{_KINDS[kind]})\b", text)
    return bool(cancels or (is_only_refused and not re.search(r"\b(?:but|instead|rather)\b", text)))


def turned_down(kind: Kind, conv: Shared) -> str:
    """The reply to a message that turns a flight or a hotel down."""
    if conv.trip and (booked := getattr(conv.trip, kind)):
        return f"You have {booked}. To undo it, say: cancel my {kind}."
    return f"All right, no {kind}."


def asks_for_another(message: str) -> bool:
    return re.search(r"\b(?:other|another|different|earlier|later|cheaper|change)\b", _plain(message)) is not None


def says_anything(message: str, wishes: Wishes) -> bool:
    return wishes != Wishes() or asks_for_another(message)


def to_cancel(message: str) -> list[Kind]:
    """What a message asks to cancel. It is both when it names neither, and neither for "don't cancel"."""
    text = re.sub(r"\b(?:keep|but not|leave) (?:the|my) \w+|, not (?:the|my) \w+", "", _plain(message))
    if re.search(r"(?:n'?t|\bnot|\bnever) (?:want to )?cancel", text):
        return []
    return [kind for kind, words in _KINDS.items() if re.search(rf"\b(?:{words})\b", text)] or list(_KINDS)


def apply(wishes: Wishes, conv: Shared, topic: Kind | None = None) -> Trip | None:
    """Notes the wishes on the trip that they are about. Returns None while that has no city which we serve."""
    before = conv.trip
    city = wishes.city or (before.city if before else None)
    if city is None or city not in CITIES:
        return None
    trip = conv.turn_to(city)
    trip.topic = topic or wishes.topic or (before or trip).topic
    if not trip.bookings:  # After that, only a booking moves the trip.
        # "Rome instead" corrects a trip that is still being planned, so its dates stay.
        plan = before if before and not before.bookings else trip
        trip.day = None if wishes.day_is_unclear else wishes.day or plan.day or trip.day
        trip.nights = trip.nights or plan.nights
    trip.nights = wishes.nights or trip.nights
    return trip


def today(user: User) -> date:
    return datetime.now(ZoneInfo(user.timezone) if user.timezone else None).date()


def spoken(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def _plain(message: str) -> str:
    return " ".join(message[:_LONGEST].lower().replace("’", "'").split())


def _city(text: str) -> str | None:
    served = {city.lower(): city for city in CITIES}
    for word in re.findall(r"(?<!from )\b[^\W\d]{4,}", text):
        if close := get_close_matches(word, served, 1, cutoff=0.82):
            return served[close[0]]
    if re.search(r"\b(?:flight|fly|go|get me) (?:back|home)\b", text):
        return HOME
    for found in re.finditer(
        r"(?<!want )(?<!need )(?<!like )(?<!have )(?<!how )\b(?:to|in)(?=((?: [^\W\d]+){1,4}))", text
    ):
        words = found[1].split()
        name = words[: next((at for at, word in enumerate(words) if _NOT_A_PLACE.fullmatch(word)), len(words))]
        if name:
            return " ".join(name).title()
    return None


def _days(text: str, user: User) -> tuple[list[date], str]:
    """The days that the text names, and the text with a # in place of each."""
    words, days = re.findall(r"\w+(?:[-/.']\w+)*|\S", text), []
    for at in range(len(words)):
        for size in range(min(6, len(words) - at), 0, -1):
            phrase = " ".join(words[at : at + size])
            if re.fullmatch(r"(?:the )?(?:first|second|third|1st|2nd|3rd)|.*(?:\W|\b(?:the|on|of))|\W.*", phrase):
                continue  # "The second" is more likely a flight than a day.
            if words[at + size : at + size + 1] == ["one"] and phrase.endswith(("first", "second", "third")):
                continue
            if day := _value({"type": "string", "format": "date"}, phrase, user):
                # "Next Friday" and "Friday 5 April" may be unclear, though "Friday" is not.
                if at == 0 or words[at - 1] not in ("next", "last"):
                    days.append(date.fromisoformat(day))
                    words[at : at + size] = ["#"]
                break
    return days, " ".join(words)


def _nights(text: str, user: User) -> int | None:
    if not (found := re.search(rf"(?<!in )\b({_COUNT})[ -]?(night|nite|week)s?\b", text)):
        return None
    count = 1 if found[1] in ("a", "an") else _value({"type": "integer"}, found[1], user)
    return int(count * (7 if found[2] == "week" else 1)) or None


def _value(schema: dict[str, str], phrase: str, user: User) -> Any:
    """What the phrase would mean as the answer to a question, or None."""
    with suppress(Unclear):
        return read_answer(schema, phrase, user=user)
    return None
