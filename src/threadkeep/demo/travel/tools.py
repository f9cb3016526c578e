"""Functions that a model may call. An agent lists the ones it wants in `tools`."""

from threadkeep import ToolError, tool

from . import agency


@tool
def list_hotels(city: str) -> list[agency.Hotel]:
    """The hotels that the desk can book in a city, with their area and their price for a night."""
    if not (hotels := agency.hotels_in(city.title())):
        raise ToolError(f"The desk has hotels only in {', '.join(agency.CITIES)}.")
    return hotels
