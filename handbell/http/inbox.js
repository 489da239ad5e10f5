// <handbell-inbox>: a bell with a count, and a person's inbox behind it. See docs/inbox.md.
(() => {
  "use strict";
  if (customElements.get("handbell-inbox")) return;

  const HOME = new URL(".", document.currentScript?.src || location.href).href;
  const PAGE_SIZE = 20;
  const CALL_MS = 30_000;
  const SILENCE_MS = 40_000; // A stream says something at least every 15 seconds.
  const LONGEST_WAIT_MS = 30_000;
  const SAFE_LINKS = ["http:", "https:", "mailto:"];

  // An attribute such as word-title="Hinweise" replaces one.
  const WORDS = {
    title: "Notifications",
    count: "{count} unread",
    unread: "Unread",
    empty: "You have no notifications.",
    "mark-all": "Mark all as read",
    "mark-read": "Mark as read",
    "mark-unread": "Mark as unread",
    archive: "Archive",
    more: "Show more",
    close: "Close",
    offline: "Reconnecting…",
    failed: "That did not work. Please try again.",
  };

  const ICONS = {
    bell: "M6 10a6 6 0 0 1 12 0v4l2 3.5H4L6 14zM10 20.5a2.5 2.5 0 0 0 4 0",
    "mark-read": "M5 12.5l4.5 4.5L19 7.5",
    "mark-unread": "M12 7a5 5 0 1 0 0 10a5 5 0 0 0 0-10",
    archive: "M3.5 5h17v4h-17zM5.5 9v10h13V9M10 13h4",
    close: "M6 6l12 12M18 6L6 18",
  };

  // A constructed sheet needs no permission from a Content-Security-Policy.
  const STYLE = new CSSStyleSheet();
  STYLE.replaceSync(`
    :host {
      display: inline-block;
      --accent: var(--handbell-accent, light-dark(#2457d6, #8fb0ff));
      --background: var(--handbell-background, light-dark(#fff, #1c1f26));
      --text: var(--handbell-text, light-dark(#1b1f27, #e9ebf0));
      --muted: var(--handbell-muted, light-dark(#5c6472, #a3abb9));
      --border: var(--handbell-border, light-dark(#e2e5ea, #343945));
    }
    * { box-sizing: border-box; }
    :host([hidden]), [hidden] { display: none !important; }
    :focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
    svg { width: 18px; height: 18px; fill: none; stroke: currentColor; stroke-width: 1.8;
          stroke-linecap: round; stroke-linejoin: round; }
    button { display: inline-grid; place-items: center; min-width: 32px; min-height: 32px;
             padding: 0; border: 0; border-radius: 8px; background: none; color: inherit;
             font: inherit; cursor: pointer; }
    button:hover { background: color-mix(in srgb, currentColor 10%, transparent); }
    .bell { position: relative; width: 44px; height: 44px; border-radius: 50%; }
    .bell svg { width: 24px; height: 24px; }
    .count { position: absolute; top: 2px; inset-inline-start: 22px; min-width: 18px;
             padding: 0 5px; border-radius: 9px; font: 600 11px/18px system-ui, sans-serif;
             background: var(--handbell-badge, #d1242f); color: var(--handbell-badge-text, #fff); }
    .panel { inset: auto; width: min(var(--handbell-width, 400px), 100vw - 16px); margin: 0;
             padding: 0; overflow: auto; overscroll-behavior: contain; scroll-padding-top: 56px;
             border: 1px solid var(--border); border-radius: var(--handbell-radius, 12px);
             background: var(--background); color: var(--text); box-shadow: 0 12px 32px #0003;
             font-size: .875rem; font-weight: 400; line-height: 1.45; text-align: start;
             white-space: normal; outline: 0; }
    header { position: sticky; top: 0; z-index: 1; display: flex; align-items: center; gap: 4px;
             padding: 10px; background: inherit; border-bottom: 1px solid var(--border); }
    h2 { flex: 1; margin: 0 8px; font-size: 1rem; font-weight: 600; }
    .wordy { padding: 0 8px; color: var(--accent); font-weight: 500; }
    .wordy[aria-disabled="true"] { color: var(--muted); background: none; cursor: default; }
    .icon { color: var(--muted); }
    .more { width: 100%; min-height: 44px; border-top: 1px solid var(--border); border-radius: 0; }
    .empty, .trouble { margin: 0; padding: 40px 16px; color: var(--muted); text-align: center; }
    .trouble { padding: 8px 16px; border-bottom: 1px solid var(--border); }
    .trouble:empty { padding: 0; border: 0; }
    ul { margin: 0; padding: 0; list-style: none; }
    li { position: relative; display: flex; align-items: start; padding: 12px 10px; }
    li + li { border-top: 1px solid var(--border); }
    li.unread { background: color-mix(in srgb, var(--accent) 6%, transparent); }
    .dot { flex: none; width: 8px; height: 8px; margin: 6px 8px 0; border-radius: 50%; }
    .unread .dot { background: var(--accent); forced-color-adjust: none; }
    .words { flex: 1; min-width: 0; margin-inline-end: 6px; overflow-wrap: anywhere; }
    .lead, .body { display: block; margin: 0; white-space: pre-line; unicode-bidi: plaintext; }
    .unread .lead { font-weight: 600; }
    a { color: var(--accent); text-decoration: none; }
    a:hover { text-decoration: underline; }
    .body, time { color: var(--muted); }
    time { display: block; margin-top: 2px; font-size: .75rem; }
    .spoken { position: absolute; width: 1px; height: 1px; overflow: hidden;
              clip-path: inset(50%); white-space: nowrap; }
    @media (pointer: coarse) { button { min-width: 44px; min-height: 44px; } }
  `);

  // Children that are strings become text, never markup.
  function make(tag, attributes, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  }

  function icon(name) {
    const [svg, path] = ["svg", "path"].map((tag) =>
      document.createElementNS("http://www.w3.org/2000/svg", tag));
    svg.setAttribute("viewBox", "0 0 24 24");
    svg.setAttribute("aria-hidden", "true");
    path.setAttribute("d", ICONS[name]);
    svg.append(path);
    return svg;
  }

  function safeLink(url) {
    if (!url || !URL.canParse(url, location.href)) return null;
    const link = new URL(url, location.href);
    return SAFE_LINKS.includes(link.protocol) ? link.href : null;
  }

  function ago(moment, language) {
    const seconds = (Date.now() - moment) / 1000;
    if (seconds > 7 * 86400) return moment.toLocaleDateString(language, { dateStyle: "medium" });
    const format = new Intl.RelativeTimeFormat(language, { numeric: "auto" });
    for (const [unit, size] of [["day", 86400], ["hour", 3600], ["minute", 60]]) {
      if (seconds >= size) return format.format(-Math.floor(seconds / size), unit);
    }
    return format.format(0, "second");
  }

  // EventSource cannot send a header, and a token must not go in an address.
  async function* eventsOf(response, onSound) {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      onSound();
      const blocks = (unfinished + read.value).split("\n\n");
      unfinished = blocks.pop();
      for (const block of blocks) {
        const found = block.match(/^event: (\w+)\ndata: (.*)$/s);
        if (found) yield { name: found[1], data: JSON.parse(found[2]) };
      }
    }
  }

  class HandbellInbox extends HTMLElement {
    static observedAttributes = ["token-url"];

    #parts;
    #rows = new Map(); // By the item's id, in the order shown.
    #wanted = PAGE_SIZE;
    #unread = null;
    #version = 0; // It rises with each load and event, so that a late answer is dropped.
    #getToken;
    #token; // A promise, which calls share.
    #onPage;
    #stream;
    #retry;
    #failures = 0;

    get getToken() {
      return this.#getToken;
    }

    set getToken(getToken) {
      this.#getToken = getToken;
      this.#startAgain();
    }

    attributeChangedCallback(name, before, after) {
      if (before !== after) this.#startAgain();
    }

    // The new source of tokens may speak for someone else, so all that is shown goes.
    #startAgain() {
      this.#token = null;
      if (!this.#parts) return;
      this.#showNothing();
      this.#connect();
    }

    connectedCallback() {
      if (Object.hasOwn(this, "getToken")) { // It was set before this script had loaded.
        this.#getToken = this.getToken;
        delete this.getToken;
      }
      if (!this.#parts) this.#build();
      this.#onPage = new AbortController();
      const options = { signal: this.#onPage.signal, passive: true };
      document.addEventListener("visibilitychange", () => this.#connect(), options);
      addEventListener("online", () => this.#connect(), options);
      for (const name of ["resize", "scroll"]) {
        addEventListener(name, () => this.#isOpen && this.#place(), options);
      }
      this.#connect();
    }

    disconnectedCallback() {
      this.#onPage.abort();
      this.#connect();
    }

    // Talking to Handbell

    async #fetchToken() {
      const given = await (this.#getToken ? this.#getToken() : this.#askTokenUrl());
      const token = given?.token ?? given;
      if (typeof token === "string") return token;
      throw new Error(`${this.#getToken ? "getToken" : "token-url"} must give {"token": "…"}`);
    }

    async #askTokenUrl() {
      const url = this.getAttribute("token-url");
      if (url === null) throw new Error("set the token-url attribute or the getToken property");
      const response = await fetch(url, { method: "POST", signal: AbortSignal.timeout(CALL_MS) });
      if (!response.ok) throw new Error(`token-url answered ${response.status}`);
      return response.json().catch(() => null);
    }

    async #call(path, options = {}, mayRenew = true) {
      const base = (this.getAttribute("base-url") ?? HOME).replace(/\/$/, "");
      const token = (this.#token ??= this.#fetchToken());
      const forget = () => { if (this.#token === token) this.#token = null; };
      token.catch(() => {
        if (this.#token !== token) return;
        forget();
        this.#showNothing(); // The person may have signed out, or been erased.
      });
      const response = await fetch(`${base}/v1/me/${path}`, {
        signal: AbortSignal.timeout(CALL_MS),
        ...options,
        headers: { Authorization: `Bearer ${await token}`, ...options.headers },
      });
      if (response.status === 401) {
        forget();
        if (mayRenew) return this.#call(path, options, false);
      }
      if (response.ok) return response;
      const problem = await response.json().catch(() => null);
      throw new Error(`Handbell answered ${response.status}: ${problem?.detail ?? "no cause"}`);
    }

    // A hidden tab holds no stream, as a browser allows only a few connections to one host.
    async #connect() {
      clearTimeout(this.#retry);
      this.#stream?.abort();
      this.#stream = null;
      const hasTokens = this.#getToken || this.hasAttribute("token-url");
      if (!this.isConnected || document.hidden || !hasTokens) return;

      const stream = (this.#stream = new AbortController());
      let silence;
      const onSound = () => {
        clearTimeout(silence);
        silence = setTimeout(() => stream.abort(), SILENCE_MS);
      };
      try {
        onSound();
        const response = await this.#call("stream", { signal: stream.signal });
        for await (const { name, data } of eventsOf(response, onSound)) {
          if (name === "expired") this.#token = null;
          if (name === "inbox") this.#onNews(data);
        }
      } catch (error) {
        if (this.#stream === stream) this.#showTrouble("offline", error);
      }
      clearTimeout(silence);
      if (this.#stream !== stream) return;
      const wait = Math.min(500 * 2 ** this.#failures++, LONGEST_WAIT_MS);
      this.#retry = setTimeout(() => this.#connect(), wait * (0.5 + Math.random() / 2));
    }

    #onNews(summary) {
      this.#failures = 0;
      this.#version++;
      this.#parts.trouble.textContent = "";
      this.#showCount(summary.unread);
      if (this.#isOpen) this.#load();
      else this.#dropItems(); // They are out of date, and after a new token may be another's.
      this.dispatchEvent(new CustomEvent("handbell-change", { detail: summary, bubbles: true }));
    }

    async #load() {
      const version = ++this.#version;
      const items = [];
      let page;
      try {
        do {
          const query = new URLSearchParams({ limit: Math.min(this.#wanted - items.length, 500) });
          if (page) query.set("cursor", page.next_cursor);
          page = await (await this.#call(`inbox?${query}`)).json();
          items.push(...page.items);
        } while (page.next_cursor && items.length < this.#wanted);
      } catch (error) {
        this.#showTrouble("failed", error);
        return;
      }
      if (version !== this.#version) return;
      this.#showCount(page.unread);
      this.#showItems(items, Boolean(page.next_cursor));
    }

    async #act(path, body = {}) {
      const headers = { "Content-Type": "application/json" };
      try {
        // With keepalive, it goes through even if a link takes the page away.
        const options = { method: "POST", headers, body: JSON.stringify(body), keepalive: true };
        await this.#call(`inbox/${path}`, options);
        this.#parts.trouble.textContent = "";
      } catch (error) {
        this.#showTrouble("failed", error);
      }
      await this.#load();
    }

    // Showing it

    get #isOpen() {
      return this.#parts.panel.matches(":popover-open");
    }

    #word(name) {
      return this.getAttribute(`word-${name}`) ?? WORDS[name];
    }

    #label(button, name) {
      if (button.dataset.name === name) return button;
      button.dataset.name = name;
      button.title = button.ariaLabel = this.#word(name);
      button.replaceChildren(icon(name));
      return button;
    }

    #build() {
      const title = this.#word("title");
      const count = make("span", { class: "count", part: "count", hidden: "" });
      const bell = make("button", { class: "bell", part: "bell" }, icon("bell"), count);
      const markAll = make("button", { class: "wordy" }, this.#word("mark-all"));
      const close = this.#label(make("button", { class: "icon" }), "close");
      const trouble = make("p", { class: "trouble", role: "status" });
      const list = make("ul", { role: "list" });
      const empty = make("p", { class: "empty", hidden: "" }, this.#word("empty"));
      const more = make("button", { class: "wordy more", hidden: "" }, this.#word("more"));
      const panel = make(
        "div",
        { class: "panel", part: "panel", popover: "", role: "dialog", tabindex: -1, autofocus: "" },
        make("header", {}, make("h2", {}, title), markAll, close), trouble, list, empty, more);
      const spoken = make("span", { class: "spoken", role: "status" });
      this.#parts = { bell, count, panel, markAll, trouble, list, empty, more, spoken };

      bell.ariaLabel = panel.ariaLabel = title;
      bell.ariaHasPopup = "dialog";
      bell.popoverTargetElement = close.popoverTargetElement = panel;
      panel.addEventListener("beforetoggle", ({ newState }) => {
        if (newState === "open") {
          this.#wanted = PAGE_SIZE;
          this.#place();
          this.#load();
        } else if (panel.contains(this.shadowRoot.activeElement)) {
          bell.focus(); // Inside a shadow root, the browser does not give the focus back.
        }
      });
      panel.addEventListener("toggle", () => this.#isOpen && this.#place());
      markAll.onclick = () => {
        const [newest] = this.#rows.keys(); // What came since has not been seen, and stays unread.
        if (newest && this.#unread) this.#act("read", { through: newest });
      };
      more.onclick = () => {
        this.#wanted += PAGE_SIZE;
        [...this.#rows.values()].at(-1).element.focus(); // The keyboard goes on from here.
        this.#load();
      };
      const root = this.attachShadow({ mode: "open" });
      root.adoptedStyleSheets = [STYLE];
      root.append(bell, panel, spoken);
    }

    // Under the bell, or above it where there is more room, and always within the window.
    #place() {
      const { bell, panel } = this.#parts;
      const { top, bottom, right } = bell.getBoundingClientRect();
      const { clientWidth } = document.documentElement;
      const width = panel.offsetWidth || Math.min(400, clientWidth - 16);
      const isBelow = innerHeight - bottom >= top;
      Object.assign(panel.style, {
        left: `${Math.max(8, Math.min(right, clientWidth - 8) - width)}px`,
        top: isBelow ? `${bottom + 4}px` : "",
        bottom: isBelow ? "" : `${innerHeight - top + 4}px`,
        maxHeight: `${Math.min(600, (isBelow ? innerHeight - bottom : top) - 12)}px`,
      });
    }

    #showTrouble(word, error) {
      console.warn("handbell-inbox:", error.message);
      this.#parts.trouble.textContent = this.#word(word);
    }

    #showNothing() {
      const { bell, count, markAll, spoken } = this.#parts;
      this.#dropItems();
      this.#unread = null;
      bell.ariaLabel = this.#word("title");
      count.hidden = true;
      count.textContent = spoken.textContent = "";
      markAll.ariaDisabled = "true";
    }

    #dropItems() {
      this.#version++;
      this.#showItems([], false);
      this.#parts.empty.hidden = true; // Whether there are none is not known.
    }

    #showCount(unread) {
      const { bell, count, markAll, spoken } = this.#parts;
      const label = `${this.#word("title")}, ${this.#word("count").replace("{count}", unread)}`;
      if (this.#unread !== null && unread !== this.#unread) spoken.textContent = label;
      this.#unread = unread;
      bell.ariaLabel = label;
      count.textContent = unread > 99 ? "99+" : unread;
      count.hidden = !unread;
      markAll.ariaDisabled = String(!unread);
    }

    // Rows that stay are left in place, so that the focus and a screen reader's position stay too.
    #showItems(items, hasMore) {
      const { panel, list, empty, more } = this.#parts;
      const focused = this.shadowRoot.activeElement;
      const focusedAt = [...list.children].findIndex((row) => row.contains(focused));
      const rows = new Map(items.map((one) => [one.id, this.#rows.get(one.id) ?? this.#row(one)]));
      for (const [id, row] of this.#rows) if (!rows.has(id)) row.element.remove();
      this.#rows = rows;
      items.forEach((item, place) => {
        const { element, update } = rows.get(item.id);
        update(item);
        if (list.children[place] !== element) list.insertBefore(element, list.children[place]);
      });
      empty.hidden = items.length > 0;
      more.hidden = !hasMore;
      if (focused && !focused.isConnected) {
        (list.children[Math.min(focusedAt, items.length - 1)] ?? panel).focus();
      }
    }

    #row({ id, title, body, url, due_at }) {
      const href = safeLink(url);
      const lead = make(href ? "a" : "p", { class: "lead", id }, title || body);
      const state = make("span", { class: "spoken" });
      const time = make("time", { datetime: due_at });
      const toggle = make("button", { class: "icon", "aria-describedby": id });
      const archive = make("button", { class: "icon", "aria-describedby": id });
      const rest = title ? make("p", { class: "body" }, body) : "";
      const element = make(
        "li", { part: "item", tabindex: -1 },
        make("span", { class: "dot" }, state), make("div", { class: "words" }, lead, rest, time),
        toggle, this.#label(archive, "archive"));

      const isUnread = () => element.classList.contains("unread");
      toggle.onclick = () => this.#act(`${id}/${isUnread() ? "read" : "unread"}`);
      archive.onclick = () => this.#act(`${id}/archive`);
      if (href) {
        lead.href = href;
        lead.onclick = lead.onauxclick = ({ button }) => {
          if (button < 2 && isUnread()) this.#act(`${id}/read`);
        };
      }
      const update = ({ read_at }) => {
        element.classList.toggle("unread", !read_at);
        state.textContent = read_at ? "" : this.#word("unread");
        this.#label(toggle, read_at ? "mark-unread" : "mark-read");
        const language = this.closest("[lang]")?.lang;
        try {
          time.textContent = ago(new Date(due_at), language);
        } catch { // The page's language is not well formed.
          time.textContent = ago(new Date(due_at));
        }
      };
      return { element, update };
    }
  }

  customElements.define("handbell-inbox", HandbellInbox);
})();
