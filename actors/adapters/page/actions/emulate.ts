import { PortholeError } from '../../../../protocol/errors.ts';
import type { ToolOutput } from '../../../../protocol/result.ts';
import type { EmulationSettings } from '../../../../protocol/steps.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import type { PageOperation } from '../tab/operation.ts';
import { NOTHING_EMULATED, type Emulated } from '../tab/emulation.ts';
import { grantEmulatedPermissions } from '../tab/emulated-permissions.ts';
import { replayDeviceOf } from '../tab/replay-recorder.ts';
import { reading } from '../tab/locate.ts';
import { quote } from '../../../../protocol/quote.ts';
import { outputOf } from '../text/effect-text.ts';
import { deviceNamed } from './devices.ts';

export async function emulate(operation: PageOperation, args: PageArgs<'emulate'>): Promise<ToolOutput> {
  const { emulation } = operation.tab;
  const before = emulation.current;
  const base = args.reset ? NOTHING_EMULATED : before;
  const device = args.device ? deviceNamed(args.device) : undefined;
  const permissions = new Set(args.permissions ?? base.permissions);
  if (args.geolocation) permissions.add('geolocation');
  const isSized = [args.width, args.height, device].some(Boolean);
  const next: Emulated = {
    width: args.width ?? device?.width ?? base.width,
    height: args.height ?? device?.height ?? base.height,
    pinned: base.pinned || isSized,
    isSizedByPerson: base.isSizedByPerson && !isSized,
    device: device ?? base.device,
    colorScheme: args.colorScheme ?? base.colorScheme,
    locale: args.locale ? checkedLocale(args.locale) : base.locale,
    timezone: args.timezone ? checkedTimezone(args.timezone) : base.timezone,
    reducedMotion: args.reducedMotion ?? base.reducedMotion,
    forcedColors: args.forcedColors ?? base.forcedColors,
    media: args.media ?? base.media,
    geolocation: args.geolocation ?? base.geolocation,
    permissions: [...permissions],
    offline: args.offline ?? base.offline,
    network: args.network === 'full' ? undefined : (args.network ?? base.network),
    cpu: args.cpu ?? base.cpu,
  };
  await operation.awaitReply(Promise.all([emulation.change(next), grantEmulatedPermissions(operation.tab)]));
  // The page gets its resize and media query events with the next animation frame.
  await reading(operation, undefined, (world) => operation.awaitReply(world.call('nextFrame')));
  operation.replay.device = replayDeviceOf(next.device);
  const isReadAtLoad = next.device?.system !== before.device?.system || next.locale !== before.locale;
  return outputOf({
    action: { verb: 'emulate', settings: settingsOf(emulation.current) },
    notes: [
      ...(isReadAtLoad ? ['A page may read these only as it loads: use browser_reload.'] : []),
      ...(permissions.has('geolocation') && !next.geolocation
        ? ['The page gets no position until you give geolocation.']
        : []),
    ],
    observations: [],
  });
}

function checkedLocale(locale: string): string {
  try {
    return new Intl.Locale(locale.trim().replaceAll('_', '-')).toString();
  } catch (cause) {
    throw new PortholeError('INVALID_ARGUMENT', `${quote(locale, 60)} is not a locale. Give one such as de-DE.`, {
      cause,
    });
  }
}

function checkedTimezone(asked: string): string {
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: asked.trim() }).resolvedOptions();
    // Some zones resolve to an older name, which would only confuse.
    return timeZone.toLowerCase() === asked.trim().toLowerCase() ? timeZone : asked.trim();
  } catch (cause) {
    throw new PortholeError(
      'INVALID_ARGUMENT',
      `${quote(asked, 60)} is not a time zone. Give one such as Asia/Tokyo.`,
      { cause },
    );
  }
}

function settingsOf({ device, pinned: _, isSizedByPerson: __, ...settings }: Emulated): EmulationSettings {
  return { ...settings, device: device && { name: device.name, hasTouch: Boolean(device.system) } };
}
