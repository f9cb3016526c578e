-- The few agents that answered before `last_agent`, the latest first, with a slash between their names.
ALTER TABLE conversations ADD COLUMN earlier_agents TEXT NOT NULL DEFAULT '';
