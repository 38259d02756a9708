import type { BrowserOwner } from '../driver.ts';
import type { Frames } from '../frames/frames.ts';
import type { ObservationLog } from './observation-log.ts';

export const NOT_RECORDED = '[not recorded: the person had control]';

/** Copies a slice of a string, which would otherwise keep the whole of that string alive. */
export const detached = (slice: string): string => Buffer.from(slice).toString();

/** What turning a tab's CDP events into observations takes. */
export interface RecorderContext {
  log: ObservationLog;
  frames: Frames;
  /** While the tab is private, no console message, socket message or body is recorded. */
  privacy: { readonly isPrivate: boolean };
  proxy: Pick<BrowserOwner, 'explainFailure' | 'isConnecting' | 'requestSeen' | 'socketClose' | 'stayAwake'>;
  /** An object that identifies the action in progress, if there is one. */
  currentAction: () => object | undefined;
  /** Wakes whatever waits on the tab's state. */
  notify: () => void;
}
