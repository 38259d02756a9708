import { handoffsAreTheirOwn, keysReachChosenTab, personKeepsTheirView } from './attention.ts';
import { answeredOnce, takesTurns, notifiedOnce } from './calls.ts';
import { closesOnlyItsOwn, personWins } from './control.ts';
import { membersRecover, oneHostPerWorkspace } from './fleet.ts';
import { followsArrivals, panelsObeyAgents, showsTheRightTab } from './following.ts';
import { busRecovers, exitsWhenUnneeded, installsWhenAsked } from './host.ts';
import { letsGoOfOwnBrowser, ownBrowserNeedsApproval } from './own-browser.ts';
import { callsProceed, errorsHaveCauses } from './progress.ts';
import { controlIsExact, handoffsEnd, picksEnd, requestsTakeTurns } from './requests.ts';
import { runsProceed } from './run-progress.ts';
import { brokenBrowsersGo, startsAsAsked, startsBackOff, warnsFirst } from './starts.ts';
import { closesAbandonedTabs, keepsWantedTabs } from './tabs.ts';
import type { Invariant } from './invariant.ts';
import { noAutoReopen, panelFollowsFocus } from './panels.ts';
import { notesArrive, onePick } from './picker.ts';
import { oneSpare, sparesServe } from './pool.ts';
import { actsOnlyAsPermitted, oneStepAtATime, runsEnd, runsPause } from './runs.ts';
import { journalIsWhole, journalReplays, settles } from './settling.ts';
import { disposable, idleTimers, lazy, neverSuspendedInUse } from './use.ts';

/** The lifecycle rules, written without reference to the charts' guards, delays or transitions. */
export const RULES: Invariant[] = [
  lazy,
  neverSuspendedInUse,
  idleTimers,
  noAutoReopen,
  panelFollowsFocus,
  onePick,
  notesArrive,
  oneSpare,
  disposable,
  answeredOnce,
  notifiedOnce,
  takesTurns,
  personWins,
  closesOnlyItsOwn,
  keysReachChosenTab,
  personKeepsTheirView,
  handoffsAreTheirOwn,
  oneHostPerWorkspace,
  actsOnlyAsPermitted,
  oneStepAtATime,
  runsEnd,
  runsPause,
  keepsWantedTabs,
  ownBrowserNeedsApproval,
  installsWhenAsked,
  exitsWhenUnneeded,
  busRecovers,
  membersRecover,

  // These hold only while the world is calm.
  callsProceed,
  errorsHaveCauses,
  startsBackOff,
  startsAsAsked,
  brokenBrowsersGo,
  warnsFirst,
  sparesServe,
  panelsObeyAgents,
  followsArrivals,
  showsTheRightTab,
  controlIsExact,
  requestsTakeTurns,
  handoffsEnd,
  picksEnd,
  runsProceed,
  closesAbandonedTabs,
  letsGoOfOwnBrowser,

  settles,
  journalIsWhole,
  journalReplays,
];
