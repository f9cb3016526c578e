"""Taking workflow runs from node to node.

A run is stored before each node. An agent node has an idempotency key, so a server that takes the run over finds the
turn that was begun, and no agent runs twice.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from typing import Any

from pydantic import TypeAdapter

from threadkeep.core.answers import Unclear, read_answer
from threadkeep.core.errors import (
    NotFound,
    ThreadkeepError,
    TooMany,
    Unavailable,
    key_reused,
    no_such,
    shutting_down,
)
from threadkeep.core.ids import is_id
from threadkeep.core.records import Attachment, Question, RunError, RunRecord
from threadkeep.core.requests import TurnRequest, check_idempotency_key
from threadkeep.core.tasks import Locks, cancel
from threadkeep.core.text import digest
from threadkeep.core.workflow_store import Entry, NodeTurn, RunState, Superseded
from threadkeep.core.workflows import StepResult, WorkflowRun
from threadkeep.workflows import values
from threadkeep.workflows.functions import call_function
from threadkeep.workflows.graph import Plan, Stop, Workflow
from threadkeep.workflows.host import Host, Started
from threadkeep.workflows.nodes import AgentNode
from threadkeep.workflows.progress import Progress, turn_request

log = logging.getLogger("threadkeep.workflows")

_POLL_SECONDS = 0.05
_FULL_SECONDS = 0.5
_CHANGED = RunError(code="workflow_changed", message="The workflow was changed, and this run cannot go on in it.")


def request_key(state: RunState, idempotency_key: str) -> str:
    return digest(state.owner, state.workflow, check_idempotency_key(idempotency_key))


@cache
def _files() -> TypeAdapter[list[Attachment]]:
    return TypeAdapter(list[Attachment])


class Engine:
    def __init__(self, workflows: Mapping[str, Workflow], host: Host) -> None:
        self._workflows = workflows
        self._host = host
        self._runs = host.runs
        self.in_hand: dict[str, asyncio.Task[WorkflowRun | None]] = {}
        self._running: Counter[str] = Counter()
        """By owner."""
        self._lines = Locks()

    async def run(
        self, plan: Plan, state: RunState, files: Sequence[Attachment], *, key: str | None, wait: bool
    ) -> WorkflowRun:
        """A repeat of the idempotency key gives the first run. From a channel, the input need not be the same."""
        if self._host.is_stopping():
            raise shutting_down()
        key = None if key is None else request_key(state, key)
        progress = Progress(state)
        stop = progress.next(plan)
        is_alone = stop is plan.lone_agent and wait and key is None
        if stop and is_alone and (found := await self._run_alone(plan, stop, progress, files)):
            return found
        limits = self._host.limits
        if self._running[state.owner] >= (most := limits.running_turns + limits.waiting_turns):
            raise TooMany(f"You already have {most} workflow runs going (limits.running_turns + limits.waiting_turns).")
        fingerprint = ""
        if key is not None and not state.chat:
            sent = [(file.name, sha256(file.data).hexdigest()) for file in files]
            session = None if state.session == state.id else state.session
            fingerprint = digest(plan.trigger, state.steps[plan.trigger].output, sent, session)
        stored_files = _files().dump_json(list(files)).decode() if files else None
        run_id, first = await self._runs.begin(state, stored_files, key, fingerprint)
        if first != fingerprint:
            raise key_reused()
        if run_id == state.id:
            self._hold(run_id, self._drive(plan, progress, files, wakes=0, told=set()), state.owner)
            if not wait:
                return progress.view(at_rest=False)
        return await self.get(run_id, state.owner, wait=wait)

    async def _run_alone(
        self, plan: Plan, stop: Stop, progress: Progress, files: Sequence[Attachment]
    ) -> WorkflowRun | None:
        """One agent node, for a caller who waits: the turn's own commit stores the run. None when it is refused."""
        state = progress.state
        first = [state.workflow, state.owner, state.user.id, state.session, state.model_dump_json()]
        request = turn_request(plan, stop, state, files, step=_link(state, stop), first=first)
        try:
            started = await self._host.doors.submit(request)
        except (Unavailable, TooMany):
            raise
        except ThreadkeepError as error:
            progress.set(stop.id, StepResult(status="failed", error=RunError.of(error)))
            return None
        run = await started.result()
        if earlier := await self._answered_run(run, state):
            return await self.get(earlier, state.owner, wait=True)
        progress.take(NodeTurn(stop.id, run, question_is_open=True))
        return progress.view(at_rest=True)

    async def get(self, run_id: str, owner: str, *, wait: bool = False) -> WorkflowRun:
        """With `wait`, the caller must have been checked to own any run that this server has in hand."""
        rested_after = None
        while True:
            if wait and (task := self.in_hand.get(run_id)):
                await asyncio.wait([task])
                if not task.cancelled() and (found := task.result()):
                    return found
            stored = await self._runs.get(run_id) if is_id(run_id) else None
            if stored is None or stored.state.owner != owner:
                raise no_such("workflow run")
            if stored.state.continued_in:
                run_id = stored.state.continued_in
                continue
            found = Progress(stored.state, stored.turns).view(at_rest=stored.at_rest)
            is_stuck = stored.state.workflow not in self._workflows or (stored.at_rest and stored.wakes == rested_after)
            if not wait or found.status != "running" or is_stuck:
                return found
            rested_after = stored.wakes if stored.at_rest else None
            if self._host.is_stopping():
                raise shutting_down("The run goes on elsewhere.")
            await asyncio.sleep(_POLL_SECONDS)

    async def awaited_question(self, plan: Plan, state: RunState, text: str) -> Question | None:
        """The question that the session's latest run waits at, if this message answers it.

        Such a message must not pass through the nodes that lead to the question a second time.
        """
        if plan.lone_agent or state.session is None or not text.strip():
            return None
        if (latest := await self._runs.newest(state.owner, state.workflow, state.session)) is None:
            return None
        with suppress(NotFound, Unclear):
            run = await self.get(latest, state.owner)
            # If they have left the agent's group, every message would be taken for an answer, and fail.
            question = None if run.error and run.error.code == "unknown_agent" else run.question
            if question and question.is_for(state.user) and question.id < (state.arrived or state.id):
                read_answer(question.schema, text)
                return question if await self._runs.is_latest(question.id) else None
        return None

    async def after_answer(self, run: RunRecord, owner: str) -> WorkflowRun:
        """Waits for the workflow run that this answer lets go on."""
        return await self.get(await self._runs.of_turn(run.id) or "", owner, wait=True)

    async def take_over(self) -> None:
        """Goes on with the runs that have had their answer, or have lost their server."""
        for run_id, name in await self._runs.due():
            ours = name in self._workflows and run_id not in self.in_hand and not self._host.is_stopping()
            if ours and await self._runs.claim(run_id):
                self._hold(run_id, self._resume(run_id))

    async def stop(self, seconds: float) -> None:
        if tasks := list(self.in_hand.values()):
            await asyncio.wait(tasks, timeout=seconds)
            await cancel(*tasks)

    def _hold(self, run_id: str, work: Awaitable[WorkflowRun | None], owner: str = "") -> None:
        async def hold() -> WorkflowRun | None:
            """When this fails, the lease runs out and some server tries again."""
            try:
                return await work
            except (Superseded, Unavailable) as error:
                log.info("Workflow run %s is left to the next server: %r", run_id, error)
            except Exception:
                log.exception("Workflow run %s was interrupted.", run_id)
            finally:
                del self.in_hand[run_id]
                self._running -= Counter([owner])
            return None

        self._running[owner] += 1
        self.in_hand[run_id] = asyncio.create_task(hold())

    async def _resume(self, run_id: str) -> WorkflowRun | None:
        if (stored := await self._runs.get(run_id)) is None:
            return None
        state, progress = stored.state, Progress(stored.state, stored.turns)
        state.user = await self._host.current_user(state.user)
        told = {node for node, step in state.steps.items() if step.status == "ended" or (step.error and stored.wakes)}
        plan = self._workflows[state.workflow].plans.get(state.trigger)
        if plan is None or {plan.trigger, *plan.stops} != state.steps.keys():
            stuck = [node for node, step in progress.steps.items() if step.status in ("waiting", "running")]
            for node in stuck:
                progress.set(node, StepResult(status="failed", error=_CHANGED))
            await self._save(progress, told | set(stuck[1:]), stored.wakes, durable=True)
            return None
        files = await self._runs.files(run_id)
        return await self._drive(plan, progress, _files().validate_json(files) if files else (), stored.wakes, told)

    async def _drive(
        self, plan: Plan, progress: Progress, files: Sequence[Attachment], wakes: int, told: set[str]
    ) -> WorkflowRun | None:
        """Returns None when the store has more to say than we do."""
        stop, called = progress.next(plan), False
        while stop:
            if called := not isinstance(stop.node, AgentNode):
                progress.set(stop.id, await call_function(self._host, plan, stop, progress))
            else:
                await self._take_turn(plan, stop, progress, files)
            if stop := progress.next(plan):
                await self._save(progress, told, None, durable=called)
        await self._save(progress, told, wakes, durable=called)
        return None if progress.state.continued_in else progress.view(at_rest=True)

    async def _save(self, progress: Progress, told: set[str], rest_after: int | None, *, durable: bool) -> None:
        """A chat is told here what no turn has told it: a function's reply, and a failure outside a turn."""
        state, posts = progress.state, []
        for node, step in state.steps.items():
            text = values.text_of(step.output) if node in state.replying and step.status == "ended" else ""
            if (chat := state.chat) and node not in told and (step.error or text.strip()):
                told.add(node)
                post = ["notice", step.error.message] if step.error else ["answer", text]
                data = {"place": chat["place"], "reply_to": chat["reply_to"], "posts": [post]}
                posts.append(Entry(chat["topic"], state.owner, data, state.user.id))
        await self._runs.save(state, posts, rest_after, durable=durable)
        for entry in posts:
            self._host.wake(entry.topic, entry.lane)

    async def _take_turn(self, plan: Plan, stop: Stop, progress: Progress, files: Sequence[Attachment]) -> None:
        state = progress.state
        request = turn_request(plan, stop, state, files, step=_link(state, stop))
        request.idempotency_key = f"workflow:{state.id}:{stop.id}"
        try:
            run = await (await self._submit_patiently(request)).result()
        except Unavailable:
            raise
        except ThreadkeepError as error:
            progress.set(
                stop.id, StepResult(status="failed", input=state.steps[stop.id].input, error=RunError.of(error))
            )
            return
        if run.error and run.error.code == "erased":
            await self._runs.forget(state.id)
            raise Superseded
        if state.chat:
            self._host.wake(state.chat["topic"], state.owner)
        progress.take(NodeTurn(stop.id, run, question_is_open=True))
        if earlier := await self._answered_run(run, state):
            # Its input is now part of a conversation, and must not outlast that conversation's erasure.
            state.continued_in, state.steps = earlier, {}

    async def _submit_patiently(self, request: TurnRequest) -> Started:
        """The run has been accepted, so a full queue makes it wait, in order, rather than fail."""
        async with self._lines[(request.owner, request.key or request.idempotency_key)]:
            for _ in range(int(self._host.limits.turn_seconds / _FULL_SECONDS)):
                with suppress(TooMany):
                    return await self._host.doors.submit(request)
                await asyncio.sleep(_FULL_SECONDS)
            return await self._host.doors.submit(request)

    async def _answered_run(self, run: RunRecord, state: RunState) -> str | None:
        """The earlier workflow run whose question this turn answered."""
        earlier = await self._runs.of_turn(run.id) if run.answered else None
        return earlier if earlier != state.id else None


def _link(state: RunState, stop: Stop) -> dict[str, Any]:
    return {"run": state.id, "node": stop.id, "more": stop.has_more}
