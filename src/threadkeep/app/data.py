"""The doors that export and erase."""

from threadkeep.app.base import DoorsBase


class DataDoors(DoorsBase):
    pass
