/** Parts of Chromium that cost start-up time or memory, or call Google, and that no page can use. */
const UNUSED_FEATURES = [
  'AutofillServerCommunication',
  // Delays a page's timers after each key or click, until the next frame.
  'DeferRendererTasksAfterInput',
  'InitialWebUI',
  // Clones the whole app on macOS at each start, and removes the clone only at an orderly exit.
  'MacAppCodeSignClone',
  'MediaRouter',
  // Edge would sign the profile in to the Windows account.
  'msForceBrowserSignIn',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  // Builds a new frame and compositor for each page of one site.
  'RenderDocument',
  'SpareRendererForSitePerProcess',
  // Causes a sporadic ERR_NO_BUFFER_SPACE.
  'TcpPortRandomizationWin',
  'Translate',
  'WebUIOmniboxAimPopup',
  'WebUIOmniboxPopup',
  'WebUIReloadButton',
];

const USED_FEATURES = [
  // A screenshot then needs one frame, not two.
  'CDPScreenshotNewSurface',
  // A navigation otherwise opens a spare connection. Chromium resends a dropped POST on every idle connection.
  'LoadingPredictorLimitPreconnectSocketCount',
  // On Linux, Chromium does not sandbox its network process, so a separate process costs memory and isolates nothing.
  ...(process.platform === 'linux' ? ['NetworkServiceInProcess2'] : []),
];

export function chromiumFlags({ profile, proxyPort }: { profile: string; proxyPort: number }): string[] {
  return [
    '--headless',
    '--remote-debugging-pipe',
    `--user-data-dir=${profile}`,

    // All traffic goes through the proxy, loopback included. DNS, QUIC and WebRTC must not bypass it.
    `--proxy-server=socks5://127.0.0.1:${proxyPort}`,
    '--proxy-bypass-list=<-loopback>',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    '--disable-quic',
    '--webrtc-ip-handling-policy=disable_non_proxied_udp',

    // On Windows, an elevated Chrome, or an Edge with a compatibility layer, would start itself again without the pipes.
    '--do-not-de-elevate',
    '--edge-skip-compat-layer-relaunch',
    // Chrome for Testing runs this profiler, which can crash it on Windows.
    '--disable-stack-profiler',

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

    // A background tab may be some agent's current tab, so none is throttled.
    '--disable-background-timer-throttling',
    '--disable-backgrounding-occluded-windows',
    '--disable-renderer-backgrounding',

    // CDP does not announce the frames of a page that is restored from the back/forward cache.
    '--disable-back-forward-cache',
    // Otherwise input is dropped until a new page has been painted.
    '--allow-pre-commit-input',

    // These watchdogs would mistake a suspended browser for a hung one.
    '--disable-gpu-watchdog',
    '--disable-hang-monitor',

    // Headless reports no mouse, which switches off hover styles.
    '--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4',
    '--force-color-profile=srgb',
    'about:blank',
  ];
}
