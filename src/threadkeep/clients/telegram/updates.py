"""Reading Telegram's updates."""

from dataclasses import dataclass

from threadkeep.core.channels import ChatMessage, Place, Press, RemoteFile
from threadkeep.core.records import Identity
from threadkeep.core.text import Json

KINDS = ["message", "callback_query"]


@dataclass(frozen=True, slots=True)
class Upgrade:
    """A group became a supergroup."""

    old: str
    new: str


@dataclass(frozen=True, slots=True)
class Tap:
    press: Press
    message_id: int


class Ignored(Exception):
    pass


def read_update(update: Json, me: Json, answer_all: bool) -> ChatMessage | Tap | Upgrade:
    if query := update.get("callback_query"):
        question, _, option = query["data"].partition(":")
        place = _place(query["message"])
        press = Press(str(query["id"]), _sender(query["from"]), place, question, int(option) if option else None)
        return Tap(press, query["message"]["message_id"])
    if not (message := update.get("message")):
        raise Ignored(f"its kind is not handled: {sorted(update.keys() - {'update_id'})!r:.100}")
    place = _place(message)
    if "migrate_to_chat_id" in message:
        return Upgrade(place.chat, str(message["migrate_to_chat_id"]))
    if "migrate_from_chat_id" in message:
        return Upgrade(str(message["migrate_from_chat_id"]), place.chat)
    if "sender_chat" in message or message["from"].get("is_bot"):
        raise Ignored("it comes from a bot, a channel or an anonymous administrator")
    files = _files(message)
    if not files and "text" not in message:
        raise Ignored("it has no text, photo or document")
    text, named = _text(message, me["username"])
    replied = message.get("reply_to_message", {})
    # In a topic, a message that replies to nothing replies to the topic's first message.
    to_bot = replied.get("from", {}).get("id") == me["id"] and "forum_topic_created" not in replied
    if not (place.direct or named or to_bot or answer_all):
        raise Ignored("it does not speak to the bot")
    # Message ids start again in a group that becomes a supergroup, and with another bot's token.
    id = f"{me['id']}@{place.chat}:{message['message_id']}"
    question_id = _question_of(replied) if to_bot and not text.startswith("/") else None
    return ChatMessage(id, _sender(message["from"]), place, text, files, question_id=question_id)


def _place(message: Json) -> Place:
    # Replies in ordinary groups have a thread id too.
    topic = str(int(message["message_thread_id"])) if message.get("is_topic_message") else ""
    return Place(str(int(message["chat"]["id"])), topic, direct=message["chat"]["type"] == "private")


def _sender(user: Json) -> Identity:
    name = f"{user.get('first_name', '')} {user.get('last_name', '')}".strip()
    return Identity("telegram", str(int(user["id"])), name, user)


def _files(message: Json) -> tuple[RemoteFile, ...]:
    if file := message.get("document"):
        name, media_type = file.get("file_name", "document"), file.get("mime_type", "")
    elif sizes := message.get("photo"):
        file = max(sizes, key=lambda size: size["width"] * size["height"])
        name, media_type = f"photo-{message['message_id']}.jpg", "image/jpeg"
    else:
        return ()
    return (RemoteFile(name, media_type, file.get("file_size"), file["file_id"]),)


def _text(message: Json, username: str) -> tuple[str, bool]:
    """The text without the bot's name and with its links written out, and whether it names or commands the bot."""
    units = bytearray((message.get("text") or message.get("caption") or "").encode("utf-16-le"))
    own, named = f"@{username}".lower(), False
    entities = message.get("entities") or message.get("caption_entities") or ()
    for entity in sorted(entities, key=lambda entity: -entity["offset"]):
        if entity["type"] not in ("mention", "bot_command", "text_link"):
            continue
        at = slice(2 * entity["offset"], 2 * (entity["offset"] + entity["length"]))
        word = units[at].decode("utf-16-le")
        if entity["type"] == "text_link":
            word = f"[{word}]({entity['url']})"
        elif word.lower() == own:
            word, named = "", True
            if at.start == 0 and bytes(units[at.stop : at.stop + 2]) in (b",\0", b":\0"):
                at = slice(0, at.stop + 2)
        elif entity["type"] == "bot_command" and at.start == 0:
            word, sign, bot = word.partition("@")
            if bot and (sign + bot).lower() != own:
                raise Ignored("it is a command for another bot")
            named = True
        units[at] = word.encode("utf-16-le")
    return units.decode("utf-16-le").strip(), named


def _question_of(post: Json) -> str | None:
    """A question's post is known by its buttons, which Telegram sends along with a reply to it."""
    rows = post.get("reply_markup", {}).get("inline_keyboard")
    question_id = str(rows[0][0]["callback_data"]).partition(":")[0] if rows else ""
    return question_id or None
