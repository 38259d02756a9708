// What it takes to do a step again with Playwright, as plain data. `actors/recording/spec/` writes a test from it.
import type { Modifier } from './keys.ts';

/** One link of a locator. Without `isExact`, text matches as in Playwright: any part of it, in any case. */
export type LocatorPart = (
  | { by: 'role'; role: string; text?: string }
  | { by: 'label' | 'placeholder' | 'text' | 'title' | 'testId' | 'css'; text: string }
) & {
  isExact?: boolean;
  /** The text that `text` or `hasText` is a part of. A secret is recognised only whole, so this is what gets masked. */
  cutFrom?: string;
  /** These narrow the matches, in this order. */
  hasText?: string;
  isVisible?: boolean;
  nth?: number;
  /** The element is a frame, and the next part is looked for in its document. */
  isFrame?: boolean;
};

/** Each part is looked for inside the one before. Unless it is for a count, it matched one element when it was made. */
export type Locator = LocatorPart[];

export interface Position {
  x: number;
  y: number;
}

/** Where the pointer goes: the target's centre, or `position` from its corner, or with no target from the viewport's. */
export interface Spot {
  target?: Locator;
  position?: Position;
}

/** A secret has only a name for an environment variable. Equal secrets have equal ids, which reveal nothing else. */
export type Entered = { text: string } | { secret: string; id?: string };

export type Input =
  | ({ kind: 'click'; button?: 'left' | 'right' | 'middle'; count?: number; modifiers?: Modifier[] } & Spot)
  | ({ kind: 'hover' } & Spot)
  | ({ kind: 'wheel'; delta: Position } & Spot)
  | ({ kind: 'check'; isChecked: boolean } & Spot)
  | { kind: 'drag'; from: Spot; to: Spot }
  /** `paste` goes into a code editor, where keys would be indented and paired. */
  | { kind: 'fill' | 'type' | 'paste'; target?: Locator; value: Entered }
  | { kind: 'press'; target?: Locator; key: string; times?: number }
  | { kind: 'select'; target?: Locator; labels: Entered[] }
  /** `paths` are from the workspace's folder. */
  | ({ kind: 'upload'; paths: string[]; through: 'input' | 'chooser' | 'drop' } & Spot)
  /** The page itself is `html`. */
  | { kind: 'scroll'; target?: Locator; to: Position }
  | { kind: 'reveal'; target?: Locator }
  | { kind: 'goto'; url: string }
  | { kind: 'copy'; value: Entered }
  | { kind: 'answer'; isAccepted: boolean; value?: Entered; message: string }
  | { kind: 'unexportable'; reason: string };

export type ElementCheck = { target: Locator; isNegated?: boolean; cutFrom?: string } & (
  | { kind: 'visible' | 'checked' | 'disabled' }
  /** `shows` is about the text as it is drawn, in any case. `contains` and `text` are about the DOM's. */
  | { kind: 'shows' | 'contains' | 'text' | 'value'; text: string }
  | { kind: 'attribute'; name: string; text: string }
  | { kind: 'count'; count: number }
);

export type Check =
  | ElementCheck
  /** The address that the step led to. */
  | { kind: 'url'; url: string }
  /** The source of a regular expression that the agent waited for the address to match. */
  | { kind: 'urlPattern'; pattern: string; isNegated?: boolean }
  | { kind: 'networkIdle' };

export interface ReplayDevice {
  name: string;
  hasTouch: boolean;
  scale: number;
  userAgent?: string;
}

/** Navigations, emulation, mocks and storage are replayed from the step's `Action`. */
export interface Replay {
  inputs: Input[];
  /** What held afterwards: what a wait waited for, what an action caused, or something that a snapshot showed. */
  checks: Check[];
  /** The tab as the step found it. A test may begin in the middle of a session, and the person resizes, zooms and switches devices. */
  page?: { url: string; user?: string; width: number; height: number; device?: ReplayDevice };
  /** Changes whenever a dev server sends the tab new code. */
  codeVersion?: number;
  /** The device that the tab emulates after a `browser_emulate`. */
  device?: ReplayDevice;
}
