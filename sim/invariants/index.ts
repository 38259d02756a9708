import { handoffsAreTheirOwn, keysReachChosenTab, personKeepsTheirView } from './attention.ts';
import { answeredOnce, takesTurns, notifiedOnce } from './calls.ts';
import { closesOnlyItsOwn, personWins } from './control.ts';
import { oneHostPerWorkspace } from './fleet.ts';
import type { Invariant } from './invariant.ts';
import { noAutoReopen, panelFollowsFocus } from './panels.ts';
import { onePick } from './picker.ts';
import { oneSpare } from './pool.ts';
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
  settles,
  journalIsWhole,
  journalReplays,
];
