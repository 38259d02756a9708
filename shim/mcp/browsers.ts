/** What `--browser` takes. */
export const BROWSERS = ['sidecar', 'mine', 'desktop'] as const;

/** Where the host is that has this browser. */
export const whereIs = (browser: (typeof BROWSERS)[number] | undefined): 'here' | 'desktop' | 'fleet' =>
  browser === 'desktop' ? browser : browser !== 'mine' && process.env.PORTHOLE_NATS_URL ? 'fleet' : 'here';
