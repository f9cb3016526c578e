// The scrolling list of a conversation's runs. It opens on the latest page, and reads earlier ones on demand.

import { get } from "../api.js";
import { button, fill, h, iconButton } from "../dom.js";
import { RunView } from "./run.js";

export const PAGE = 20;
const NEAR = 80;

export class Transcript {
  views = [];
  #list = h("div.runs");
  #earlier = button(".button.plain.earlier", () => this.#readEarlier(), "Show earlier messages");
  #cursor = null;
  #reading = false;
  #pinned = true;
  #position = { top: 0, range: 0 };
  #chat;

  constructor(chat) {
    this.#chat = chat;
    this.#earlier.hidden = true;
    const content = h("div.transcript-content", {}, this.#earlier, this.#list);
    this.element = h("div.transcript", { tabindex: 0, role: "region", "aria-label": "Conversation" }, content);
    this.toEnd = iconButton("down", "Go to the latest message", () => this.#pin());
    this.toEnd.hidden = true;

    this.element.addEventListener("scroll", () => this.#moved());
    const sizes = new ResizeObserver(() => {
      if (this.#pinned && this.views.length) this.#pin();
      this.#moved();
    });
    sizes.observe(content);
    sizes.observe(this.element);
    // What a reader unfolds should open where it is.
    this.#list.addEventListener("click", (event) => event.target.closest("summary") && (this.#pinned = false));
  }

  greet(element) {
    fill(this.#list, element);
  }

  add(run) {
    if (!this.views.length) fill(this.#list);
    let view = this.views.find((each) => each.run.id === run.id);
    if (!view) {
      this.views.push((view = new RunView(this.#chat)));
      view.show(run);
      this.#list.append(view.element);
    }
    this.#pin();
    return view;
  }

  /** Takes in the latest page of runs. Resolves once their text is on the page. */
  merge({ runs, next }) {
    const known = new Map(this.views.map((view) => [view.run.id, view]));
    const latest = runs.toReversed().map((run) => known.get(run.id) ?? new RunView(this.#chat));
    const drawn = Promise.all(runs.toReversed().map((run, at) => latest[at].show(run)));
    const joins = this.views.indexOf(latest[0]);
    if (joins < 0) this.#setCursor(next);
    const justSent = this.views.filter((view) => view.isLive && !latest.includes(view));
    this.views = [...new Set([...this.views.slice(0, Math.max(joins, 0)), ...latest, ...justSent])];
    // Elements that are already in place are left there, because moving one takes its focus away.
    this.views.forEach(({ element }, at) => element === this.#list.children[at] || this.#list.insertBefore(element, this.#list.children[at] ?? null));
    while (this.#list.children.length > this.views.length) this.#list.lastChild.remove();
    return drawn;
  }

  /** Only the reader's own move upwards lets go of the end. A change of size may move the view too, and does not. */
  #moved() {
    const { scrollTop: top, scrollHeight, clientHeight } = this.element;
    const [range, last] = [scrollHeight - clientHeight, this.#position];
    this.#position = { top, range };
    if (top < last.top && range === last.range) this.#pinned = range - top < 2;
    else if (top > last.top && range - top < NEAR) this.#pinned = true;
    this.toEnd.hidden = this.#pinned || range - top < NEAR;
    if (top < NEAR && !this.#pinned) this.#readEarlier();
  }

  #setCursor(cursor) {
    this.#cursor = cursor;
    this.#earlier.hidden = !cursor;
  }

  #pin() {
    this.#pinned = this.toEnd.hidden = true;
    this.element.scrollTop = this.element.scrollHeight;
  }

  async #readEarlier() {
    const cursor = this.#cursor;
    if (!cursor || this.#reading) return;
    this.#reading = true;
    try {
      const { runs, next } = await get("v1/runs", { conversation_id: this.#chat.id, limit: PAGE, cursor });
      const views = runs.map(() => new RunView(this.#chat));
      await Promise.all(runs.map((run, at) => views[at].show(run)));
      if (cursor !== this.#cursor) return;
      const fromEnd = this.element.scrollHeight - this.element.scrollTop;
      this.views.unshift(...views.reverse());
      this.#list.prepend(...views.map((view) => view.element));
      this.#setCursor(next);
      this.#chat.update();
      this.element.scrollTop = this.element.scrollHeight - fromEnd;
    } catch (error) {
      this.#chat.composer.report(error);
    } finally {
      this.#reading = false;
    }
  }
}
