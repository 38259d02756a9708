// What DevTools may ask of the browser. Whole domains are left out unless they keep to one tab, so a domain that a
// later Chromium adds is refused.

// prettier-ignore
const DOMAINS = new Set([
  'Accessibility', 'Animation', 'Audits', 'CSS', 'CacheStorage', 'DOM', 'DOMDebugger', 'DOMSnapshot', 'DOMStorage',
  'Debugger', 'Emulation', 'EventBreakpoints', 'HeapProfiler', 'IO', 'IndexedDB', 'Inspector', 'LayerTree', 'Log',
  'Media', 'Network', 'Overlay', 'Page', 'Performance', 'Profiler', 'Runtime', 'Security',
]);

const ALSO_ALLOWED = /^Storage\.(getStorageKey|getStorageKeyForFrame|getUsageAndQuota|untrack\w+ForStorageKey)$/;

/** Chromium runs these in the tab's own browser context, but for any origin. They may name only one that the tab shows. */
const TAKES_STORAGE =
  /^Storage\.(setStorageBucketTracking|track(IndexedDB|CacheStorage)ForStorageKey|clearDataFor(Origin|StorageKey)|deleteStorageBucket)$/;

const REFUSED = [
  // These reach files.
  /^DOM\.(setFileInputFiles|getFileInfo)$/,
  /^Page\.(setDownloadBehavior|setInterceptFileChooserDialog|handleFileChooser|addCompilationCache)$/,
  // These reach other tabs' data, or the whole browser.
  /^Network\.(getAllCookies|clearBrowserCookies|setRequestInterception|continueInterceptedRequest)$/,
  /^Security\.(setIgnoreCertificateErrors|setOverrideCertificateErrors|handleCertificateError)$/,
  // The panel decides the size of the page.
  /^(Emulation|Page)\.(setDeviceMetricsOverride|clearDeviceMetricsOverride|setVisibleSize|startScreen\w+)$/,
];

const TAKES_ADDRESS = /^(Page\.navigate|Network\.loadNetworkResource)$/;

type Params = Record<string, unknown>;

/** A storage key is an origin and a slash, followed by `^` and its partition if it has one. */
function originsNamedIn({ origin, storageKey, bucket }: Params): string[] {
  const ofBucket = bucket instanceof Object && 'storageKey' in bucket ? bucket.storageKey : undefined;
  return [origin, storageKey, ofBucket].flatMap((named) =>
    typeof named === 'string' ? named.replace(/\/(\^.*)?$/, '') : [],
  );
}

/** Returns the parameters with which a command may run, or undefined if it is refused. */
export function permitted(
  method: string,
  params: Params,
  isOwnOrigin: (origin: string) => boolean,
): Params | undefined {
  if (method === 'Target.setAutoAttach') {
    // Only the tab's own frames and workers, and none of them ever waits for a viewer.
    const filter = [{ type: 'iframe' }, { type: 'worker' }];
    return { autoAttach: true, waitForDebuggerOnStart: false, flatten: true, filter };
  }
  if (TAKES_STORAGE.test(method)) {
    const origins = originsNamedIn(params);
    return origins.length && origins.every(isOwnOrigin) ? params : undefined;
  }
  if (TAKES_ADDRESS.test(method)) return /^https?:\/\//i.test(String(params.url)) ? params : undefined;
  const isKnown = DOMAINS.has(/^(\w+)\.\w+$/.exec(method)?.[1] ?? '') || ALSO_ALLOWED.test(method);
  return isKnown && !REFUSED.some((pattern) => pattern.test(method)) ? params : undefined;
}
