/** Parts of Chromium that cost start-up time or memory, or call Google, and that no page can use. */
const UNUSED_FEATURES = [
  'AutofillServerCommunication',
  // Holds back a page's timers after each key or click, until the next frame.
  'DeferRendererTasksAfterInput',
  'InitialWebUI',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  // Builds a new frame and compositor for each page of one site.
  'RenderDocument',
  'SpareRendererForSitePerProcess',
  'Translate',
  'WebUIOmniboxAimPopup',
  'WebUIOmniboxPopup',
  'WebUIReloadButton',
];

const USED_FEATURES = [
  // A screenshot then needs one frame, not two.
  'CDPScreenshotNewSurface',
  // On Linux, Chromium gives its network process no sandbox, so that process costs memory and keeps nothing apart.
  ...(process.platform === 'linux' ? ['NetworkServiceInProcess2'] : []),
];

export function chromiumFlags({ profile, proxyPort }: { profile: string; proxyPort: number }): string[] {
  return [
    '--headless',
    '--remote-debugging-pipe',
    `--user-data-dir=${profile}`,

    // Everything leaves through the proxy: loopback too, and no name lookup, QUIC or WebRTC around it.
    `--proxy-server=socks5://127.0.0.1:${proxyPort}`,
    '--proxy-bypass-list=<-loopback>',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    '--disable-quic',
    '--webrtc-ip-handling-policy=disable_non_proxied_udp',

    '--no-first-run',
    '--no-default-browser-check',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-component-extensions-with-background-pages',
    '--disable-default-apps',
    '--disable-extensions',
    '--disable-sync',
    '--disable-breakpad',
    '--password-store=basic',
    '--use-mock-keychain',
    '--mute-audio',
    `--disable-features=${UNUSED_FEATURES.join()}`,
    `--enable-features=${USED_FEATURES.join()}`,
    '--disable-field-trial-config',
    '--disable-client-side-phishing-detection',

    // Every tab may be some agent's current one.
    '--disable-background-timer-throttling',
    '--disable-backgrounding-occluded-windows',
    '--disable-renderer-backgrounding',

    // A page that comes back from this cache keeps frames that the protocol does not announce again.
    '--disable-back-forward-cache',
    // Otherwise input is dropped until a new page has been painted.
    '--allow-pre-commit-input',

    // These watchdogs would take a suspension for a hang.
    '--disable-gpu-watchdog',
    '--disable-hang-monitor',

    // Headless reports no mouse, which switches off hover styles.
    '--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4',
    '--force-color-profile=srgb',
    'about:blank',
  ];
}
