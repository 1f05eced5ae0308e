// Whether and how an element is drawn.

/** @param {Element} element */
export const isShown = (element) => element.checkVisibility({ visibilityProperty: true });

/** Whether anything inside it can be shown. @param {Element} element */
export const isRendered = (element) =>
  element.checkVisibility() || getComputedStyle(element).display === "contents";

/** Whether a person could see it and point at it. @param {Element} element */
export function isPerceivable(element) {
  const box = element.getBoundingClientRect();
  return (
    box.width > 2 &&
    box.height > 2 &&
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true })
  );
}

/** @param {CSSStyleDeclaration} style */
export const flowsInline = ({ display }) => display === "inline" || display === "contents";
