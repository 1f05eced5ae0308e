// The address of a picture, also of one that the page loads only when it comes into view.

/** Where the libraries for lazy loading keep it. */
const DEFERRED = /^data-(lazy-?|original-|actual|real-?)?(src|srcset|original|lazy|echo)$/;

/** The last candidate of a `srcset`, which is usually the largest. @param {string} list */
const lastOf = (list) =>
  list
    .trim()
    .split(/,\s+|(?<=\s[\d.]+[wx]),/)
    .at(-1)
    ?.split(/\s/)[0] ?? "";

/** @param {Element} element */
function deferredAddress(element) {
  const names = element.getAttributeNames().filter((name) => DEFERRED.test(name));
  const values = names.sort().map((name) => {
    const value = element.getAttribute(name) ?? "";
    return name.endsWith("srcset") ? lastOf(value) : value.trim();
  });
  // Some hold a flag, or a template for a script to fill in.
  return values.find((value) => /[./]/.test(value) && !/^data:|[{}]/.test(value));
}

/** Empty if the page has none, as for a picture that is written into it. @param {HTMLImageElement} image */
export function pictureAddress(image) {
  const sources = image.parentElement?.matches("picture") ? [...image.parentElement.children] : [];
  const written = [
    deferredAddress(image),
    ...sources.map(deferredAddress),
    image.currentSrc,
    image.getAttribute("src"),
    ...[image, ...sources].map((one) => lastOf(one.getAttribute("srcset") ?? "")),
  ].find((address) => address && !address.startsWith("data:"));
  return written && URL.canParse(written, image.baseURI) ? new URL(written, image.baseURI).href : "";
}
