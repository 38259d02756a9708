import type { Protocol } from 'devtools-protocol';
import { optional, type Session } from '../cdp/session.ts';

export interface Device {
  name: string;
  width: number;
  height: number;
  scale: number;
  /** A phone or tablet has one; a desktop keeps the browser's own. */
  userAgent?: string;
}

export interface Emulated {
  width: number;
  height: number;
  device?: Device;
  colorScheme?: 'light' | 'dark';
  locale?: string;
  timezone?: string;
  offline?: boolean;
}

export const NOTHING_EMULATED: Emulated = { width: 1280, height: 720 };

/** What a tab pretends to be. Each of its processes has to be told, those that start later too. */
export class Emulation {
  current = NOTHING_EMULATED;
  readonly #sessions = new Map<Session, string>();

  follow(session: Session, targetType: string): void {
    this.#sessions.set(session, targetType);
    session.onClose(() => this.#sessions.delete(session));
    if (this.current !== NOTHING_EMULATED) void optional(apply(session, targetType, this.current));
    else if (targetType === 'page') session.tell('Emulation.setDeviceMetricsOverride', metricsOf(this.current));
  }

  /** Resolves once the tab's own page has taken it in. A stuck frame or worker catches up when it can. */
  async change(next: Emulated): Promise<void> {
    this.current = next;
    const awaited = [...this.#sessions].map(([session, targetType]) => {
      const applied = apply(session, targetType, next);
      return targetType === 'page' ? applied : Promise.resolve(void optional(applied));
    });
    await Promise.all(awaited);
  }
}

function metricsOf({ width, height, device }: Emulated): Protocol.Emulation.SetDeviceMetricsOverrideRequest {
  const mobile = Boolean(device?.userAgent);
  return { width, height, screenWidth: width, screenHeight: height, deviceScaleFactor: device?.scale ?? 1, mobile };
}

async function apply(session: Session, targetType: string, emulated: Emulated): Promise<void> {
  const { device, colorScheme = '', locale, timezone = '', offline = false } = emulated;
  const unthrottled = { latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
  await Promise.all([
    targetType === 'page' && session.send('Emulation.setDeviceMetricsOverride', metricsOf(emulated)),
    session.send('Network.emulateNetworkConditions', { offline, ...unthrottled }),
    session.send('Emulation.setUserAgentOverride', { userAgent: device?.userAgent ?? '', acceptLanguage: locale }),
    session.send('Emulation.setTouchEmulationEnabled', { enabled: Boolean(device?.userAgent) }),
    session.send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value: colorScheme }] }),
    // These two hold for a whole process, so Chromium refuses them where another session has set them already.
    optional(session.send('Emulation.setLocaleOverride', { locale })),
    optional(session.send('Emulation.setTimezoneOverride', { timezoneId: timezone })),
  ]);
}
