"""The `operations` section."""

from pydantic import PositiveFloat

from threadkeep.core.settings.base import Section


class OperationsSettings(Section):
    retention_days: PositiveFloat | None = None
