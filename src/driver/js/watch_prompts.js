/**
 * Runs in the page's own world before its scripts. It reports what the page asks of the browser, for which no
 * protocol has an event. Where nobody could answer a prompt, it declines as a person would.
 * @param {(json: string) => void} send
 * @param {boolean} unattended
 */
function watchPrompts(send, unattended) {
  /** @type {any} */
  const globals = window;
  // Taken now, since the page may replace them with functions that log or throw.
  const { apply } = Reflect;
  const { stringify } = JSON;
  const { slice, toWellFormed } = String.prototype;
  const queryPermission = navigator.permissions?.query.bind(navigator.permissions);
  /** @param {string} kind @param {unknown} [detail] */
  function report(kind, detail) {
    const text = apply(toWellFormed, apply(slice, typeof detail === "string" ? detail : "", [0, 2000]), []);
    send(`{"kind":"${kind}","detail":${stringify(text)}}`);
  }

  /**
   * A proxy keeps the function's name and length, and still reads as native code.
   * @param {any} holder @param {string} name @param {(proceed: () => any, args: any[]) => unknown} instead
   */
  function wrap(holder, name, instead) {
    if (typeof holder?.[name] !== "function") return;
    holder[name] = new Proxy(holder[name], {
      apply: (native, self, args) => instead(() => apply(native, self, args), args),
    });
  }

  /** @param {() => unknown} proceed @param {string} error */
  const decline = (proceed, error) =>
    unattended ? Promise.reject(new DOMException("The request was declined.", error)) : proceed();

  wrap(window, "print", (proceed) => (report("print"), unattended ? undefined : proceed()));

  for (const name of ["get", "create"]) {
    wrap(globals.CredentialsContainer?.prototype, name, (proceed, [options]) => {
      // A conditional request only adds to a field's suggestions.
      if (!options?.publicKey || options.mediation === "conditional") return proceed();
      report("passkey");
      return decline(proceed, "NotAllowedError");
    });
  }

  /** @param {string} name */
  const reportUnlessGranted = (name) =>
    queryPermission?.({ name: /** @type {PermissionName} */ (name) })
      .then(({ state }) => state !== "granted")
      .catch(() => true)
      .then((isMissing) => isMissing && report("permission", name));
  /** @type {[unknown, string, (options: any) => string][]} */
  const permissions = [
    [globals.Geolocation?.prototype, "getCurrentPosition", () => "geolocation"],
    [globals.Geolocation?.prototype, "watchPosition", () => "geolocation"],
    [globals.Notification, "requestPermission", () => "notifications"],
    [globals.MediaDevices?.prototype, "getUserMedia", (wish) => (wish?.video ? "camera" : "microphone")],
    [globals.Clipboard?.prototype, "read", () => "clipboard-read"],
    [globals.Clipboard?.prototype, "readText", () => "clipboard-read"],
    [globals.Navigator.prototype, "requestMIDIAccess", () => "midi"],
  ];
  for (const [holder, name, permission] of permissions)
    wrap(holder, name, (proceed, [options]) => (reportUnlessGranted(permission(options)), proceed()));

  /** @type {[unknown, string, string, string][]} */
  const pickers = [
    [window, "showSaveFilePicker", "a place to save a file", "AbortError"],
    [window, "showDirectoryPicker", "a folder to work in", "AbortError"],
    [globals.Navigator.prototype, "share", "an app to share with", "AbortError"],
    [globals.MediaDevices?.prototype, "getDisplayMedia", "a screen to share", "NotAllowedError"],
    [globals.PaymentRequest?.prototype, "show", "a way to pay", "AbortError"],
    [globals.Bluetooth?.prototype, "requestDevice", "a Bluetooth device", "NotFoundError"],
    [globals.USB?.prototype, "requestDevice", "a USB device", "NotFoundError"],
    [globals.HID?.prototype, "requestDevice", "an input device", "NotFoundError"],
    [globals.Serial?.prototype, "requestPort", "a serial port", "NotFoundError"],
  ];
  for (const [holder, name, what, error] of pickers)
    wrap(holder, name, (proceed) => (report("picker", what), decline(proceed, error)));

  /** A handle that can only be read. @param {File} file */
  const handleOf = (file) =>
    Object.setPrototypeOf(
      {
        kind: "file",
        name: file.name,
        getFile: async () => file,
        queryPermission: async ({ mode = "read" } = {}) => (mode === "read" ? "granted" : "denied"),
        requestPermission: async ({ mode = "read" } = {}) => (mode === "read" ? "granted" : "denied"),
        createWritable: () => Promise.reject(new DOMException("The file is read-only.", "NotAllowedError")),
      },
      FileSystemFileHandle.prototype,
    );
  // No protocol can answer this picker, so an input's chooser stands in for it.
  wrap(unattended && window, "showOpenFilePicker", (proceed, [options]) => {
    // Without a gesture the browser refuses, in its own words.
    if (!navigator.userActivation.isActive) return proceed();
    const input = Object.assign(document.createElement("input"), { type: "file" });
    input.multiple = Boolean(options?.multiple);
    return new Promise((resolve, reject) => {
      input.onchange = () => resolve(Array.from(input.files ?? [], handleOf));
      input.oncancel = () => reject(new DOMException("No file was chosen.", "AbortError"));
      input.showPicker();
    });
  });

  /** Reports at once if the write cannot be refused, since the page may say "Copied" without waiting. */
  const reportCopy = (/** @type {Promise<void>} */ writing, /** @type {() => unknown} */ tell) => {
    if (navigator.userActivation?.isActive && document.hasFocus()) return (tell(), writing);
    return writing.then(() => void tell());
  };
  wrap(globals.Clipboard?.prototype, "writeText", (proceed, args) => {
    // Converted here and not again, so that a number or a URL is told too.
    if (args.length && typeof args[0] !== "symbol") args[0] = `${args[0]}`;
    return reportCopy(proceed(), () => report("copy", args[0]));
  });
  wrap(globals.Clipboard?.prototype, "write", (proceed, [items]) =>
    reportCopy(proceed(), async () => {
      try {
        report("copy", await (await items[0].getType("text/plain")).text());
      } catch {
        report("copy");
      }
    }),
  );

  // Where scripts may not run, a listener would only be reported as blocked. Asking lays out a frame's parent.
  const mayBeSandboxed = window.frameElement?.hasAttribute("sandbox") ?? true;
  if (mayBeSandboxed && matchMedia("(scripting: none)")?.matches) return;

  /** @param {ClipboardEvent} event */
  function watchCopy(event) {
    const [field] = event.composedPath();
    const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
    if (!event.isTrusted || (isField && field.type === "password")) return;
    const own = isField && field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0);
    let text = own || String(getSelection() ?? "");
    // Added now, these run after the page's handlers, which may put in another text.
    const listening = new AbortController();
    const read = () => event.defaultPrevented && (text = event.clipboardData?.getData("text/plain") ?? "");
    for (const target of event.composedPath())
      target.addEventListener(event.type, read, { signal: listening.signal });
    setTimeout(() => (listening.abort(), text && report("copy", text)));
  }
  addEventListener("copy", watchCopy, true);
  addEventListener("cut", watchCopy, true);

  /** @param {string} url */
  const isForApp = (url) => !/^(https?|file|data|blob|about|javascript|chrome[-\w]*|view-source):/.test(url);
  globals.navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (!unattended || !isForApp(event.destination.url)) return;
    event.preventDefault();
    report("app", event.destination.url);
  });
  // Firefox announces no navigation for a mail address.
  addEventListener("click", (event) => {
    const link = event.composedPath().find((one) => one instanceof HTMLAnchorElement);
    if (link?.protocol === "mailto:" && !event.defaultPrevented) report("app", link.href);
  });
}
