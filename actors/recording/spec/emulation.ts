// The statements for `browser_emulate`: options of a context where Playwright needs those, and calls for the rest.
import type { Replay } from '../../../protocol/replay.ts';
import { NETWORKS, type EmulationSettings } from '../../../protocol/steps.ts';
import { awaited } from './inputs.ts';
import type { Script } from './script.ts';
import { call, Code, comment, literal, type Value } from './syntax.ts';
import type { Tabs, TestTab } from './tabs.ts';

const NO_THROTTLING = { latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
const NONE = new Code('null');

/** Gives a page the size and the device that its step found, which the person may have chosen in the panel. */
export function followScreen(script: Script, tabs: Tabs, tab: TestTab, found: NonNullable<Replay['page']>): void {
  const { width, height } = found;
  const before = settingsOf(tab);
  const device = found.device && { name: found.device.name, hasTouch: found.device.hasTouch };
  const isSameDevice = before.device?.name === device?.name;
  if (isSameDevice && before.width === width && before.height === height) return;
  if (isSameDevice && tab.isBlank && isUnused(tab))
    tab.context.options.viewport = tab.context.viewport = { width, height };
  else emulate(script, tabs, tab, { ...before, width, height, device }, found.device);
}

const settingsOf = (tab: TestTab): EmulationSettings => tab.emulation ?? tab.context.viewport;

/** Whether the options of the tab's context can still be chosen. */
const isUnused = ({ context, emulation }: TestTab) => !context.hasInput && context.pages === 1 && !emulation;

export function emulate(
  script: Script,
  tabs: Tabs,
  tab: TestTab,
  settings: EmulationSettings,
  device: Replay['device'],
): void {
  let before: Partial<EmulationSettings> = settingsOf(tab);
  const { width, height, locale, timezone } = settings;
  const differs = (...keys: (keyof EmulationSettings)[]) =>
    keys.some((key) => JSON.stringify(before[key] ?? false) !== JSON.stringify(settings[key] ?? false));
  if (differs('device', 'locale', 'timezone')) {
    const hasTouch = settings.device?.hasTouch ? true : undefined;
    const deviceScaleFactor = device?.scale === 1 ? undefined : device?.scale;
    const options = {
      viewport: { width, height },
      deviceScaleFactor,
      isMobile: hasTouch,
      hasTouch,
      userAgent: device?.userAgent,
      locale,
      timezoneId: timezone,
    };
    if (isUnused(tab)) Object.assign(tab.context.options, options);
    else {
      script.add(
        comment('Playwright sets a device, a locale or a time zone only for a new context, so the page loads afresh.'),
      );
      tabs.reopen(tab, settings.device?.name.toLowerCase() ?? 'emulated', options);
    }
    before = tab.context.viewport = { width, height };
  }
  tab.emulation = settings;

  const { page } = tab;
  const context = () => tabs.nameOf(tab.context);
  const add = (callee: string, ...args: Value[]) => script.add(awaited(call(callee, ...args)));
  const changed = (key: keyof EmulationSettings, value: Value) => (differs(key) ? (value ?? NONE) : undefined);
  if (differs('width', 'height')) add(`${page}.setViewportSize`, { width, height });
  const media = {
    colorScheme: changed('colorScheme', settings.colorScheme),
    reducedMotion: changed('reducedMotion', settings.reducedMotion ? 'reduce' : undefined),
    forcedColors: changed('forcedColors', settings.forcedColors ? 'active' : undefined),
    media: changed('media', settings.media),
  };
  if (literal(media) !== '{}') add(`${page}.emulateMedia`, media);
  const { permissions = [], geolocation, network, cpu = 1 } = settings;
  if (permissions.join() !== (before.permissions ?? []).join()) {
    if (before.permissions?.length) add(`${context()}.clearPermissions`);
    if (permissions.length) add(`${context()}.grantPermissions`, permissions);
  }
  if (differs('geolocation')) add(`${context()}.setGeolocation`, geolocation ? { ...geolocation } : NONE);
  if (differs('offline')) add(`${context()}.setOffline`, settings.offline ?? false);
  if (!differs('network') && cpu === (before.cpu ?? 1)) return;
  const devtools = script.variable('devtools');
  script.add(`const ${devtools} = await ${context()}.newCDPSession(${page});`);
  if (differs('network')) {
    add(`${devtools}.send`, 'Network.enable');
    add(`${devtools}.send`, 'Network.emulateNetworkConditions', {
      offline: settings.offline ?? false,
      ...(network ? NETWORKS[network] : NO_THROTTLING),
    });
  }
  if (cpu !== (before.cpu ?? 1)) add(`${devtools}.send`, 'Emulation.setCPUThrottlingRate', { rate: cpu });
}
