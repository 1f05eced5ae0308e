// Geometry and pointing, which differ between an engine that lays pages out and one that does not. Other modules
// call `layout` without asking which it is. with_layout.js and without_layout.js implement it.

/**
 * @typedef {{state: string} & Record<string, unknown>} Actionability
 * @typedef {object} Layout
 * @property {<T extends Node>(nodes: T[]) => T[]} drawn The nodes, if the engine draws any.
 * @property {(element: Element) => Pick<DOMRect, "top" | "left" | "width" | "height">} boxOf
 *   What is unknown is NaN, so no comparison with it holds.
 * @property {(node: Node) => DOMRect} boxOfNode The same, also of a text.
 * @property {(x: number, y: number) => Element | null} elementAt
 * @property {(isLarge: boolean) => boolean} measuresInWalk
 * @property {(element: Element) => boolean} isPerceivable
 * @property {(element: Element) => boolean} isOutOfView
 * @property {(element: Element) => boolean} isFlatOrClear
 * @property {(select: HTMLSelectElement) => boolean} isConcealed
 * @property {(field: Element) => boolean} isSliver
 * @property {(field: Element) => boolean} drawsPart
 * @property {(field: Element) => boolean} standsInForCanvas
 * @property {(field: Element) => boolean} takesKeys
 * @property {(field: Element) => string} textOf
 * @property {(element: Element, which: "::before" | "::after") => string} generatedText
 * @property {(element: Element | null, style: CSSStyleDeclaration) => string} whiteSpaceOf
 * @property {(one: Text, next: Text, blocks: CSSStyleDeclaration[]) => "" | " " | "\n"} gapBetween
 * @property {(open: Element[]) => Element | null} blockingDialog
 * @property {(range: Range) => {x: number, y: number}[]} endsOf
 * @property {(node: Node | null, purpose: Check["purpose"]) => Node | null} partToAimAt
 * @property {(target: Element, check: Check & {node: Node}, scrolls: number) => Actionability} findPointOn
 * @property {(owner: Element, point: {x: number, y: number}) => Actionability} findPointThrough
 * @property {(until: number) => boolean} mayBlockPress
 * @property {(area: Element, to: ScrollToOptions) => void} scrollTo
 * @property {(options: {node: Node | null, sideways: boolean, sign: number, amount: number | null}) => unknown} scrollAlong
 */
/** @import {Check} from "./actionability.js" */

export const layout = /** @type {Layout} */ ({});

/** @param {Layout} chosen */
export const setLayout = (chosen) => Object.assign(layout, chosen);
