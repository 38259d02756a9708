/** The one workspace whose browser is the person's own. Every agent that asks for `browser: 'mine'` joins it. */
export const OWN_BROWSER = 'mine:browser';

/** The `subtype` of a target that the person had open, as against one that we opened in their browser. */
export const BORROWED = 'borrowed';

export const DEFAULT_BRIDGE = { port: 17_374, path: '/extension' };
