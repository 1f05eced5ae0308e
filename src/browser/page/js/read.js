// Reads the rendered document: as HTML, as links, as text, or by selector.

const SKIPPED = new Set(["script", "style", "noscript", "template", "head", "svg", "canvas", "datalist", "object", "embed"]);
const KEPT = ["alt", "title", "class", "id", "role", "lang", "start", "reversed", "colspan", "rowspan", "data-lang", "data-language", "aria-label"];
const VOID = new Set(["br", "hr", "img", "input", "wbr", "col"]);
const MAX_NESTING = 200;

/** @param {string} text */
const escapeHtml = (text) => text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);

/** @param {Element} element */
function attributesOf(element) {
  const pairs = KEPT.map((name) => [name, element.getAttribute(name)]);
  if (element instanceof HTMLAnchorElement && element.href) pairs.push(["href", element.href]);
  if (element instanceof HTMLImageElement) pairs.push(["src", element.src.startsWith("data:") ? "data:," : element.currentSrc || element.src]);
  if (element instanceof HTMLLIElement) pairs.push(["value", element.getAttribute("value")]);
  if (element instanceof HTMLInputElement) pairs.push(["type", element.type], ["checked", element.checked ? "" : null]);
  return pairs.map(([name, value]) => (typeof value === "string" ? ` ${name}="${escapeHtml(value)}"` : "")).join("");
}

/** The tag to write: Markdown needs to know blocks from inlines, whatever the element is called. @param {Element} element */
function tagOf(element) {
  const name = element.localName;
  if (name === "textarea") return "pre";
  if (name === "select") return "span";
  if (!["span", "slot", "html", "body", "form"].includes(name) && /^[a-z\d]+$/.test(name)) return name;
  return /^(inline|contents)/.test(getComputedStyle(element).display) || element.closest("pre") ? "span" : "div";
}

/** What is shown, as HTML. A frame stands in it as its element. @param {{node: Node | null}} options */
function serialize({ node }) {
  /** @type {(string | Element)[]} */
  const parts = [];
  let html = "";
  /** @type {(string | [Node, number, boolean])[]} */
  const todo = [[(node && elementOf(node)) ?? document.documentElement, 0, true]];
  for (let next = todo.pop(); next !== undefined; next = todo.pop()) {
    if (typeof next === "string") {
      html += next;
      continue;
    }
    const [one, depth, visible] = next;
    if (one instanceof Text && visible) html += escapeHtml(one.data);
    if (!(one instanceof Element) || SKIPPED.has(one.localName) || !isRendered(one)) continue;
    const shown = isShown(one) || getComputedStyle(one).visibility === "visible";
    if (one.matches("iframe,frame")) {
      if (shown) parts.push(html, one);
      html = shown ? "" : html;
      continue;
    }
    const tag = tagOf(one);
    if (VOID.has(tag) && !shown) continue;
    const nested = depth < MAX_NESTING;
    html += nested ? `<${tag}${attributesOf(one)}>` : " ";
    if (VOID.has(tag)) continue;
    if (nested) todo.push(`</${tag}>`);
    if (one instanceof HTMLTextAreaElement) html += escapeHtml(one.value);
    else if (one instanceof HTMLSelectElement) html += escapeHtml([...one.selectedOptions].map((option) => option.label).join(", "));
    else {
      const ownText = shown && !one.matches("details:not([open]),video,audio");
      for (const child of [...childrenOf(one)].toReversed()) todo.push([child, depth + 1, ownText]);
    }
  }
  return [...parts, html];
}

/** Links in document order. A frame stands among them as its element. */
function links() {
  /** @type {({url: string, text: string} | Element)[]} */
  const found = [];
  for (const element of descendants(document)) {
    const href = element.matches("a[href],area[href]") && element.getAttribute("href");
    if (element.matches("iframe,frame")) found.push(element);
    if (href === false || href === null || !URL.canParse(href, element.baseURI)) continue;
    const url = new URL(href, element.baseURI);
    const own = element instanceof HTMLElement ? element.innerText : element.textContent;
    const text = squeeze(own) || element.ariaLabel || element.querySelector("[alt]")?.getAttribute("alt") || element.getAttribute("title");
    if (url.protocol !== "javascript:") found.push({ url: url.href, text: squeeze(text).slice(0, 200) });
  }
  return found;
}

/** Whether the words are on show, in any case. @param {{text: string}} options */
function showsText({ text }) {
  const wanted = squeeze(text).toLowerCase();
  /** @param {Node} node */
  const textIn = (node) => {
    if (node instanceof HTMLElement) return isRendered(node) && !node.matches("style,script") ? node.innerText : "";
    return node instanceof Text ? node.data : "";
  };
  /** @param {Document | ShadowRoot} root */
  const shows = (root) => {
    const fields = [...root.querySelectorAll("input,textarea")].filter((field) => isShown(field) && !known.get(field)?.secret);
    const texts = [...[...root.childNodes].map(textIn), ...fields.map((field) => /** @type {HTMLInputElement} */ (field).value)];
    return squeeze(texts.join(" ")).toLowerCase().includes(wanted);
  };
  return [...roots].some((root) => (root instanceof Document || isRendered(root.host)) && shows(root));
}

/** The matches of a CSS selector in the document and its shadow roots. Null if it is no selector. @param {{selector: string}} options */
function select({ selector }) {
  try {
    document.createDocumentFragment().querySelector(selector);
  } catch {
    return null;
  }
  const live = [...roots].filter((root) => root.isConnected);
  let all = live.flatMap((root) => [...root.querySelectorAll(selector)]);
  if (!all.length && live.length > 1) all = acrossHosts(selector);
  const shown = all.filter((element) => isShown(element) || labelsOf(element).some(isShown));
  const found = shown.length ? shown : all;
  return { nodes: found.slice(0, 8), total: found.length, shown: shown.length > 0 };
}

/** `host inner`, where `inner` lies in a shadow root under `host`. @param {string} selector */
function acrossHosts(selector) {
  for (const { index } of selector.matchAll(/\s+/g)) {
    const [outer, inner] = [selector.slice(0, index).replace(/\s*>$/, ""), selector.slice(index).replace(/^\s*>/, "")];
    try {
      const shadows = [...roots].filter((root) => root instanceof ShadowRoot && closest(root.host, outer));
      const found = shadows.flatMap((root) => [...root.querySelectorAll(inner)]);
      if (found.length) return found;
    } catch {
      // That space was inside a string or brackets.
    }
  }
  return [];
}
