// What surrounds every page: the sidebar, which is a drawer on a phone, and the title bar.

import { get, news, request } from "./api.js";
import { ConversationList } from "./conversations.js";
import { avatar, button, fill, h, icon, iconButton, problem } from "./dom.js";
import { switchTheme } from "./theme.js";

const POLL_MS = 20_000;
const ROLE_PAGES = [
  ["author", "agents", "Agents"],
  ["author", "names", "Names"],
  ["author", "search", "Search"],
  ["author", "workflows", "Workflows"],
  ["operator", "usage", "Usage"],
];

export class Shell {
  #title = h("h1", { tabindex: -1 });
  #tools = h("div.tools");
  #notice = h("div.notice");
  #page = h("div.page-holder");
  #waiting = h("span.badge", { hidden: true });
  #conversations = new ConversationList(() => this.#markCurrent());
  #menu = iconButton("menu", "Open the menu", () => this.#setDrawer(true));
  #main = h("main", {}, h("header.bar", {}, this.#menu, this.#title, this.#tools), this.#notice, this.#page);
  #sidebar;

  constructor(user) {
    const link = (href, name, ...text) => h("a.item", { href }, icon(name), text);
    const pages = ROLE_PAGES.filter(([role]) => user.roles.includes(role));
    const name = user.name || user.id;
    const closeDrawer = () => this.#setDrawer(false);
    this.#sidebar = h("nav.sidebar", { "aria-label": "Main", onclick: (event) => event.target.closest("a") && closeDrawer() },
      h("div.brand", {}, h("img", { src: "static/logo.svg", alt: "", width: 26, height: 26 }), h("span", {}, "Threadkeep"),
        iconButton("close", "Close the menu", closeDrawer)),
      link("#/", "plus", "New chat"),
      link("#/questions", "inbox", "Questions", this.#waiting),
      h("div.sidebar-scroll", {},
        pages.length > 0 && [h("p.heading", {}, "Project"), pages.map(([, page, text]) => link(`#/${page}`, page, text))],
        this.#conversations.element),
      h("div.account", {}, avatar(name), h("span", {}, name),
        iconButton("theme", "Switch between light and dark", switchTheme),
        iconButton("signOut", "Sign out", () => signOut().catch((error) => this.warn(error.message)))),
    );
    this.element = h("div.shell", { onkeydown: (event) => event.key === "Escape" && closeDrawer() },
      button(".button.skip", () => this.#focusPage(), "Skip to the page"),
      this.#sidebar, h("div.backdrop", { onclick: closeDrawer }), this.#main);

    news.addEventListener("changed", () => this.#refresh());
    document.addEventListener("visibilitychange", () => document.hidden || this.#refresh());
    setInterval(() => document.hidden || this.#refresh(), POLL_MS);
    matchMedia("(max-width: 800px)").addEventListener("change", closeDrawer);
    this.#refresh();
  }

  /** What a page may change while it is the current one. */
  begin(signal) {
    const tools = h("div.row");
    fill(this.#tools, tools);
    fill(this.#page);
    this.#markCurrent();
    signal.addEventListener("abort", () => fill(this.#notice));
    const setTitle = (title) => {
      if (signal.aborted) return;
      fill(this.#title, title);
      document.title = `${title} · Threadkeep`;
    };
    return { tools, setTitle };
  }

  show(element) {
    fill(this.#page, element);
    this.#focusPage();
  }

  warn(message) {
    fill(this.#notice, problem({ message }));
  }

  /** On a touch screen, focus in a box would cover half the page with a keyboard. */
  #focusPage() {
    const box = matchMedia("(pointer: fine)").matches && this.#page.querySelector("[data-focus]");
    (box || this.#title).focus();
  }

  #setDrawer(open) {
    if (open === this.#main.inert) return;
    this.element.classList.toggle("drawer-open", open);
    this.#main.inert = open;
    (open ? this.#sidebar.querySelector("a") : this.#menu).focus();
  }

  #markCurrent() {
    const here = location.hash.split("?")[0] || "#/";
    for (const link of this.#sidebar.querySelectorAll("a")) {
      link.ariaCurrent = here === link.hash || here.startsWith(`${link.hash}/`) ? "page" : null;
    }
  }

  async #refresh() {
    try {
      const [{ questions, next }] = await Promise.all([get("v1/questions", { limit: 20 }), this.#conversations.refresh()]);
      this.#waiting.hidden = !questions.length;
      fill(this.#waiting, questions.length > 0 && [`${questions.length}${next ? "+" : ""}`, h("span.unseen", {}, " waiting")]);
    } catch {
      // What is shown stays until the next try, and the page itself reports a server that is away.
    }
  }
}

async function signOut() {
  await request("DELETE", "v1/session");
  sessionStorage.clear();
  history.replaceState(null, "", "#/");
  location.reload();
}
