/** The isolations that this system has without a VM. The tags in vitest.config.mjs mark whole tests by system. */
export const ISOLATIONS = process.platform === 'linux' ? ['sandbox', 'process'] : ['process'];
