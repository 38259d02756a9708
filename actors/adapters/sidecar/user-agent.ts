// Headless Chromium calls itself HeadlessChrome. Only `--user-agent` changes that in every worker and request, but the
// flag also empties the high-entropy client hints, so the driver restores those over CDP.
import type { Protocol } from 'devtools-protocol';
import type { ChromiumVersion } from '../programs/chromium-version.ts';

export interface UserAgent {
  userAgent: string;
  userAgentMetadata?: Protocol.Emulation.UserAgentMetadata;
}

/** Chromium's user agent has the same platform text on every version and processor of a system. */
const LINUX = { text: 'X11; Linux x86_64', hint: 'Linux' };
const PLATFORMS: Partial<Record<NodeJS.Platform, typeof LINUX>> = {
  darwin: { text: 'Macintosh; Intel Mac OS X 10_15_7', hint: 'macOS' },
  win32: { text: 'Windows NT 10.0; Win64; x64', hint: 'Windows' },
};

/** A VM's browser is a Linux one on any machine. A browser whose user agent is unknown runs on this machine. */
export const isMacBrowser = ({ userAgent }: { userAgent?: UserAgent }): boolean =>
  userAgent ? userAgent.userAgent.includes('Macintosh') : process.platform === 'darwin';

/** The user agent that this browser has when it is not headless. */
export function ordinaryUserAgent(browser: ChromiumVersion, platform: NodeJS.Platform): UserAgent {
  const { text, hint } = PLATFORMS[platform] ?? LINUX;
  const reduced = `${parseInt(browser.version)}.0.0.0`;
  const edge = browser.brand === 'Microsoft Edge' ? ` Edg/${reduced}` : '';
  return {
    userAgent: `Mozilla/5.0 (${text}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/${reduced} Safari/537.36${edge}`,
    userAgentMetadata: {
      fullVersionList: fullVersionList(browser),
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- pages still read it, as `uaFullVersion`
      fullVersion: browser.version,
      platform: hint,
      platformVersion: '',
      architecture: process.arch.startsWith('arm') ? 'arm' : 'x86',
      bitness: process.arch.endsWith('64') ? '64' : '32',
      model: '',
      mobile: false,
      formFactors: ['Desktop'],
    },
  };
}

const GREASE_CHARACTERS = ' (:-./);=?_';
const GREASE_VERSIONS = [8, 99, 24];
/** The positions of the made-up brand, Chromium and the vendor's brand. */
const ORDERS = { withoutBrand: ['01', '10'], withBrand: ['012', '021', '102', '120', '201', '210'] };

/** The brands as `Sec-CH-UA` has them: the major version picks their order, and a made-up one (GREASE). */
function fullVersionList({ version, brand }: ChromiumVersion): Protocol.Emulation.UserAgentBrandVersion[] {
  const major = parseInt(version);
  const pick = <Item>(items: ArrayLike<Item>, offset = 0) => String(items[(major + offset) % items.length]);
  const brands = [
    {
      brand: `Not${pick(GREASE_CHARACTERS)}A${pick(GREASE_CHARACTERS, 1)}Brand`,
      version: `${pick(GREASE_VERSIONS)}.0.0.0`,
    },
    { brand: 'Chromium', version },
    ...(brand ? [{ brand, version }] : []),
  ];
  const order = pick(brand ? ORDERS.withBrand : ORDERS.withoutBrand);
  return brands.flatMap((_, position) => brands[order.indexOf(String(position))] ?? []);
}
