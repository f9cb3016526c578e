"""Bearer tokens, one-time sign-in links and browser sessions. Only a hash of each is kept."""

import hashlib
import secrets

import orjson

from threadkeep.core.errors import no_such
from threadkeep.core.ids import from_millis, made_at, new_id
from threadkeep.core.records import TokenInfo, TokenKind, User
from threadkeep.core.text import to_json
from threadkeep.store.driver import Driver, Statement
from threadkeep.store.users import USER_COLUMNS, load_user, read_user

PREFIX = "tk_"
_VALID = "(expires IS NULL OR expires > NOW)"


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Tokens:
    def __init__(self, db: Driver) -> None:
        self._db = db

    async def issue(self, user: User, kind: TokenKind, seconds: float | None) -> str:
        token = PREFIX + secrets.token_urlsafe(32)
        sql = """INSERT INTO tokens (digest, id, kind, user_id, unlisted_user, expires)
                 VALUES ($1, $2, $3, $4, $5, NOW + $6)"""
        millis = None if seconds is None else round(seconds * 1000)
        values = (_digest(token), new_id(), kind, user.id, None if user.listed else to_json(user), millis)
        await self._db.transact([Statement(sql, values)])
        return token

    async def user_of(self, token: str, kind: TokenKind) -> User | None:
        rows = await self._db.fetch(
            f"""SELECT {USER_COLUMNS}, unlisted_user FROM tokens LEFT JOIN users ON users.id = user_id
                WHERE digest = $1 AND kind = $2 AND {_VALID}""",
            _digest(token),
            kind,
        )
        if rows and rows[0]["unlisted_user"]:
            return load_user(orjson.loads(rows[0]["unlisted_user"]))
        return read_user(rows[0]) if rows and rows[0][0] else None

    async def use_up(self, token: str) -> bool:
        """Deletes a token. Of several who try at once, one is told True."""
        [rows] = await self._db.transact(
            [Statement("DELETE FROM tokens WHERE digest = $1 RETURNING 1", (_digest(token),))]
        )
        return bool(rows)

    async def all(self, user_id: str | None) -> list[TokenInfo]:
        sql = f"""SELECT id, kind, user_id, expires FROM tokens
                  WHERE user_id = COALESCE($1, user_id) AND {_VALID} ORDER BY id"""
        return [
            TokenInfo(id=id, kind=kind, user=user, created_at=made_at(id), expires_at=expires and from_millis(expires))
            for id, kind, user, expires in await self._db.scan(sql, user_id)
        ]

    async def revoke(self, token_id: str, user_id: str | None) -> None:
        sql = "DELETE FROM tokens WHERE id = $1 AND user_id = COALESCE($2, user_id)"
        await self._db.transact([Statement(sql, (token_id, user_id), lambda: no_such("token"))])
