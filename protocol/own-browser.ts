/** The one workspace whose browser is the person's own. Every agent that asks for `browser: 'mine'` joins it. */
export const OWN_BROWSER = 'mine:browser';

/** The `subtype` of a target that the person had open, as against one that we opened in their browser. */
export const BORROWED = 'borrowed';

/** The `reason` of `Inspector.detached` when Chromium has detached the debugger from a tab that still shows a web page. */
export const FOREIGN_FRAME = 'foreign_frame';

/** Chromium lets no extension debug a tab that holds a frame of another extension. */
export const FOREIGN_FRAME_ADVICE =
  'The browser withholds the tab, as it does while another extension, such as a password manager, has a frame in the page. Ask the person to switch that extension off for this site and reload the page, then call again.';

export const DEFAULT_BRIDGE = { port: 17_374, path: '/extension' };
