// The entry point: everything that the host can call in a document's isolated world.
import { observeActivity } from './activity.ts';
import { candidatesByRole as byRole } from './candidates.ts';
import { withSuspects } from './closed-roots.ts';
import { readText as textIn } from './content.ts';
import { useLabelIndex } from './labels.ts';
import { outline as outlineOf } from './outline.ts';
import * as secrets from './secrets.ts';

export { consequenceOf, ownOrigin, pixelRatio } from './consequences.ts';
export * from './live-view.ts';
export { aim, aimThrough, isNativelyDraggable } from './actionability.ts';
export { forgetListeners, noteListeners, takesDrops } from './affordances.ts';
export { beginGathering, endGathering, gatherMore } from './all-rows.ts';
export { drawMarks } from './annotation.ts';
export { candidatesByCss, placeOf } from './candidates.ts';
export { setCaretHidden } from './caret.ts';
export { findSuspects, suspectedHosts } from './closed-roots.ts';
export { firstLook, readHtml, readLinks } from './content.ts';
export * from './elements.ts';
export { pasteInto, selectAllChord, selectedDocument } from './editor-input.ts';
export { mayHaveHadInput } from './event-tap.ts';
export { endText, fieldOf, focus, focusedField, focusForText, hasFocus, pickValue, sliderValue } from './fields.ts';
export {
  cancelChooser,
  chooserFor,
  expectFiles,
  fileInputOf,
  isDragAccepted,
  watchDrag,
  wereFilesGiven,
} from './file-inputs.ts';
export { beginGuard, endGuard, hasShifted, isHovered } from './guard.ts';
export { useTurndown } from './markdown.ts';
export { scriptsDrawnAsBoxes } from './missing-glyphs.ts';
export { beginOpening, choicesAt, choicesOf, chooseNative, dropDownOf, labelOfOption, listAround } from './options.ts';
export { pressedBy } from './person-target.ts';
export { checkOfOutline, rehearseOutline } from './outline.ts';
export { readOwnFile } from './own-file.ts';
export { overflowCause, pageMetrics, pinchZoom, scrollingPanels } from './page-metrics.ts';
export { paste } from './paste.ts';
export { replayTargetOf } from './replay-target.ts';
export * from './replay-waits.ts';
export { animationsEnd, nextFrame, nextLull, nextTask } from './scheduling.ts';
export { beginWheel, endWheel, reveal, scroll, scrollerKind } from './scrolling.ts';
export { isSecretField, noteAgentText, noteClosedRoot, reportHeldSecrets, reportSecretChange } from './secrets.ts';
export { stitch } from './stitching.ts';
export { suggestionsChange, suggestionsFor } from './suggestions.ts';
export * from './sweep.ts';
export { beginTap, endTap } from './taps.ts';
export { hasChangedItself, symptoms } from './symptoms.ts';
export { shadowOf } from './tree.ts';
export { selectorStepsOf } from './unique-selector.ts';
export { objectsToUnload } from './unload.ts';
export { valuesOf } from './values.ts';
export { beginWatch, endWatch, pollWatch, reportWatch } from './watch.ts';

export const candidatesByRole = withSuspects(byRole);
export const outline = withSuspects(outlineOf);
export const readText = withSuspects(textIn);
export const formState = withSuspects(secrets.formState);
export const secretBoxes = withSuspects(secrets.secretBoxes);
export const ungroupedText = withSuspects(secrets.ungroupedText);

useLabelIndex();
observeActivity();
