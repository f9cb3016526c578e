// Starting a run, and following its events across dropped connections.

import { ApiError, pause, randomKey, request, url } from "./api.js";

const STREAM = { Accept: "text/event-stream" };

async function* eventsOf(response, signal) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const close = () => reader.cancel().catch(() => {});
  signal?.addEventListener("abort", close);
  let rest = "";
  try {
    for (;;) {
      const { done, value } = await reader.read().catch(() => ({ done: true }));
      if (done) return;
      const blocks = (rest + value).split("\n\n");
      rest = blocks.pop();
      for (const block of blocks) {
        const fields = Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s, 2)));
        if (fields.event) yield { id: fields.id, type: fields.event, data: JSON.parse(fields.data) };
      }
    }
  } finally {
    signal?.removeEventListener("abort", close);
    close();
  }
}

// The request whose fate is unknown. Sent again it keeps its key, so it runs once even if it had got through.
let unsettled = null;

/** Puts a request in the queue, and returns its `run_id` and `conversation_id`. */
export async function start(path, body) {
  const text = path + JSON.stringify(body);
  if (unsettled?.text !== text) unsettled = { text, key: randomKey() };
  const headers = { ...STREAM, "Idempotency-Key": unsettled.key };
  for (let attempt = 1; ; attempt++) {
    try {
      for await (const { type, data } of eventsOf(await request("POST", path, { body, headers }))) {
        if (type !== "accepted") break;
        unsettled = null;
        return data;
      }
      throw new ApiError("The connection was lost. Send it again: it will not run twice.");
    } catch (error) {
      if (!error.mayPass || attempt === 3) throw error;
      await pause(400 * attempt);
    }
  }
}

/** Yields each of a run's events once, up to `done`, with `away` and `back` around a lost connection. */
export async function* follow(runId, signal) {
  let after = "0";
  for (let wait = 250; !signal.aborted; wait = Math.min(wait * 2, 5000)) {
    try {
      const headers = { ...STREAM, "Last-Event-ID": after };
      const response = await request("GET", url`v1/runs/${runId}/events`, { headers, signal });
      yield { type: "back" };
      for await (const event of eventsOf(response, signal)) {
        if (event.type === "problem") throw new ApiError(event.data.detail, event.data.status, event.data.code);
        [after, wait] = [event.id, 250];
        yield event;
        if (event.type === "done") return;
      }
    } catch (error) {
      if (signal.aborted) return;
      if (!error.mayPass) throw error;
    }
    yield { type: "away" };
    await pause(wait);
  }
}
