// What a new chat opens with: a greeting, and one example from each of a few agents.

import { avatar, button, empty, h } from "../dom.js";

const MOST_SUGGESTIONS = 6;

export function welcome(user, agents, suggest) {
  if (!agents.length) return empty("No agents yet", "None of this server's agents is open to you.");
  const offered = agents.filter((agent) => agent.examples.length);
  const step = Math.max(1, offered.length / MOST_SUGGESTIONS);
  const spread = offered.slice(0, MOST_SUGGESTIONS).map((_, at) => offered[Math.floor(at * step)]);
  const card = ({ name, examples: [example] }) =>
    button(".suggestion", () => suggest(example), h("span", {}, example), h("small", {}, avatar(name), name));
  return h("div.welcome", {},
    h("h2", {}, user.name ? `What do you need, ${user.name.split(" ")[0]}?` : "What do you need?"),
    h("p.quiet", {}, "Ask in your own words. The agent that fits best will answer."),
    h("div.suggestions", { role: "group", "aria-label": "Suggestions" }, spread.map(card)),
  );
}
