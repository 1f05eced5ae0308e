// Says which nodes must be read again, and what the accessibility tree does not tell.

import { changeCount, resetChangeCount } from "./change_count.js";
import { damage } from "./damage.js";
import { focused } from "./dom.js";
import { openPopup, placeOfLayer } from "./layers.js";
import { hasLongText, releaseLayout } from "./long_text.js";
import { blockingModal, topModal } from "./modal.js";
import { flushMutations, observe } from "./mutations.js";
import { latestNotices } from "./notices.js";
import { hasChanges, isIncomplete, takeChanges } from "./pending_changes.js";
import { releasePressGuard } from "./press_guard.js";
import { resetSettling } from "./settling.js";
import { setFrameUnseen } from "./sight.js";
import { selectedText } from "./text_selection.js";
import { resetTickers, volatileNodes } from "./tickers.js";
import { endTyping } from "./typing.js";
import { resetUnseenChanges, unseenChanges } from "./unseen_changes.js";
import { invalidFields, resetValidation } from "./validation.js";
import { walk, walkedCount } from "./walk.js";

const documentToken = String(Math.random());
let collections = 0;
/** @type {Element | null} */
let lastModal = null;

/** Starts watching for the reaction to an action. */
function beginAction() {
  releasePressGuard();
  endTyping();
  resetValidation();
  resetSettling();
  resetUnseenChanges();
  resetChangeCount(resetTickers());
}

/**
 * @param {{after: number, anew: boolean, thorough: boolean, arming: boolean, isUnseen?: boolean}} options
 *   `after` is the number of the collection that the caller last took in. `thorough` looks for what changed
 *   without a mutation. `isUnseen` says that a person cannot see this document's frame.
 */
export function collectChanges({ after, anew, thorough, arming, isUnseen = false }) {
  releaseLayout();
  observe(document);
  flushMutations();
  if (arming) beginAction();
  const modal = topModal();
  if (setFrameUnseen(isUnseen)) anew = true;
  anew ||= after !== collections || collections === 0 || isIncomplete() || modal !== lastModal;
  lastModal = modal;
  const found = anew || thorough || hasChanges() ? walk(anew, observe) : { marks: [], hosts: [] };
  const changes = takeChanges();
  const parts = anew ? null : damage(changes);
  return {
    token: documentToken,
    number: ++collections,
    anew,
    changes: changeCount(),
    root: document,
    scripted: document.querySelector("script") !== null,
    title: document.title,
    isPdf: document.contentType === "application/pdf",
    elements: walkedCount(),
    damage: parts && parts.changed.length + parts.touched.length <= 500 ? parts : null,
    ...found,
    removed: changes.removed,
    volatile: volatileNodes(),
    modal: placeOfLayer(blockingModal()),
    popup: placeOfLayer(openPopup()),
    focus: focused(),
    hasLongText: hasLongText(),
    notices: latestNotices(),
    invalid: invalidFields(),
    selection: selectedText().slice(0, 20000),
    ...unseenChanges(),
  };
}
