/** What `--browser` takes. */
export const BROWSERS = ['sidecar', 'mine', 'desktop'] as const;

/** Returns where the host that owns this browser runs. */
export const hostLocationOf = (browser: (typeof BROWSERS)[number] | undefined): 'local' | 'desktop' | 'fleet' =>
  browser === 'desktop' ? browser : browser !== 'mine' && process.env.PORTHOLE_NATS_URL ? 'fleet' : 'local';
