// Inserts text with no key events. The editing command fires a trusted `input` but no `beforeinput`,
// where many editors take their text, so that one is made here. So is the release of a key
// that never went down, which Firefox would drop.
/** @param {string} data @param {string} released */
function insertText(data, released) {
  let target = document.activeElement;
  const within = (/** @type {Element & {contentDocument?: Document}} */ element) =>
    (element.shadowRoot ?? element.contentDocument)?.activeElement;
  for (let inner; target && (inner = within(target));) target = inner;
  if (!target) return;
  const announcement = new InputEvent("beforeinput", {
    inputType: "insertText",
    data,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  if (target.dispatchEvent(announcement)) target.ownerDocument.execCommand("insertText", false, data);
  if (released)
    target.dispatchEvent(
      new KeyboardEvent("keyup", { ...JSON.parse(released), bubbles: true, composed: true }),
    );
}
