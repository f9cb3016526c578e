"""The travel agency. A real desk would call one over the network; this one reads two small files."""

import csv
import hashlib
from datetime import date
from pathlib import Path

from pydantic import BaseModel


class Flight(BaseModel):
    city: str
    number: str
    leaves: str
    lands: str
    euros: int
    days: str


class Hotel(BaseModel):
    city: str
    name: str
    area: str
    euros: int


def _rows(name: str) -> list[dict[str, str]]:
    with (Path(__file__).parent / "data" / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


HOME = "London"
FLIGHTS = [Flight.model_validate(row) for row in _rows("flights.csv")]
HOTELS = [Hotel.model_validate(row) for row in _rows("hotels.csv")]
CITIES = sorted({flight.city for flight in FLIGHTS})


def flights_to(city: str, day: date) -> list[Flight]:
    return [flight for flight in FLIGHTS if flight.city == city and f"{day:%a}" in flight.days]


def hotels_in(city: str) -> list[Hotel]:
    return [hotel for hotel in HOTELS if hotel.city == city]


def price_note(offer: Flight | Hotel, offers: list[Flight] | list[Hotel]) -> str:
    """A choice can be picked by a capitalised word of its label, so this lets people answer "the cheapest"."""
    return " (Cheapest)" if offer.euros == min(each.euros for each in offers) else ""


def place_order(idempotency_key: str) -> str:
    """Returns the order's reference. The same key is the same order, so a turn that is tried again orders once."""
    return hashlib.sha256(idempotency_key.encode()).hexdigest()[:6].upper()
