import type { BrowserOwner } from '../driver.ts';
import type { Frames } from '../frames/frames.ts';
import type { ObservationLog } from './observation-log.ts';

/** What turning a tab's CDP events into observations takes. */
export interface RecorderContext {
  log: ObservationLog;
  frames: Frames;
  /** While the tab is private, no console message and no body is recorded. */
  privacy: { readonly isPrivate: boolean };
  proxy: Pick<BrowserOwner, 'explainFailure' | 'requestSeen'>;
  /** An object that identifies the action in progress, if there is one. */
  currentAction: () => object | undefined;
  /** Wakes whatever waits on the tab's state. */
  notify: () => void;
}
