# threadkeep run support '{"ticket": 42, "text": "book me a flight to Lisbon on Friday"}'
# threadkeep run support '{"ticket": 42, "text": "the first one"}'
description: "The travel desk, with one conversation for each support ticket. In a chat, begin a request with #42."
nodes:
  start: {type: manual}
  chat: {type: chat}
  # To take tickets from a help desk, set HOOK_SECRET, remove the # below, and add `hook` to the `after` of `ticket`.
  # hook: {type: webhook, secret: "${HOOK_SECRET}"}

  ticket: {type: function, after: [start, chat], function: "travel.tickets:read_ticket"}
  files: {type: filesystem, mode: per_conversation_key}
  desk:
    type: agent
    after: ticket
    key: "ticket-{{ticket.id}}"
    message: "{{ticket.text}}"
    files: files
