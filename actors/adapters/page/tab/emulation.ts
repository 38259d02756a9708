import type { Protocol } from 'devtools-protocol';
import { NETWORKS, type Conditions } from '../../../../protocol/steps.ts';
import type { Room } from '../../../../protocol/viewer.ts';
import type { UserAgent } from '../../sidecar/user-agent.ts';
import { optional, type Session } from '../cdp/session.ts';
import { defaultHints, mobileIdentity, type MobileSystem } from './mobile-identity.ts';

export interface Device {
  name: string;
  width: number;
  height: number;
  scale: number;
  /** Set for a phone or tablet. A desktop keeps the browser's own identity, and its mouse. */
  system?: MobileSystem;
}

export interface Emulated extends Conditions {
  width: number;
  height: number;
  /** The size is fixed, so it does not follow a panel. */
  pinned?: boolean;
  /** The panel's device switch, and not an agent, last decided the size. */
  isSizedByPerson?: boolean;
  device?: Device;
}

export const NOTHING_EMULATED: Emulated = { width: 1280, height: 720 };

/** The screen that all of a browser's tabs are drawn on. */
export interface Screen {
  /** The pixels that are drawn for one CSS pixel. A zoomed tab needs more than `pixelRatio`, to stay sharp. */
  density: number;
  /** The `devicePixelRatio` of a page that is neither zoomed nor on an emulated device. */
  pixelRatio: number;
  /** Set while the density changes. Tabs have no viewport override meanwhile, so calls wait. */
  change?: Promise<void>;
}

/** A tab's emulation settings. They are applied to each of its CDP sessions, including those that attach later. */
export class Emulation {
  #asked = NOTHING_EMULATED;
  #room: Room | undefined;
  #zoom = 1;
  #resizes = 0;
  readonly #sessions = new Map<Session, string>();

  constructor(
    private readonly screen: () => Screen,
    private readonly ownUserAgent: () => UserAgent | undefined,
    private readonly isOwnBrowser: () => boolean,
  ) {}

