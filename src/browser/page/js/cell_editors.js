// The cells of a grid, and the editors that open in them.

import { middleOf } from "./clipping.js";
import { CONTROL } from "./controls.js";
import { closest, descendants, focused, holds } from "./dom.js";
import { EDITABLE } from "./field.js";
import { layout } from "./layout.js";
import { followerOf } from "./redrawn.js";
import { blocksUnder } from "./shown.js";
import { isShown } from "./visibility.js";

const EDITOR = `${EDITABLE},select,[role=combobox]`;

/** @type {() => Element | null} */
let currentCell = () => null;

/** The cell that a node lies in, if the page calls it a grid's and it holds no control. @param {{node: Node | null}} options */
export function gridCell({ node }) {
  const found = closest(node, "[role=gridcell],:is([role=grid],[role=treegrid]) td");
  const cell =
    found && !closest(node, CONTROL) && !found.querySelector(`${CONTROL},${EDITOR}`) ? found : null;
  if (cell) currentCell = followerOf(cell);
  return layout.drawn(cell ? [cell] : [])[0] ?? null;
}

/** The field that has opened in that cell, or over it. */
export function cellEditor() {
  const cell = currentCell();
  if (!cell) return null;
  const inside = [...descendants(cell)].find(
    (one) => one.matches(EDITOR) && isShown(one) && one.ariaHidden !== "true",
  );
  const [active, { x, y }] = [focused(), middleOf(cell.getBoundingClientRect())];
  const box = active?.matches(EDITOR) && !holds(active, cell) ? active.getBoundingClientRect() : null;
  return (
    inside ?? (box && x >= box.left && x <= box.right && y >= box.top && y <= box.bottom ? active : null)
  );
}

/** What that cell shows once its editor has closed. */
export function cellText() {
  const cell = currentCell();
  return cell && !cellEditor() ? blocksUnder(cell).join(" ") : null;
}
