// The sidebar's list of conversations, by day.

import { get } from "./api.js";
import { button, fill, h } from "./dom.js";

const STEP = 30;
const LONGEST_PAGE = 1000;

function period(time) {
  const days = Math.round((new Date().setHours(0, 0, 0, 0) - new Date(time).setHours(0, 0, 0, 0)) / 86_400_000);
  return days < 1 ? "Today" : days < 2 ? "Yesterday" : days < 8 ? "Past week" : "Earlier";
}

export class ConversationList {
  element = h("div.conversations");
  #wanted = STEP;
  #shown = "";
  #reading = 0;
  #drawn;

  constructor(drawn) {
    this.#drawn = drawn;
  }

  async refresh() {
    const reading = ++this.#reading;
    const all = [];
    let cursor = null;
    do {
      const page = await get("v1/conversations", { cursor, limit: Math.min(LONGEST_PAGE, this.#wanted - all.length) });
      all.push(...page.conversations);
      cursor = page.next;
    } while (cursor && all.length < this.#wanted);
    if (reading === this.#reading) this.#draw(all, cursor);
  }

  #draw(all, more) {
    const rows = all.map((each) => [period(each.updated_at), each.id, each.title || "Untitled"]);
    const shown = JSON.stringify([rows, Boolean(more)]);
    if (shown !== this.#shown) {
      this.#shown = shown;
      const items = rows.map(([when, id, title], at) => [
        when !== rows[at - 1]?.[0] && h("p.heading", {}, when),
        h("a.item", { href: `#/c/${id}`, title }, h("span.clipped", { dir: "auto" }, title)),
      ]);
      const showMore = () => {
        this.#wanted += STEP;
        this.refresh();
      };
      fill(this.element, items, more && button(".item.quiet", showMore, "Show older"));
    }
    this.#drawn();
  }
}
