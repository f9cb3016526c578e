"""Each question names the function that takes its answer, so the answer may come days later, after a restart."""

from datetime import date

from threadkeep import Outcome, Run, agent

from .. import agency, wishes
from ..agency import Flight
from ..names import Booking, Shared
from ..wishes import Wishes, spoken


@agent(
    examples=[
        "book me a flight to Berlin on Monday",
        "I need to fly to Rome tomorrow",
        "which flights go to Madrid?",
        "get me a plane ticket",
        "I have to get to Amsterdam on Thursday",
        "and a flight there",
        "move my flight to Tuesday",
    ],
    sets=["trip", "other_trips"],
)
async def flights(run: Run[Shared]) -> Outcome:
    """Find and book a flight."""
    return next_step(run, wishes.read(run.message))


def next_step(run: Run[Shared], wanted: Wishes) -> Outcome:
    """Asks for the first thing that neither the message nor the conversation has told us."""
    if (trip := wishes.apply(wanted, run.conv)) is None:
        sorry = f"We have no flights to {wanted.city}. " if wanted.city else ""
        return run.ask(f"{sorry}Where would you like to fly?", choices=agency.CITIES, then=take_city(wanted))
    if trip.flight and (trip.flight.claim or wanted.day in (None, trip.flight.day)):
        change = "It is expensed, so it cannot be changed." if trip.flight.claim else "To change it, name another day."
        return f"You are booked on {trip.flight}. {change}"
    day = wanted.day or trip.day
    if day is None or day < date.today():
        sorry = f"{spoken(day)} has passed. " if day else ""
        return run.ask(f"{sorry}Which day do you fly to {trip.city}?", then=take_day(trip.city))
    found = agency.flights_to(trip.city, day)
    offers = {
        f"{each.number}, {each.leaves} to {each.lands}, €{each.euros}{agency.price_note(each, found)}": each
        for each in found
    }
    question = f"Which flight from {agency.HOME} to {trip.city} on {spoken(day)}?"
    return run.ask(question, choices=offers, then=take_flight(day))


@flights.resume
async def take_city(run: Run[Shared], answer: str, wanted: Wishes) -> Outcome:
    return next_step(run, wanted.model_copy(update={"city": answer}))


@flights.resume
async def take_day(run: Run[Shared], answer: date, city: str) -> Outcome:
    return next_step(run, Wishes(city=city, day=answer))


@flights.resume
async def take_flight(run: Run[Shared], answer: Flight, day: date) -> Outcome:
    booked = run.conv.turn_to(answer.city).flight
    instead = f", in place of {booked.description}" if booked else ""
    return run.ask(f"Book {describe(answer, day)} for €{answer.euros}{instead}?", then=confirm(answer, day))


@flights.resume
async def confirm(run: Run[Shared], answer: bool, flight: Flight, day: date) -> Outcome:
    if not answer:
        return "All right, I have not booked it."
    # Other agents may have run while the question was open, so the trip is read again.
    trip = run.conv.turn_to(flight.city)
    if trip.flight and trip.flight.claim:
        return f"Your flight has been expensed meanwhile, so it stays: {trip.flight}."
    reference = agency.place_order(run.effect_key)
    trip.day = day
    trip.flight = Booking(description=describe(flight, day), day=day, euros=flight.euros, reference=reference)
    return f"Booked: {trip.flight}."


def describe(flight: Flight, day: date) -> str:
    return f"{flight.number} to {flight.city} on {spoken(day)} at {flight.leaves}"
