/**
 * Runs in a guarded browser's pages and workers before their scripts. No protocol pauses a WebSocket, so this puts a
 * class in its place that asks before it connects or sends. The page never gets the real one.
 * @param {(json: string) => void} report
 * @param {string} key Proves that an answer is not the page's own.
 * @param {string} ticket A user name by which the driver knows these connections from others, or nothing.
 */
function guardSockets(report, key, ticket) {
  "use strict";
  /** @type {any} */
  const scope = globalThis;
  // What these send could not be held back.
  for (const name of [
    "SharedWorker",
    "WebSocketStream",
    "WebTransport",
    "RTCPeerConnection",
    "webkitRTCPeerConnection",
  ])
    delete scope[name];
  if (!scope.WebSocket || "answerSocket" in scope) return;

  // Taken now, since the page may replace them.
  const Native = scope.WebSocket;
  const { apply } = Reflect;
  const { stringify } = JSON;
  const { slice, indexOf, toWellFormed } = String.prototype;
  const { send, close } = Native.prototype;
  const { addEventListener } = EventTarget.prototype;
  // A worker that has not started yet has neither.
  const [copy, decoder] = [scope.structuredClone, scope.TextDecoder && new TextDecoder()];
  const decode = decoder?.decode;
  /** @param {string} name @returns {(socket: WebSocket) => any} */
  const reader = (name) => {
    const get = Object.getOwnPropertyDescriptor(Native.prototype, name)?.get;
    return (socket) => apply(/** @type {Function} */ (get), socket, []);
  };
  const [protocolOf, extensionsOf, bufferedOf] = ["protocol", "extensions", "bufferedAmount"].map(reader);
  // An event could still lead the page to a real socket, which must then be of no use.
  for (const name of ["constructor", "send", "close", "url"]) delete Native.prototype[name];

  /** @type {Record<number, (isAllowed: boolean) => void>} */
  const waiting = Object.create(null);
  let lastId = 0;
  /** @param {string} text */
  const quote = (text) => stringify(apply(toWellFormed, text, []));
  /**
   * @param {"open" | "text" | "binary"} kind @param {string} url @param {string} text
   * @param {(isAllowed: boolean) => void} then
   */
  function ask(kind, url, text, then) {
    waiting[++lastId] = then;
    report(`{"id":${lastId},"kind":"${kind}","url":${quote(url)},"text":${quote(text)}}`);
  }
  Object.defineProperty(scope, "answerSocket", {
    /** @param {string} proof @param {number} id @param {boolean} isAllowed */
    value(proof, id, isAllowed) {
      if (proof !== key) return;
      const then = waiting[id];
      delete waiting[id];
      then?.(isAllowed);
    },
  });

  /** Many a binary message is text in a frame. @param {unknown} bytes @returns {string} */
  function textIn(bytes) {
    try {
      return copy ? apply(decode, decoder, [bytes]) : "";
    } catch {
      return "";
    }
  }

  /** @param {string} url */
  function withTicket(url) {
    const hostAt = apply(indexOf, url, ["://"]) + 3;
    return ticket ? `${apply(slice, url, [0, hostAt])}${ticket}@${apply(slice, url, [hostAt])}` : url;
  }

  const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
  const EVENTS = ["open", "message", "error", "close"];
  /** @typedef {{data: unknown, isAllowed: boolean | null, next: Message | null}} Message */

  class WebSocket extends EventTarget {
    #url;
    #state = STATES.CONNECTING;
    /** @type {any} */
    #socket = null;
    #binaryType = "blob";
    /** The messages that have not left yet, in their order. @type {Message | null} */
    #first = null;
    /** @type {Message | null} */
    #last = null;
    /** @type {number | undefined} */
    #closeCode;

    /** @param {string | URL} address @param {string | string[]} protocols */
    constructor(address, protocols = []) {
      super();
      const parsed = URL.parse(address, scope.document?.baseURI ?? location.href);
      const url = `${parsed?.href.replace(/^http/, "ws")}`;
      if (!/^wss?:\/\/[^#]*$/.test(url)) throw new DOMException("The URL is invalid.", "SyntaxError");
      this.#url = url;
      for (const type of EVENTS)
        this.addEventListener(type, (event) => /** @type {any} */ (this)[`on${type}`]?.(event));
      ask("open", url, "", (isAllowed) => this.#connect(isAllowed, protocols));
    }

    /** @param {boolean} isAllowed @param {string | string[]} protocols */
    #connect(isAllowed, protocols) {
      try {
        if (isAllowed && this.#state === STATES.CONNECTING)
          this.#socket = new Native(withTicket(this.#url), protocols);
      } catch {
        // The browser's message would name the ticket.
      }
      if (!this.#socket) {
        this.#state = STATES.CLOSED;
        this.dispatchEvent(new Event("error"));
        this.dispatchEvent(new CloseEvent("close", { code: 1006 }));
        return;
      }
      this.#socket.binaryType = this.#binaryType;
      /** @param {string} type @param {(event: any) => Event} anew */
      const pass = (type, anew) =>
        apply(addEventListener, this.#socket, [
          type,
          (/** @type {Event} */ event) => this.dispatchEvent(anew(event)),
        ]);
      pass("open", () => ((this.#state = STATES.OPEN), new Event("open")));
      pass("message", ({ data }) => new MessageEvent("message", { data, origin: new URL(this.#url).origin }));
      pass("error", () => new Event("error"));
      pass("close", ({ code, reason, wasClean }) => {
        this.#state = STATES.CLOSED;
        return new CloseEvent("close", { code, reason, wasClean });
      });
    }

    #flush() {
      for (; this.#first && this.#first.isAllowed !== null; this.#first = this.#first.next)
        if (this.#first.isAllowed) apply(send, this.#socket, [this.#first.data]);
      if (!this.#first && this.#socket && this.#state === STATES.CLOSING)
        apply(close, this.#socket, this.#closeCode ? [this.#closeCode] : []);
    }

    /** @param {unknown} given */
    send(given) {
      if (this.#state === STATES.CONNECTING)
        throw new DOMException("Still in CONNECTING state.", "InvalidStateError");
      if (this.#state !== STATES.OPEN) return;
      const isBinary = given instanceof Blob || given instanceof ArrayBuffer || ArrayBuffer.isView(given);
      const data = isBinary ? apply(copy ?? structuredClone, scope, [given]) : `${given}`;
      /** @type {Message} */
      const message = { data, isAllowed: null, next: null };
      if (this.#first && this.#last) this.#last.next = message;
      else this.#first = message;
      this.#last = message;
      const isText = typeof data === "string";
      ask(isText ? "text" : "binary", this.#url, isText ? data : textIn(data), (isAllowed) => {
        message.isAllowed = isAllowed;
        this.#flush();
      });
    }

    /** The reason is left out, since it could carry a message. @param {number} [code] */
    close(code) {
      if (this.#state >= STATES.CLOSING) return;
      [this.#state, this.#closeCode] = [STATES.CLOSING, code];
      this.#flush();
    }

    get url() {
      return this.#url;
    }
    get readyState() {
      return this.#state;
    }
    get protocol() {
      return this.#socket ? protocolOf(this.#socket) : "";
    }
    get extensions() {
      return this.#socket ? extensionsOf(this.#socket) : "";
    }
    get bufferedAmount() {
      return this.#socket ? bufferedOf(this.#socket) : 0;
    }
    get binaryType() {
      return this.#binaryType;
    }
    set binaryType(type) {
      this.#binaryType = type;
      if (this.#socket) this.#socket.binaryType = type;
    }
  }
  Object.assign(WebSocket, STATES);
  Object.assign(WebSocket.prototype, STATES, Object.fromEntries(EVENTS.map((type) => [`on${type}`, null])));
  scope.WebSocket = WebSocket;
}