  get current(): Emulated {
    const { width, height } = this.#asked.pinned ? this.#asked : (this.#room ?? NOTHING_EMULATED);
    return { ...this.#asked, width: Math.ceil(width / this.zoom), height: Math.ceil(height / this.zoom) };
  }

  /** As in a browser, zooming makes the viewport smaller and the pixel ratio larger. Only a tab that fits a panel is zoomed. */
  get zoom(): number {
    return this.#room && !this.#asked.pinned ? this.#zoom : 1;
  }

  get followsDarkPanel(): boolean {
    return !this.#asked.colorScheme && this.#room?.colorScheme === 'dark';
  }

  /** Without a panel or an agent's choice, pages are light, whatever the desktop prefers. */
  get #inForce(): Emulated {
    return { ...this.#asked, colorScheme: this.#asked.colorScheme ?? this.#room?.colorScheme ?? 'light' };
  }

  get hasTouch(): boolean {
    return Boolean(this.#asked.device?.system);
  }

  /** A pop-up starts with its opener's settings. Call this before `follow`, with the pop-up's own session. */
  inherit(opener: Emulation, session: Session): void {
    this.#asked = opener.#asked;
    const { device } = this.#asked;
    if (!device?.system) return;
    // A link's request has its client hints before the pop-up exists, so the override comes too late for them.
    session.sendMayFail('Network.setExtraHTTPHeaders', { headers: defaultHints(device.system) });
    const stop = session.on('Page.frameNavigated', () => {
      stop();
      session.sendMayFail('Network.setExtraHTTPHeaders', { headers: {} });
    });
  }

  /** The page's `devicePixelRatio`. */
  get pixelRatio(): number {
    return this.#asked.device?.scale ?? this.screen().pixelRatio * this.zoom;
  }

  /** Follows the size and the colour scheme of the panel that shows the tab. */
  fit(room: Room | undefined, zoom: number): void {
    const wasDark = this.followsDarkPanel;
    [this.#room, this.#zoom] = [room, zoom];
    this.resize();
    if (this.followsDarkPanel === wasDark) return;
    for (const [session, targetType] of this.#sessions) this.#setMedia(session, targetType);
  }

  resize(): void {
    for (const [session, targetType] of this.#sessions) if (targetType === 'page') void optional(this.#resize(session));
  }

  /** Chromium ends a screenshot by restoring the viewport that it began with, which undoes any resize made meanwhile. */
  async screenshot(session: Session, options: Protocol.Page.CaptureScreenshotRequest): Promise<{ data: string }> {
    const before = this.#resizes;
    try {
      return await session.send('Page.captureScreenshot', options);
    } finally {
      if (this.#resizes !== before) this.resize();
    }
  }

  follow(session: Session, targetType: string): void {
    this.#sessions.set(session, targetType);
    session.onClose(() => this.#sessions.delete(session));
    if (targetType === 'page') void optional(this.#resize(session));
    const own = this.ownUserAgent();
    if (this.#asked !== NOTHING_EMULATED) return void optional(apply(session, targetType, this.#inForce, own));
    if (own) session.sendMayFail('Emulation.setUserAgentOverride', own);
    if (this.isOwnBrowser()) return;
    this.#setMedia(session, targetType);
    session.sendMayFail('Network.overrideNetworkState', ONLINE);
  }

  /** What pages are told of the network holds for a whole process, and is forgotten when any of its tabs closes. */
  restoreNetwork(): void {
    if (this.#asked === NOTHING_EMULATED && this.isOwnBrowser()) return;
    for (const session of this.#sessions.keys()) void optional(emulateNetwork(session, this.#asked));
  }

  /** Resolves once the main frame has applied the settings. A stuck frame or worker applies them when it can. */
  async change(next: Emulated): Promise<void> {
    this.#asked = next;
    const awaited = [...this.#sessions].map(([session, targetType]) => {
      const applied = Promise.all([
        targetType === 'page' && this.#resize(session),
        apply(session, targetType, this.#inForce, this.ownUserAgent()),
      ]);
      return targetType === 'page' ? applied : Promise.resolve(void optional(applied));
    });
    await Promise.all(awaited);
  }

  #setMedia(session: Session, targetType: string): void {
    if (targetType === 'page' || targetType === 'iframe')
      session.sendMayFail('Emulation.setEmulatedMedia', mediaOf(this.#inForce));
  }

  async #resize(session: Session): Promise<void> {
    if (this.screen().change) return;
    this.#resizes += 1;
    const { width, height, device } = this.current;
    const screen = { screenWidth: width, screenHeight: height, deviceScaleFactor: this.pixelRatio };
    await session.send('Emulation.setDeviceMetricsOverride', {
      width,
      height,
      ...screen,
      mobile: Boolean(device?.system),
    });
  }
}

const mediaOf = ({ media, colorScheme, reducedMotion, forcedColors }: Emulated) => ({
  media: media ?? '',
  features: [
    { name: 'prefers-color-scheme', value: colorScheme ?? '' },
    { name: 'prefers-reduced-motion', value: reducedMotion ? 'reduce' : '' },
    { name: 'forced-colors', value: forcedColors ? 'active' : '' },
  ],
});

/**
 * What pages are told of an unthrottled network. The VM has only a loopback, so Chromium would report
 * `navigator.onLine` as false, and apps would hold their requests back. An override with no rate is taken for none.
 */
const ONLINE = { offline: false, latency: 0, downloadThroughput: 1_250_000, uploadThroughput: 1_250_000 };

const UNTHROTTLED = { latency: 0, downloadThroughput: -1, uploadThroughput: -1 };

/** Chromium has split the deprecated `emulateNetworkConditions` into two commands, which older versions lack. */
async function emulateNetwork(session: Session, { offline = false, network }: Emulated): Promise<void> {
  const state = { offline, ...(network ? NETWORKS[network] : UNTHROTTLED) };
  const isImpaired = offline || state.latency > 0;
  const matchedNetworkConditions = isImpaired ? [{ urlPattern: '', ...state }] : [];
  const rules = { offline, emulateOfflineServiceWorker: offline, matchedNetworkConditions };
  await Promise.all([
    session.send('Network.emulateNetworkConditionsByRule', rules),
    session.send('Network.overrideNetworkState', isImpaired ? state : ONLINE),
  ]).catch(() => session.send('Network.emulateNetworkConditions', state));
}

async function apply(
  session: Session,
  targetType: string,
  emulated: Emulated,
  own: UserAgent = { userAgent: '' },
): Promise<void> {
  const { device, locale, timezone = '', geolocation, cpu = 1 } = emulated;
  const identity = device?.system ? mobileIdentity(device.system, device.name, own) : own;
  await Promise.all([
    emulateNetwork(session, emulated),
    session.send('Emulation.setCPUThrottlingRate', { rate: cpu }),
    // Without coordinates, this makes the position unavailable. It holds for all of a tab's frames.
    targetType === 'page' &&
      session.send('Emulation.setGeolocationOverride', geolocation ? { accuracy: 10, ...geolocation } : {}),
    session.send('Emulation.setUserAgentOverride', { ...identity, acceptLanguage: locale }),
    session.send('Emulation.setTouchEmulationEnabled', { enabled: Boolean(device?.system) }),
    session.send('Emulation.setEmulatedMedia', mediaOf(emulated)),
    // These two hold for a whole process, so Chromium refuses them where another session has set them already.
    optional(session.send('Emulation.setLocaleOverride', { locale })),
    optional(session.send('Emulation.setTimezoneOverride', { timezoneId: timezone })),
  ]);
}
