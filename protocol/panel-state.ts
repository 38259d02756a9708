// What the gateway sends to a panel. Every string here that came from a page must be shown as text.
import type { Loss } from './events.ts';
import type { Grant } from './grants.ts';
import type { AskedPermission, PermissionChoice } from './prompts.ts';
import type { ShownQuestion } from './runs.ts';
import type { BrowserState } from './status.ts';
import type { NoteEnding } from './steps.ts';

export interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Choice {
  label: string;
  group?: string;
  disabled: boolean;
  /** The option's index in the select, counting hidden options. */
  index: number;
}

/** A control whose pop-up is a window of its own, and so is missing from the picture. */
export type Control =
  | { kind: 'select'; choices: Choice[]; selected: number }
  | { kind: 'value'; inputType: string; value: string; min: string; max: string; step: string };

/** An option of a field's `datalist`. */
export interface Suggestion {
  value: string;
  label?: string;
}

/** The image that a context menu was opened on. */
export interface MenuImage {
  name: string;
  type: string;
  base64: string;
}

/** What was right-clicked. */
export interface MenuFacts {
  link?: string;
  /** An image has no `url` if that is too long to pass on, as a `data:` URL can be. */
  image?: { url?: string };
  editable: boolean;
  selected: boolean;
}

/**
 * How an agent could read what is typed in a page: it ran a `script` there, gave it a `mock` or an added header, or
 * `authored` the page, as a `data:` URL.
 */
export type Tampering = 'script' | 'mock' | 'authored';

/** What a page asks of the person, which a browser would draw around or over it. */
export type Asking =
  /** `isRepeat` is set if the dialog came straight after another. */
  | { kind: 'dialog'; dialogType: string; site: string; message: string; preset: string; isRepeat: boolean }
  /** `reloads` is set if a request of the page has already failed, so that signing in loads the page again. */
  | { kind: 'signIn'; site: string; realm: string; refused: boolean; reloads: boolean }
  /** A reload would send a form's POST again. */
  | { kind: 'resubmit'; site: string }
  /** The person is closing a tab whose page objects. */
  | { kind: 'close' }
  /** The person began to type a secret. Reloading, with `otherTabs` that can script the page, would make that safe. */
  | { kind: 'tampered'; cause: Tampering; otherTabs: number }
  | { kind: 'files'; multiple: boolean; accept: string; takesFolder: boolean }
  /** The page wants to read the person's clipboard, once. */
  | { kind: 'clipboard'; site: string; isTextOnly: boolean }
  /** The focus stays in the page, whose arrow keys move `active`. That is -1 while no suggestion is highlighted. */
  | { kind: 'suggestions'; area: Area; suggestions: Suggestion[]; active: number }
  | ({ kind: 'menu'; area: Area } & MenuFacts)
  | (Control & { area: Area });
export type Question = Asking & { id: number };

/** A call of the page's that waits for the person. A `print` names the frame that asked. */
export type SiteRequest = { id: number; origin: string } & (
  { feature: AskedPermission } | { feature: 'print'; frame: string; scope: 'page' | 'frame' | 'pdf' }
);

/** The fixed size of a tab. */
export interface EmulatedDevice {
  /** Undefined if an agent gave only a size. */
  name?: string;
  /** The choice of the device switch that has this screen, if one has. */
  choice?: string;
  width: number;
  height: number;
  hasTouch: boolean;
  isSizedByPerson: boolean;
}

/** The result of Find. `current` counts from 0, and only the matches that are on screen have highlights. */
export interface Found {
  count: number;
  /** There are more matches than were counted. */
  hasMore: boolean;
  current: number;
  highlights: (Area & { isCurrent: boolean; isField: boolean })[];
}

export interface PageState {
  title: string;
  url: string;
  loading: boolean;
  /** The address that the person entered, until its page arrives. */
  enteredUrl?: string;
  /** Whether the tab has no address and no content. */
  blank: boolean;
  canGoBack: boolean;
  canGoForward: boolean;
  crashed: boolean;
  /** Why the address could not be loaded. */
  failure?: string;
  /** The page was a form's result, which the cache no longer has. */
  isExpired?: boolean;
  /** The viewport has a fixed size, which `device` describes. */
  pinned: boolean;
  device?: EmulatedDevice;
  /** 1 is 100%. */
  zoom: number;
  /** Undefined for the default user. */
  user?: string;
  /** The agent's `browser_route` rules for this tab, if it has any. They pause while the person signs in or has control. */
  routes?: { rules: string[]; isPaused: boolean };
  question?: Question;
  request?: SiteRequest;
  /** The page's latest notification, or the latest prompt that it was refused. The panel shows each `id` once. */
  notice?: { id: number; text: string };
  /** Where an agent last pointed. */
  pointer?: { x: number; y: number };
}

export interface TabState extends PageState {
  id: string;
  /** The agents that are acting on this tab. */
  agents: string[];
}

