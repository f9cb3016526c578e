"""The `sso` section."""

from threadkeep.core.settings.base import Section


class SsoSettings(Section):
    issuer: str
