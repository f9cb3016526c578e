class Chat:
    """One user's conversation with an app, which begins with its first turn."""

    def __init__(self, app, user="ann", id=None):
        self.app, self.user, self.id = app, user, id

    def on(self, app):
        return Chat(app, self.user, self.id)

    def _kept(self, run):
        self.id = run.conversation_id
        return run

    async def exec(self, agent, message="go", **options):
        return self._kept(await self.app.exec_agent(agent, message, user=self.user, conversation_id=self.id, **options))

    async def send(self, message, **options):
        return self._kept(await self.app.send(message, user=self.user, conversation_id=self.id, **options))

    async def answer(self, run, answer, **options):
        return await self.app.answer(run.question.id, answer, user=self.user, **options)

    async def state(self):
        return await self.app.get_conversation(self.id, user=self.user)

    async def turns(self):
        return (await self.app.list_turns(self.id, user=self.user, limit=1000)).turns

    async def runs(self):
        return (await self.app.list_runs(conversation_id=self.id, user=self.user, limit=1000)).runs
