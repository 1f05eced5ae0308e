/**
 * The frame under a point, or the one with the focus: its window, and how points map into its viewport.
 * @param {string} request
 */
function innerFrame(request) {
  const point = JSON.parse(request);
  const pick = (/** @type {Document | ShadowRoot} */ root) =>
    point ? root.elementFromPoint(point.x, point.y) : root.activeElement;
  let picked = pick(document);
  for (let inner; picked?.shadowRoot && (inner = pick(picked.shadowRoot)) && inner !== picked;)
    picked = inner;
  const owner = /** @type {HTMLIFrameElement | null} */ (picked);
  if (!owner?.contentWindow) return null;
  const style = getComputedStyle(owner);
  const [left, right, top, bottom] = ["left", "right", "top", "bottom"].map(
    (side) => parseFloat(style.getPropertyValue(`padding-${side}`)) || 0,
  );
  const from = { x: Math.round(point?.x ?? 0), y: Math.round(point?.y ?? 0) };
  // An event's offset takes every transform into account, but no zoom. No page listens for this type.
  const inside = (/** @type {number} */ x, /** @type {number} */ y) => {
    const type = `measure${Math.random()}`;
    const event = new MouseEvent(type, { clientX: from.x + x, clientY: from.y + y, view: window });
    let found = { x: 0, y: 0 };
    const zoom = owner.currentCSSZoom ?? 1;
    owner.addEventListener(
      type,
      () => (found = { x: event.offsetX / zoom - left, y: event.offsetY / zoom - top }),
      { once: true },
    );
    owner.dispatchEvent(event);
    return found;
  };
  const to = inside(0, 0);
  const STRIDE = 500;
  const perPixel = (/** @type {typeof to} */ { x, y }) => ({
    x: (x - to.x) / STRIDE,
    y: (y - to.y) / STRIDE,
  });
  const mapping = {
    from,
    to,
    across: perPixel(inside(STRIDE, 0)),
    down: perPixel(inside(0, STRIDE)),
    size: { x: owner.clientWidth - left - right, y: owner.clientHeight - top - bottom },
    isForeign: !owner.contentDocument,
  };
  return [owner.contentWindow, JSON.stringify(mapping)];
}
