/** What DevTools' frame posts to the panel when the person presses F12 in it. */
export const DEVTOOLS_CLOSE = 'porthole-devtools-close';
