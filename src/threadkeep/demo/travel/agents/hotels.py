"""It knows nothing of the flights agent, yet "a hotel there" works: the city and the day are in `conv.trip`."""

from datetime import date
from typing import Annotated

from threadkeep import Field, Outcome, Run, agent

from .. import agency, wishes
from ..agency import Hotel
from ..names import Booking, Shared
from ..wishes import MOST_NIGHTS, Wishes, spoken

Nights = Annotated[int, Field(ge=1, le=MOST_NIGHTS)]


@agent(
    examples=[
        "book a hotel in Paris for two nights",
        "I need somewhere to stay",
        "find me a room in Rome",
        "I also need a hotel",
        "and a room as well",
        "which hotels are there in Berlin?",
        "stay three nights instead",
    ],
    sets=["trip", "other_trips"],
)
async def hotels(run: Run[Shared]) -> Outcome:
    """Find and book a hotel room."""
    return next_step(run, wishes.read(run.message))


def next_step(run: Run[Shared], wanted: Wishes) -> Outcome:
    if (trip := wishes.apply(wanted, run.conv)) is None:
        sorry = f"We have no hotels in {wanted.city}. " if wanted.city else ""
        return run.ask(f"{sorry}Where would you like to stay?", choices=agency.CITIES, then=take_city(wanted))
    if trip.hotel and (trip.hotel.claim or not (wanted.day or wanted.nights)):
        change = "It is expensed, so it cannot be changed." if trip.hotel.claim else "To change it, name other dates."
        return f"You are staying at {trip.hotel}. {change}"
    day = wanted.day or (trip.hotel.day if trip.hotel else trip.day)
    if day is None or day < date.today():
        sorry = f"{spoken(day)} has passed. " if day else ""
        return run.ask(f"{sorry}Which day do you arrive in {trip.city}?", then=take_day(trip.city))
    if trip.nights is None or trip.nights > MOST_NIGHTS:
        sorry = f"We book up to {MOST_NIGHTS} nights. " if trip.nights else ""
        question = f"{sorry}How many nights in {trip.city}, from {spoken(day)}?"
        return run.ask(question, then=take_nights(trip.city, day))
    found = agency.hotels_in(trip.city)
    offers = {
        f"{each.name}, {each.area}, €{each.euros * trip.nights}{agency.price_note(each, found)}": each for each in found
    }
    instead = f", in place of {trip.hotel.description}" if trip.hotel else ""
    question = f"Which hotel shall I book for {stay(day, trip.nights)}{instead}?"
    return run.ask(question, choices=offers, then=book(day, trip.nights))


@hotels.resume
async def take_city(run: Run[Shared], answer: str, wanted: Wishes) -> Outcome:
    return next_step(run, wanted.model_copy(update={"city": answer}))


@hotels.resume
async def take_day(run: Run[Shared], answer: date, city: str) -> Outcome:
    return next_step(run, Wishes(city=city, day=answer))


@hotels.resume
async def take_nights(run: Run[Shared], answer: Nights, city: str, day: date) -> Outcome:
    return next_step(run, Wishes(city=city, day=day, nights=answer))


@hotels.resume
async def book(run: Run[Shared], answer: Hotel, day: date, nights: int) -> Outcome:
    trip = run.conv.turn_to(answer.city)
    if trip.hotel and trip.hotel.claim:
        return f"Your hotel has been expensed meanwhile, so it stays: {trip.hotel}."
    trip.hotel = Booking(
        description=f"{answer.name} in {answer.city} for {stay(day, nights)}",
        day=day,
        euros=answer.euros * nights,
        reference=agency.place_order(run.effect_key),
    )
    return f"Booked: {trip.hotel}."


def stay(day: date, nights: int) -> str:
    return f"{nights} {'night' if nights == 1 else 'nights'} from {spoken(day)}"
