-- Each leaves out the usual rows, so that a usual turn does not write to it.
CREATE INDEX runs_failed ON runs (id) WHERE status = 'failed';
CREATE INDEX workflow_runs_by_guest ON workflow_runs (author) WHERE author <> owner;
CREATE INDEX workflow_runs_by_session ON workflow_runs (owner, workflow, session, id) WHERE session IS NOT NULL;
CREATE INDEX chats_by_direct_user ON chats (direct_user) WHERE direct_user IS NOT NULL;