export interface DownloadState {
  id: string;
  name: string;
  bytes: number;
  /** 0 if the server named no length. */
  totalBytes: number;
  state: 'in_progress' | 'completed' | 'failed' | 'cancelled';
  /** Why it failed. */
  reason?: string;
}

export type InstallState =
  | { stage: 'installed' }
  /** `offered` has not been answered on this machine yet. */
  | { stage: 'offered' | 'declined'; bytes: number }
  | { stage: 'running'; doing: string; fraction?: number }
  | { stage: 'failed'; problem: string };

export interface WaitingRequest {
  id: string;
  kind: 'handoff' | 'pick' | 'question';
  agent: string;
  tab?: string;
  prompt?: string;
  /** False while another request is ahead of it. */
  canShow: boolean;
}

/** The last browser that had pages open when it went. */
export interface ClosedBrowser {
  loss: Loss;
  /** Milliseconds since 1970. */
  at: number;
  keptSignIns: boolean;
  /** Those that are not open again. `wasPersons` is set for a tab that the person had used. */
  pages: { url: string; title?: string; wasPersons: boolean }[];
}

/** The note that the person is writing. */
export interface DraftState {
  /** The tab in which their clicks mark elements. */
  tab: string;
  marks: { ref: string; label: string }[];
  problem?: string;
  /** The sessions that it can go to, with the likeliest first. */
  recipients: { id: string; title: string }[];
}

export interface NoteState {
  id: number;
  to: string;
  text: string;
  marks: number;
  state: 'waiting' | NoteEnding;
}

export interface PanelState {
  open: boolean;
  /** A session is focused and awake. */
  canOpen: boolean;
  /** An agent waits for the person. */
  attention: boolean;
  browser: BrowserState;
  /** Why the browser did not start, and whether it is too soon to try again. */
  failure?: { reason: string; pausing: boolean };
  closed?: ClosedBrowser;
  install: InstallState;
  isolation?: string;
  /** Set if `auto` has fallen back to `process`. Completes "because ...". */
  fallbackReason?: string;
  /** The address at which the local network reaches a dev server on the host's machine. */
  lanAddress?: string;
  tabs: TabState[];
  /** A recording films the tab on show, and takes what the person does there as steps. */
  isRecorded?: boolean;
  shown?: string;
  canReopenTab: boolean;
  downloads: DownloadState[];
  control: 'shared' | 'requested' | 'taken';
  /** The person's control ended while they were away. */
  controlLapsed: boolean;
  /** Set only while its own tab, or a pop-up of that, is on show. */
  handoff?: { agent: string; prompt?: string };
  pick?: { agent: string; prompt?: string; tab: string };
  /** The last pick that an agent got, to which the person can add a note. */
  picked?: { id: string; to: string };
  draft?: DraftState;
  /** Oldest first. */
  notes: NoteState[];
  /** The requests that are not on show, oldest first. */
  waiting: WaitingRequest[];
  /** What the person has answered with Always allow. */
  grants: Omit<Grant, 'workspace'>[];
  /** The live runs, and the oldest question that is about the tab on show. */
  tasks: { runs: { id: string; task: string; paused: boolean }[]; question?: ShownQuestion };
  /** Whether this is the person's own browser. They can see that directly, so the panel shows only its tasks. */
  isOwnBrowser: boolean;
  keepSignedIn: { on: boolean; warning: boolean };
}

export interface Certificate {
  subject: string;
  issuer: string;
  validFrom: string;
  validTo: string;
  names: string[];
  fingerprint: string;
}

export interface SiteInformation {
  origin: string;
  /** `unverified` is a local server whose certificate was accepted although it could not be verified. */
  connection: 'secure' | 'unverified' | 'untrusted' | 'unknown' | 'local' | 'plain' | 'none';
  /** The certificate chain, with the site's own first. */
  certificates: Certificate[];
  permissions: PermissionChoice[];
}

/** What is under the person's pointer. */
export interface Hover {
  cursor: string;
  tooltip?: string;
  link?: string;
  /** While the picker runs: the element that a click would choose. */
  candidate?: { area: Area; label: string };
  /** While the person writes a note: where the elements that they have chosen are now. */
  marked?: { ref: string; area: Area }[];
}

/** Each binary message is a JPEG of the tab and size that the last `picture` announced. */
export type GatewayMessage =
  /** `key` authorizes this viewer's uploads, downloads and DevTools, for as long as its socket is open. */
  | { type: 'welcome'; key: string; devToolsOrigin: string }
  | { type: 'state'; state: PanelState }
  | { type: 'picture'; tab: string; width: number; height: number }
  | { type: 'icon'; tab: string; dataUrl?: string }
  | { type: 'hover'; hover: Hover }
  | { type: 'found'; found?: Found }
  | { type: 'find.offered'; isKept: boolean }
  | { type: 'copied'; text: string }
  | { type: 'site'; tab: string; site: SiteInformation }
  | { type: 'notice'; text: string };
