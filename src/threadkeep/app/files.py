"""The doors to files: a conversation's for its owner, and shared volumes for operators."""

from threadkeep.core.errors import Forbidden, NotFound
from threadkeep.core.files import FilePage
from threadkeep.core.records import User
from threadkeep.core.text import storable
from threadkeep.runtime.volumes import reading
from threadkeep.runtime.volumes.reading import Download
from threadkeep.store import Store, volumes
from threadkeep.store.volumes import Volume

__all__ = ["Download", "Files"]


class Files:
    def __init__(self, store: Store, user: User) -> None:
        self._store = store
        self._user = user

    async def list_files(self, conversation_id: str, *, cursor: str | None = None, limit: int = 100) -> FilePage:
        return await reading.page(self._store.db, await self._own(conversation_id), cursor, limit)

    async def open_file(self, conversation_id: str, path: str) -> Download:
        return await reading.download(self._store.db, await self._own(conversation_id), path)

    async def get_file(self, conversation_id: str, path: str) -> bytes:
        return await (await self.open_file(conversation_id, path)).read()

    async def list_volumes(self) -> list[str]:
        """The names of the shared volumes."""
        self._require_operator()
        return await volumes.shared_names(self._store.db)

    async def list_shared_files(self, volume: str, *, cursor: str | None = None, limit: int = 100) -> FilePage:
        return await reading.page(self._store.db, await self._shared(volume), cursor, limit)

    async def open_shared_file(self, volume: str, path: str) -> Download:
        return await reading.download(self._store.db, await self._shared(volume), path)

    async def get_shared_file(self, volume: str, path: str) -> bytes:
        return await (await self.open_shared_file(volume, path)).read()

    async def _own(self, conversation_id: str) -> Volume:
        return Volume.own((await self._store.conversations.get(conversation_id, self._user.id)).id)

    async def _shared(self, name: str) -> Volume:
        self._require_operator()
        if storable(name) == name and await volumes.version_of(self._store.db, volume := Volume.shared(name)):
            return volume
        raise NotFound("No turn has written to a shared volume of this name.", code="unknown_volume")

    def _require_operator(self) -> None:
        # Having run in a shared volume gives no right to it: it holds what other people's turns wrote.
        if "operator" not in self._user.roles:
            raise Forbidden("Only operators can read shared volumes.")
