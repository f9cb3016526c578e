"""What an erasure did."""

from pydantic import Field

from threadkeep.core.records import Record


class Erased(Record):
    conversations: int = 0
    runs_elsewhere: int = Field(default=0, description="Runs blanked in the conversations of chats and other people.")
    shared_files: int = Field(default=0, description="Files in shared places that nobody else had written to.")
    shared_files_kept: int = Field(default=0, description="Files that stay, because others have written to them too.")
