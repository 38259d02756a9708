/** What `--browser` takes. */
export const BROWSERS = ['sidecar', 'mine', 'desktop'] as const;

/** Returns where the host that owns this browser runs. */
export const hostLocationOf = (
  browser: (typeof BROWSERS)[number] | undefined,
  env = process.env,
): 'local' | 'desktop' | 'fleet' =>
  browser === 'desktop' ? browser : browser !== 'mine' && env.PORTHOLE_NATS_URL ? 'fleet' : 'local';
