"""Reading a place, a day and a length of stay from a message.

With a model, `await run.prompt(run.message, output=Wishes)` does this job for any wording.
"""

import calendar
import re
from contextlib import suppress
from datetime import date, timedelta

from pydantic import BaseModel

from .agency import CITIES
from .names import Shared, Trip

MOST_NIGHTS = 30
_WEEKDAYS = [name.lower() for name in calendar.day_name]
_MONTHS = {name.lower(): at for names in (calendar.month_name, calendar.month_abbr) for at, name in enumerate(names)}
_MONTH = "|".join(filter(None, _MONTHS))
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7}
_BEFORE_A_PLACE = r"(?:flights?|fly|plane|ticket|trip) to|(?:hotels?|room|stay|nights?) in"
_NOT_PLACES = {*_WEEKDAYS, *_MONTHS, *_NUMBERS, "today", "tomorrow", "next", "another", "the", "this", "that", "my"}


class Wishes(BaseModel):
    city: str | None = None
    day: date | None = None
    nights: int | None = None


def read(message: str) -> Wishes:
    text = " ".join(message.lower().split())
    return Wishes(city=_city(text), day=_day(text, date.today()), nights=_nights(text))


def apply(wishes: Wishes, conv: Shared) -> Trip | None:
    """Notes the wishes on the trip that they are about. Returns None while that has no city which we serve."""
    city = wishes.city or (conv.trip.city if conv.trip else None)
    if city is None or city not in CITIES:
        return None
    trip = conv.turn_to(city)
    if not trip.bookings:  # After that, only a booking moves the trip.
        trip.day = wishes.day or trip.day
    trip.nights = wishes.nights or trip.nights
    return trip


def spoken(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def _city(text: str) -> str | None:
    for city in CITIES:
        if re.search(rf"(?<!from )(?<!not )(?<!instead of )\b{re.escape(city.lower())}\b", text):
            return city
    place = re.search(rf"\b(?:{_BEFORE_A_PLACE}) ([^\W\d]+)", text)
    return place[1].title() if place and place[1] not in _NOT_PLACES else None


def _day(text: str, today: date) -> date | None:
    with suppress(ValueError):  # There is no such day, as with 31 June. The agent then asks.
        if found := re.search(r"\b\d{4}-\d\d-\d\d\b", text):
            return date.fromisoformat(found[0])
        day, month = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", f"(?P<month>{_MONTH})"
        for pattern in (f"{day} (?:of )?{month}", f"{month} {day}"):
            if found := re.search(rf"\b{pattern}\b(?:,? (?P<year>\d{{4}}))?", text):
                named = date(int(found["year"] or today.year), _MONTHS[found["month"]], int(found["day"]))
                return named if found["year"] or named >= today else named.replace(year=today.year + 1)
    for word in re.findall(r"\w+", text):
        if word in _WEEKDAYS:
            return today + timedelta((_WEEKDAYS.index(word) - today.weekday() - 1) % 7 + 1)
        if word in ("today", "tonight", "tomorrow"):
            return today + timedelta(1 if word == "tomorrow" else 0)
    return None


def _nights(text: str) -> int | None:
    found = re.search(rf"\b(\d{{1,3}}|{'|'.join(_NUMBERS)}) (night|week)s?\b", text)
    if not found:
        return None
    return (_NUMBERS.get(found[1]) or int(found[1])) * (7 if found[2] == "week" else 1)
