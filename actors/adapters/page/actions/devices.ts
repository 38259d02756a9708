import { PortholeError } from '../../../../protocol/errors.ts';
import type { Device } from '../tab/emulation.ts';
import { quote } from '../../../../protocol/quote.ts';

const apple = (system: string) =>
  `Mozilla/5.0 (${system} 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1`;
const IPHONE = apple('iPhone; CPU iPhone OS');
const IPAD = apple('iPad; CPU OS');
const ANDROID =
  'Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36';

const DEVICES: [names: string[], width: number, height: number, scale: number, userAgent?: string][] = [
  [['iPhone 15', 'iPhone 16', 'iPhone 15 Pro', 'iPhone 14 Pro', 'iPhone', 'mobile', 'phone'], 393, 852, 3, IPHONE],
  [['iPhone 14', 'iPhone 13', 'iPhone 13 Pro', 'iPhone 12', 'iPhone 12 Pro'], 390, 844, 3, IPHONE],
  [['iPhone 15 Pro Max', 'iPhone 14 Pro Max'], 430, 932, 3, IPHONE],
  [['iPhone X'], 375, 812, 3, IPHONE],
  [['iPhone SE', 'iPhone 8'], 375, 667, 2, IPHONE],
  [['Pixel 7', 'Pixel 8', 'Pixel', 'Android'], 412, 915, 2.625, ANDROID],
  [['Pixel 5'], 393, 851, 2.75, ANDROID],
  [['Galaxy S24', 'Galaxy S23', 'Galaxy'], 360, 780, 3, ANDROID],
  [['iPad', 'iPad Air', 'tablet'], 820, 1180, 2, IPAD],
  [['iPad Mini'], 768, 1024, 2, IPAD],
  [['iPad Pro'], 1024, 1366, 2, IPAD],
  [['laptop'], 1440, 900, 1],
  [['desktop'], 1920, 1080, 1],
];

export function deviceNamed(asked: string): Device {
  const bare = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, '');
  for (const [names, width, height, scale, userAgent] of DEVICES) {
    const name = names.find((each) => bare(each) === bare(asked));
    if (name) return { name, width, height, scale, userAgent };
  }
  const known = DEVICES.map(([[name]]) => name).join(', ');
  throw new PortholeError(
    'INVALID_ARGUMENT',
    `${quote(asked, 60)} is not a known device. Give width and height, or one of ${known}.`,
  );
}
