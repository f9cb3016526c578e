"""Conversations: one row each, to which nearly every other row belongs by a foreign key."""

from collections.abc import AsyncIterator, Sequence
from functools import partial

from threadkeep.core.errors import no_such
from threadkeep.core.ids import DAY_MILLIS, first_id_at, from_millis, is_id
from threadkeep.core.records import ConversationPage, ConversationSummary
from threadkeep.core.text import digest
from threadkeep.store import paging
from threadkeep.store.batches import batches, marks
from threadkeep.store.drivers.base import Row, Statement
from threadkeep.store.records import ConversationRow, TurnChanges
from threadkeep.store.subject import BLANK, ErasedAuthor, ExportFields, Overtaken, Subject

ROW_COLUMNS = """head, last_agent, asking, model, binding, session_start, redactions, acted, last_answer, has_actions,
    has_stragglers, handover, earlier_agents"""
OWNED = "SELECT id FROM conversations WHERE owner = $1"
INVOLVING = f"""{OWNED} UNION SELECT conversation_id FROM runs WHERE author = $1 AND author <> owner
                UNION SELECT conversation_id FROM questions WHERE recipient = 'user:' || $1"""
"""The conversations that the user `$1` owns, wrote in, or was asked in."""
_IDLE = """updated < $2 AND NOT EXISTS (SELECT 1 FROM queue WHERE conversation_id = conversations.id)
    AND NOT EXISTS (SELECT 1 FROM timers WHERE conversation_id = conversations.id)
    AND NOT EXISTS (SELECT 1 FROM runs WHERE conversation_id = conversations.id AND turn > head AND runs.id >= $3)"""
_GREETINGS = """'hi', 'hello', 'hey', 'hiya', 'hi there', 'hello there', 'hey there', 'morning', 'good morning',
    'good afternoon', 'good evening', 'help', 'hallo', 'moin', 'guten morgen', 'guten tag', 'bonjour', 'salut', 'hola',
    'buenas', 'buenos días', 'buenas tardes'"""
TITLE = "COALESCE(custom_title, title)"
SUMMARY_COLUMNS = f"""id, {TITLE} AS title, head, last_agent, model, updated, read_turn,
    CASE WHEN key_digest IS NULL THEN head ELSE scheduled_turn END AS to_read"""
_SUMMARY = f"SELECT {SUMMARY_COLUMNS} FROM conversations"

no_conversation = partial(no_such, "conversation")


def lock(conversation_id: str) -> Statement:
    """Comes first in a transaction that changes a conversation's queue, so that such changes take turns."""
    return Statement("SELECT 1 FROM conversations WHERE id = $1 FOR_UPDATE", (conversation_id,), no_conversation)


def check_idle(conversation_id: str, since_millis: int) -> Statement:
    """Raises `NotFound` if a run has been made in the conversation since that time."""
    sql = f"SELECT 1 FROM conversations WHERE id = $1 AND {_IDLE}"
    return Statement(sql, (conversation_id, since_millis, first_id_at(since_millis / 1000)), no_conversation)


def count_redaction(conversation_id: str, redactions: int) -> Statement:
    """For a transaction that rewrites earlier turns. Raises `Overtaken` unless the count is still the given one."""
    sql = "UPDATE conversations SET redactions = redactions + 1 WHERE id = $1 AND redactions = $2"
    return Statement(sql, (conversation_id, redactions), Overtaken)


def announce_change(conversation_id: str) -> Statement:
    """Changes nothing, but sets off the trigger that tells the owner's event streams."""
    return Statement("UPDATE conversations SET read_turn = read_turn WHERE id = $1", (conversation_id,))


