// The frame under a point, or the one with the focus: its window, and how points map into its viewport.
function innerFrame(request) {
  const point = JSON.parse(request);
  const pick = (root) => (point ? root.elementFromPoint(point.x, point.y) : root.activeElement);
  let owner = pick(document);
  for (let inner; owner?.shadowRoot && (inner = pick(owner.shadowRoot)) && inner !== owner; ) owner = inner;
  if (!owner?.contentWindow) return null;
  const style = getComputedStyle(owner);
  const [left, right, top, bottom] = ["Left", "Right", "Top", "Bottom"].map((side) => parseFloat(style[`padding${side}`]) || 0);
  const from = { x: Math.round(point?.x ?? 0), y: Math.round(point?.y ?? 0) };
  // An event's offset takes every transform into account. No page listens for this type.
  const inside = (x, y) => {
    let found;
    const type = `measure${Math.random()}`;
    owner.addEventListener(type, (event) => (found = { x: event.offsetX - left, y: event.offsetY - top }), { once: true });
    owner.dispatchEvent(new MouseEvent(type, { clientX: from.x + x, clientY: from.y + y, view: window }));
    return found;
  };
  const to = inside(0, 0);
  const STRIDE = 500;
  const perPixel = ({ x, y }) => ({ x: (x - to.x) / STRIDE, y: (y - to.y) / STRIDE });
  const mapping = {
    from, to,
    across: perPixel(inside(STRIDE, 0)),
    down: perPixel(inside(0, STRIDE)),
    size: { x: owner.clientWidth - left - right, y: owner.clientHeight - top - bottom },
    isForeign: !owner.contentDocument,
  };
  return [owner.contentWindow, JSON.stringify(mapping)];
}
