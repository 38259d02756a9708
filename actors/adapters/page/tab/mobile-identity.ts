// How an emulated phone or tablet names itself: its user agent, `navigator.platform` and client hints.
import type { Protocol } from 'devtools-protocol';

export type MobileSystem = 'iPhone' | 'iPad' | 'Android';

type Identity = Protocol.Emulation.SetUserAgentOverrideRequest;

/** For a browser that did not say which version it is. */
const FALLBACK_CHROME = '140';

const HINTS = { architecture: '', bitness: '', mobile: true, wow64: false };

/** The client hints that a request has without being asked, where they differ from a desktop's. */
export const defaultHints = (system: MobileSystem): Record<string, string> => ({
  'sec-ch-ua-mobile': '?1',
  ...(system === 'Android'
    ? { 'sec-ch-ua-platform': '"Android"' }
    : { 'sec-ch-ua-platform': '"iOS"', 'sec-ch-ua': '' }),
});

/** An Android device runs the same version of Chrome as `own`, the browser's identity as a desktop. */
export function mobileIdentity(system: MobileSystem, model: string, own: Identity): Identity {
  const formFactors = [system === 'iPad' ? 'Tablet' : 'Mobile'];
  if (system !== 'Android') {
    const os = system === 'iPad' ? 'iPad; CPU OS' : 'iPhone; CPU iPhone OS';
    const platform = { platform: 'iOS', platformVersion: '18.0', model: system };
    return {
      userAgent: `Mozilla/5.0 (${os} 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1`,
      platform: system,
      userAgentMetadata: { ...HINTS, ...platform, formFactors, brands: [], fullVersionList: [] },
    };
  }
  const version = /Chrome\/(\d+)/.exec(own.userAgent)?.[1] ?? FALLBACK_CHROME;
  const platform = { platform: 'Android', platformVersion: '14.0.0', model };
  return {
    userAgent: `Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/${version}.0.0.0 Mobile Safari/537.36`,
    platform: 'Linux armv81',
    userAgentMetadata: { ...own.userAgentMetadata, ...HINTS, ...platform, formFactors },
  };
}
