"""Workflow runs, and forgetting what workflows and channels have kept."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from threadkeep.core.ids import DAY_MILLIS
from threadkeep.core.settings.limits import Limits
from threadkeep.core.text import to_json
from threadkeep.core.workflow_store import Entry, NodeTurn, RunState, StoredWorkflowRun, Superseded
from threadkeep.store import outbox, paging
from threadkeep.store.driver import Driver, Statement
from threadkeep.store.runs import Runs

_PEOPLE_DAYS = 365
_ORPHAN_DAYS = 7
"""For what nobody takes up, as when its workflow has been removed."""
_OPEN = "SELECT 1 FROM questions WHERE id = question_id AND status = 'open' AND expires > NOW"
_ASKS = f"EXISTS (SELECT 1 FROM workflow_turns WHERE workflow_run_id = workflow_runs.id AND EXISTS ({_OPEN}))"


class WorkflowRuns:
    def __init__(self, db: Driver, runs: Runs, server: str, lease_seconds: float) -> None:
        self._db = db
        self._runs = runs
        self._server = server
        self._lease = round(lease_seconds * 1000)

    async def begin(self, state: RunState, files: str | None, key: str | None, fingerprint: str) -> tuple[str, str]:
        insert = Statement(
            """INSERT INTO workflow_runs (id, workflow, owner, author, session, request_key, fingerprint, server,
                   lease_until, updated, state, files)
               VALUES ($1, $2, $3, $4, $5, $6, $7, $8, NOW + $9, NOW, $10, $11) ON CONFLICT DO NOTHING""",
            (
                *(state.id, state.workflow, state.owner, state.user.id, state.session, key, fingerprint),
                *(self._server, self._lease, state.model_dump_json(), files),
            ),
            Superseded,
        )
        while True:
            with suppress(Superseded):
                await self._db.transact([insert])
                return state.id, fingerprint
            if rows := await self._db.fetch("SELECT id, fingerprint FROM workflow_runs WHERE request_key = $1", key):
                return rows[0][0], rows[0][1]

    async def save(self, state: RunState, posts: Sequence[Entry], rest_after: int | None, *, durable: bool) -> None:
        args = (state.id, self._server, state.model_dump_json())
        rest = ", server = NULL, files = NULL, lease_until = CASE WHEN wakes <> $4 THEN 0 END"
        update = Statement(
            f"""UPDATE workflow_runs SET state = $3, updated = NOW{rest * (rest_after is not None)}
                WHERE id = $1 AND server = $2""",
            args if rest_after is None else (*args, rest_after),
            Superseded,
        )
        await self._db.transact([update, *map(outbox.insert, posts)], durable=durable)

    async def get(self, run_id: str) -> StoredWorkflowRun | None:
        sql = "SELECT state, lease_until IS NULL, wakes FROM workflow_runs WHERE id = $1"
        if not (rows := await self._db.fetch(sql, run_id)):
            return None
        sql = f"SELECT node, run_id, EXISTS ({_OPEN}) FROM workflow_turns WHERE workflow_run_id = $1"
        found = [
            ((stored.place, stored.record.turn is not None, turn_id), NodeTurn(node, stored.record, bool(is_open)))
            for node, turn_id, is_open in await self._db.fetch(sql, run_id)
            if (stored := await self._runs.get(turn_id))
        ]
        turns = [turn for _, turn in sorted(found, key=lambda each: each[0])]
        return StoredWorkflowRun(RunState.model_validate_json(rows[0][0]), turns, bool(rows[0][1]), rows[0][2])

    async def _one(self, sql: str, *args: str) -> str | None:
        rows = await self._db.fetch(sql, *args)
        return rows[0][0] if rows else None

    async def has_key(self, key: str) -> bool:
        return await self._one("SELECT id FROM workflow_runs WHERE request_key = $1", key) is not None

    async def files(self, run_id: str) -> str | None:
        return await self._one("SELECT files FROM workflow_runs WHERE id = $1", run_id)

    async def of_turn(self, run_id: str) -> str | None:
        return await self._one("SELECT workflow_run_id FROM workflow_turns WHERE run_id = $1", run_id)

    async def newest(self, owner: str, workflow: str, session: str) -> str | None:
        sql = "SELECT id FROM workflow_runs WHERE owner = $1 AND workflow = $2 AND session = $3"
        return await self._one(f"{sql} ORDER BY id DESC LIMIT 1", owner, workflow, session)

    async def is_latest(self, question_id: str) -> bool:
        sql = "SELECT asking FROM conversations WHERE id = (SELECT conversation_id FROM questions WHERE id = $1)"
        return await self._one(sql, question_id) == question_id

    async def page(self, owner: str, workflow: str, cursor: str | None, limit: int) -> tuple[list[str], str | None]:
        sql = "SELECT id FROM workflow_runs WHERE owner = $1 AND workflow = $2 AND id < $3 ORDER BY id DESC LIMIT $4"
        rows = await self._db.scan(sql, owner, workflow, paging.start(cursor, limit, paging.LAST)[1], limit + 1)
        found, more = paging.page(rows, limit, lambda row: (0, row[0]))
        return [row[0] for row in found], more

    async def due(self) -> list[tuple[str, str]]:
        sql = "SELECT id, workflow FROM workflow_runs WHERE lease_until <= (SELECT NOW)"
        return sorted(map(tuple, await self._db.fetch(sql)))

    async def claim(self, run_id: str) -> bool:
        sql = """UPDATE workflow_runs SET server = $2, lease_until = NOW + $3 WHERE id = $1 AND lease_until <= NOW
                 RETURNING id"""
        return bool((await self._db.transact([Statement(sql, (run_id, self._server, self._lease))], durable=False))[0])

    async def renew(self, db: Driver, run_ids: Collection[str]) -> None:
        sql = "UPDATE workflow_runs SET lease_until = NOW + $3 WHERE id = $1 AND server = $2"
        await db.transact([Statement(sql, (each, self._server, self._lease)) for each in run_ids], durable=False)

    async def release(self) -> None:
        sql = "UPDATE workflow_runs SET server = NULL, lease_until = 0 WHERE lease_until IS NOT NULL AND server = $1"
        await self._db.transact([Statement(sql, (self._server,))], durable=False)

    async def forget(self, run_id: str) -> None:
        await self._db.transact([Statement("DELETE FROM workflow_runs WHERE id = $1", (run_id,))])


async def forget_old(db: Driver, limits: Limits) -> None:
    def older(column: str, days: float) -> str:
        return f"{column} < (SELECT NOW - {round(days * DAY_MILLIS)})"

    run_days, key_days = limits.workflow_run_days, limits.idempotency_days
    in_use = "SELECT 1 FROM conversations WHERE owner = chats.owner"
    conditions = {
        "workflow_runs": f"""{older("updated", run_days)} AND (request_key IS NULL OR {older("updated", key_days)})
            AND (lease_until IS NULL OR {older("updated", _ORPHAN_DAYS)})
            AND NOT {_ASKS}""",
        "outbox": older("created", _ORPHAN_DAYS),
        "outbox_events": older("created", key_days),
        "leases": older("lease_until", 1),
        "chats": f"{older('updated', _ORPHAN_DAYS)} AND NOT EXISTS ({in_use})",
        "chat_people": older("updated", _PEOPLE_DAYS),
    }
    await db.transact([Statement(f"DELETE FROM {table} WHERE {old}") for table, old in conditions.items()], bulk=True)


def erasure_of_conversation(conversation_id: str) -> list[Statement]:
    """These come before the conversation itself is deleted. A workflow run goes with any conversation that it used."""
    runs = "SELECT workflow_run_id FROM workflow_turns WHERE conversation_id = $1"
    return [Statement(f"DELETE FROM workflow_runs WHERE id IN ({runs})", (conversation_id,))]


def erasure_of_user(user_id: str) -> list[Statement]:
    """Also takes an owner such as a chat. Another's run in which they only answered stays while it is unfinished."""
    # A turn in a conversation of their own is left out: its workflow run went with that conversation.
    answered = """SELECT workflow_run_id FROM workflow_turns JOIN runs ON runs.id = run_id
                  WHERE author = $1 AND author <> owner"""
    involved = f"""SELECT id FROM workflow_runs WHERE owner = $1
                  UNION SELECT id FROM workflow_runs WHERE author = $1 AND author <> owner
                  UNION SELECT id FROM workflow_runs WHERE id IN ({answered}) AND lease_until IS NULL AND NOT {_ASKS}"""
    conditions = {
        "workflow_runs": f"id IN ({involved})",
        "outbox": "author = $1 OR lane = $1",
        "chats": "owner = $1 OR direct_user = $1",
        "chat_people": "user_id = $1",
    }
    on_their_behalf = "DELETE FROM outbox WHERE replace(data, $1, '') <> data"
    return [
        *(Statement(f"DELETE FROM {table} WHERE {theirs}", (user_id,)) for table, theirs in conditions.items()),
        Statement(on_their_behalf, (f'"asked_by":{to_json(user_id)}',)),
    ]


async def direct_owners(db: Driver, user_id: str) -> list[str]:
    """The owners of the conversations in this user's direct chats with bots."""
    return [row[0] for row in await db.scan("SELECT owner FROM chats WHERE direct_user = $1", user_id)]
