/**
 * Runs a step of the bridge with that number. The browser repeats an unanswered call in a page's next
 * process, where the id of its world may be in use again: there this gives `null`.
 * @param {number} number @param {string} step @param {...unknown} given
 */
function cross(number, step, ...given) {
  const { bridge } = /** @type {{bridge?: Bridge}} */ (globalThis);
  return bridge?.number === number && bridge.document === document ? bridge.steps[step](...given) : null;
}
