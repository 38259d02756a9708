import { PortholeError } from '../../../../protocol/errors.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import type { PageOperation } from '../tab/operation.ts';
import { NOTHING_EMULATED, type Emulated } from '../tab/emulation.ts';
import { reading } from '../tab/locate.ts';
import { quote } from '../../../../protocol/quote.ts';
import { deviceNamed } from './devices.ts';

export async function emulate(call: PageOperation, args: PageArgs<'emulate'>): Promise<Block[]> {
  const { emulation } = call.tab;
  const before = emulation.current;
  const base = args.reset ? NOTHING_EMULATED : before;
  const device = args.device ? deviceNamed(args.device) : undefined;
  const next: Emulated = {
    width: args.width ?? device?.width ?? base.width,
    height: args.height ?? device?.height ?? base.height,
    pinned: base.pinned || [args.width, args.height, device].some(Boolean),
    device: device ?? base.device,
    colorScheme: args.colorScheme ?? base.colorScheme,
    locale: args.locale ? checkedLocale(args.locale) : base.locale,
    timezone: args.timezone ? checkedTimezone(args.timezone) : base.timezone,
    offline: args.offline ?? base.offline,
  };
  await call.answer(emulation.change(next));
  // The page hears of a new size or colour scheme with its next frame.
  await reading(call, undefined, (world) => call.answer(world.call('nextFrame')));
  const isReadAtLoad = next.device?.userAgent !== before.device?.userAgent || next.locale !== before.locale;
  return [
    text(
      summaryOf(emulation.current) +
        (isReadAtLoad ? '\nA page may read these only as it loads: use browser_reload.' : ''),
    ),
  ];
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

function summaryOf({ width, height, device, colorScheme, locale, timezone, offline }: Emulated): string {
  const parts = [
    `viewport ${width}x${height}`,
    device && `device ${device.name}${device.userAgent ? ' (touch)' : ''}`,
    colorScheme && `colorScheme ${colorScheme}`,
    locale && `locale ${locale}`,
    timezone && `timezone ${timezone}`,
    offline ? 'offline' : 'online',
  ];
  return `In force on this tab: ${parts.filter(Boolean).join(', ')}.`;
}
