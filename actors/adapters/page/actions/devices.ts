import { PortholeError } from '../../../../protocol/errors.ts';
import type { Device } from '../tab/emulation.ts';
import type { MobileSystem } from '../tab/mobile-identity.ts';
import { quote } from '../../../../protocol/quote.ts';

const DEVICES: [names: string[], width: number, height: number, scale: number, system?: MobileSystem][] = [
  [['iPhone 15', 'iPhone 16', 'iPhone 15 Pro', 'iPhone 14 Pro', 'iPhone', 'mobile', 'phone'], 393, 852, 3, 'iPhone'],
  [['iPhone 14', 'iPhone 13', 'iPhone 13 Pro', 'iPhone 12', 'iPhone 12 Pro'], 390, 844, 3, 'iPhone'],
  [['iPhone 15 Pro Max', 'iPhone 14 Pro Max'], 430, 932, 3, 'iPhone'],
  [['iPhone X'], 375, 812, 3, 'iPhone'],
  [['iPhone SE', 'iPhone 8'], 375, 667, 2, 'iPhone'],
  [['Pixel 7', 'Pixel 8', 'Pixel', 'Android'], 412, 915, 2.625, 'Android'],
  [['Pixel 5'], 393, 851, 2.75, 'Android'],
  [['Galaxy S24', 'Galaxy S23', 'Galaxy'], 360, 780, 3, 'Android'],
  [['iPad', 'iPad Air', 'tablet'], 820, 1180, 2, 'iPad'],
  [['iPad Mini'], 768, 1024, 2, 'iPad'],
  [['iPad Pro'], 1024, 1366, 2, 'iPad'],
  [['laptop'], 1440, 900, 1],
  [['desktop'], 1920, 1080, 1],
];

export function deviceNamed(asked: string): Device {
  const bare = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, '');
  for (const [names, width, height, scale, system] of DEVICES) {
    const name = names.find((each) => bare(each) === bare(asked));
    if (name) return { name, width, height, scale, system };
  }
  const known = DEVICES.map(([[name]]) => name).join(', ');
  throw new PortholeError(
    'INVALID_ARGUMENT',
    `${quote(asked, 60)} is not a known device. Give width and height, or one of ${known}.`,
  );
}
