"""How a message's files reach a model: as they are, as text, or as a mention."""

from collections.abc import Collection

from threadkeep.core.messages import Message
from threadkeep.core.records import Attachment
from threadkeep.core.settings.models import Media

MEDIA: dict[str, Media] = {
    "image/png": "image",
    "image/jpeg": "image",
    "image/gif": "image",
    "image/webp": "image",
    "application/pdf": "pdf",
}


def split(message: Message, media: Collection[Media], characters: int) -> tuple[str, list[Attachment]]:
    """The message's text with its other files written into it, and the files that the model takes as they are.

    Text files share `characters` between them.
    """
    if not message.attachments:
        return message.text, []
    whole, parts = [], []
    for file in message.attachments:
        if file.data and MEDIA.get(file.media_type) in media:
            whole.append(file)
            parts.append(f"[Attached: {file.name!r}]")
        elif (text := _as_text(file)) is None:
            parts.append(f"[Attached: {file.name!r}, {file.media_type}, {len(file.data):,} bytes. You cannot read it.]")
        else:
            shown = text[:characters]
            characters -= len(shown)
            cut = f", cut after {len(shown):,} of {len(text):,} characters" if len(shown) < len(text) else ""
            parts.append(f"[Attached: {file.name!r}]\n{shown}\n[End of {file.name!r}{cut}]")
    return "\n\n".join([*parts, message.text]).rstrip(), whole


def _as_text(file: Attachment) -> str | None:
    if file.media_type in MEDIA or b"\x00" in file.data:
        return None
    try:
        return file.data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        return None