def advance(changes: TurnChanges, unless: type[Exception]) -> Statement:
    """Locks and writes the row for a turn. Raises `unless` if that is not the conversation's next turn."""
    row = changes.conversation
    # After a silent turn, or a question's mere expiry, the conversation keeps its place in lists and its age.
    is_no_news = changes.run.is_silent or (changes.run.routed_by == "timer" and changes.timer is None)
    return Statement(
        f"""UPDATE conversations SET head = $2, last_agent = $3, asking = $4, model = $5, binding = $6,
                session_start = $7, acted = $8, last_answer = $9, title = COALESCE($10, title), earlier_agents = $11,
                updated = {"updated" if is_no_news else "NOW"}
            WHERE id = $1 AND head + 1 = $2""",
        (
            *(changes.conversation_id, row.turn, row.last_agent, row.asking, row.model, row.binding),
            *(row.session_start, row.acted, row.last_answer, changes.title, row.earlier_agents),
        ),
        unless,
    )


def read_summary(row: Row) -> ConversationSummary:
    return ConversationSummary(
        id=row["id"],
        title=row["title"],
        turns=row["head"],
        last_agent=row["last_agent"],
        model=row["model"],
        updated_at=from_millis(row["updated"]),
        read_turn=row["read_turn"],
        unread=row["to_read"] > row["read_turn"],
    )


