"""The outbox: entries written in the transaction that finishes a run, and delivered afterwards."""

from threadkeep.core.records import RunRecord
from threadkeep.core.requests import Notice
from threadkeep.core.text import to_json
from threadkeep.store.driver import Statement


def entries(run: RunRecord, own: Notice | None, asked: Notice | None) -> list[Statement]:
    """The entries for a finished run, given its request's notice and that of the question it answered."""
    if (notice := own or asked) is None:
        return []
    return [
        Statement(
            "INSERT INTO outbox (conversation_id, run_id, topic, lane, data) VALUES ($1, $2, $3, $4, $5)",
            (run.conversation_id, run.id, notice.topic, notice.lane, to_json(notice.data)),
        )
    ]


def kept(own: Notice | None, asked: Notice | None) -> Notice | None:
    """The notice that a new question keeps."""
    return own or asked
