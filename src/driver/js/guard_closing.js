/**
 * Runs in a guarded Firefox's pages before their scripts. Firefox pauses no request of a page that has gone, so
 * beacons and `keepalive` are turned off, and this closes the last way in which a request can outlast its page.
 * @param {string} beaconMark A fragment by which the driver knows a beacon.
 */
function guardClosing(beaconMark) {
  "use strict";
  // Taken now, since the page may replace them.
  const { apply } = Reflect;
  const { open, send } = XMLHttpRequest.prototype;
  const { get, set } = WeakMap.prototype;
  const hidden = /** @type {Function} */ (Object.getOwnPropertyDescriptor(Document.prototype, "hidden")?.get);
  const isClosing = () => apply(hidden, document, []);
  /** @type {WeakMap<XMLHttpRequest, boolean>} */
  const blocking = new WeakMap();

  Object.assign(XMLHttpRequest.prototype, {
    /** @param {unknown[]} given */
    open(...given) {
      apply(open, this, given);
      apply(set, blocking, [this, given.length > 2 && !given[2]]);
    },
    /** @param {unknown[]} given */
    send(...given) {
      if (isClosing() && apply(get, blocking, [this]))
        throw new DOMException("The page is closing.", "NetworkError");
      apply(send, this, given);
    },
  });

  /** @param {string | URL} address @param {BodyInit | null} [body] */
  Navigator.prototype.sendBeacon = (address, body) => {
    if (isClosing()) return false;
    const url = Object.assign(new URL(address, document.baseURI), { hash: beaconMark });
    const mode = body instanceof Blob && body.type ? "cors" : "no-cors";
    fetch(url, { method: "POST", body, mode, credentials: "include" }).catch(() => {});
    return true;
  };
}