class Conversations(Subject):
    """Finds and lists conversations. `Admission` creates them."""

    tables = ("conversations", "recent_erasures")
    expiring_tables = ("recent_erasures",)
    user_rows = ("conversations WHERE owner = $1",)

    async def commit(self, changes: TurnChanges, /) -> list[Statement]:
        if not changes.better_title:
            return []
        # Only the owner's words, since erasing another author clears a title only if they wrote the first message.
        sql = f"""UPDATE conversations SET title = $3, indexed_turn = -1
                  WHERE id = $1 AND owner = $2 AND lower(trim(title, ' ¡!?.,')) IN ({_GREETINGS})"""
        return [Statement(sql, (changes.conversation_id, changes.exchange.author, changes.better_title))]

    async def get(self, conversation_id: str, owner: str) -> ConversationSummary:
        sql = f"{_SUMMARY} WHERE id = $1 AND owner = $2"
        if is_id(conversation_id) and (rows := await self._db.fetch(sql, conversation_id, owner)):
            return read_summary(rows[0])
        raise no_conversation()

    async def owner_of(self, conversation_id: str) -> str:
        sql = "SELECT owner FROM conversations WHERE id = $1"
        if is_id(conversation_id) and (rows := await self._db.fetch(sql, conversation_id)):
            return str(rows[0][0])
        raise no_conversation()

    async def find(self, owner: str, key: str) -> str | None:
        """The id of the owner's conversation with this key."""
        return await self._text(f"{OWNED} AND key_digest = $2", owner, digest(key))

    async def page(self, owner: str, cursor: str | None, limit: int) -> ConversationPage:
        """The latest first."""
        sql = f"{_SUMMARY} WHERE owner = $1 AND (updated, id) < ($2, $3) ORDER BY updated DESC, id DESC LIMIT $4"
        rows = await self._db.scan(sql, owner, *paging.start(cursor, limit, paging.LAST), limit + 1)
        found, more = paging.page(rows, limit, lambda row: (row["updated"], row["id"]))
        return ConversationPage(conversations=[read_summary(row) for row in found], next=more)

    async def update(self, conversation_id: str, title: str | None, read_turn: int | None) -> None:
        """Leaves the row alone if nothing changes, so that no event says otherwise."""
        rename = """UPDATE conversations SET custom_title = NULLIF($2, ''), indexed_turn = -1
                    WHERE id = $1 AND COALESCE(custom_title, '') <> $2"""
        mark_read = """UPDATE conversations SET read_turn = CASE WHEN head < $2 THEN head ELSE $2 END
                       WHERE id = $1 AND read_turn < $2 AND read_turn < head"""
        given = [(sql, value) for sql, value in ((rename, title), (mark_read, read_turn)) if value is not None]
        if statements := [Statement(sql, (conversation_id, value)) for sql, value in given]:
            await self._db.transact(statements, durable=title is not None)

    async def owned_by(self, owner: str) -> list[str]:
        return [row[0] for row in await self._db.scan(f"{OWNED} ORDER BY id", owner)]

    async def visited_by(self, user_id: str) -> list[str]:
        """Other owners' conversations in which a person has written or was asked."""
        sql = f"SELECT conversation_id FROM queue WHERE author = $1 UNION {INVOLVING} EXCEPT {OWNED}"
        return [row[0] for row in await self._db.scan(sql, user_id)]

    async def idle_since(self, millis: int) -> AsyncIterator[str]:
        """The conversations in which no run has been made since this time, and no timer is pending."""
        sql = f"SELECT id FROM conversations WHERE id > $1 AND {_IDLE} ORDER BY id LIMIT 500"
        after = ""
        while rows := await self._db.scan(sql, after, millis, first_id_at(millis / 1000)):
            for row in rows:
                yield (after := row[0])

    async def rows(self, conversation_ids: Sequence[str]) -> dict[str, ConversationRow]:
        """By id, without those that have been erased."""
        found: dict[str, ConversationRow] = {}
        for batch in batches(conversation_ids):
            sql = f"SELECT id, {ROW_COLUMNS} FROM conversations WHERE id IN ({marks(len(batch), 1)})"
            found |= {key: ConversationRow(*columns) for key, *columns in await self._db.scan(sql, *batch)}
        return found

    async def is_still_at(self, conversation_id: str, turn: int) -> bool:
        """Whether no turn is running, and none has committed after this one."""
        sql = """SELECT 1 FROM conversations WHERE id = $1
                 AND (head > $2 OR EXISTS (SELECT 1 FROM queue WHERE conversation_id = $1 AND running))"""
        return not await self._db.fetch(sql, conversation_id, turn)

    async def has_author(self, conversation_id: str, user_id: str) -> bool:
        """False once the conversation, or this person's part in it, has been erased."""
        theirs = "WHERE conversation_id = $1 AND author = $2"
        sql = f"SELECT 1 WHERE EXISTS (SELECT 1 FROM queue {theirs}) OR EXISTS (SELECT 1 FROM runs {theirs})"
        return bool(await self._db.scan(sql, conversation_id, user_id))

    async def export_conversation(self, conversation: ConversationSummary, internal: bool) -> ExportFields:
        return conversation.model_dump(mode="json", exclude={"match"})

    async def erase_conversation(self, conversation_id: str) -> list[Statement]:
        """A digest of the id is kept for a day, so that the conversation is not taken for one that a crash lost."""
        remember = "INSERT INTO recent_erasures (digest, expires) VALUES ($1, NOW + $2) ON CONFLICT DO NOTHING"
        return [
            Statement("DELETE FROM conversations WHERE id = $1", (conversation_id,)),
            Statement(remember, (digest(conversation_id), DAY_MILLIS)),
        ]

    async def erase_author(self, author: ErasedAuthor) -> list[Statement]:
        """The title is made of the first message. By now their runs have no author, and their questions are gone."""
        first_is_erased = """EXISTS (SELECT 1 FROM runs WHERE conversation_id = $1 AND turn = 1 AND author = ''
                                     AND status IN ('ended', 'asked'))"""
        sql = f"""UPDATE conversations SET title = CASE WHEN head = 0 OR {first_is_erased} THEN $2 ELSE title END,
                      asking = (SELECT questions.id FROM questions WHERE questions.id = asking) WHERE id = $1"""
        return [Statement(sql, (author.conversation_id, BLANK))]

    async def merge_user(self, old: str, new: str) -> list[Statement]:
        # Where both ids have a conversation for one key, both are kept, and the key leads to that of the new id.
        unkey = """UPDATE conversations SET key_digest = NULL
                   WHERE owner = $1 AND key_digest IN (SELECT key_digest FROM conversations WHERE owner = $2)"""
        return [
            Statement(unkey, (old, new)),
            Statement("UPDATE conversations SET owner = $2 WHERE owner = $1", (old, new)),
            Statement(f"UPDATE conversations SET redactions = redactions + 1 WHERE id IN ({INVOLVING})", (new,)),
        ]
