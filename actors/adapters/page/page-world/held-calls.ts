// Headless Chromium dismisses these prompts at once. Each call is held until the host has asked the person, and has set
// the permission, so that the browser's own method gives the page its result.
import type { AskedPermission } from '../../../../protocol/prompts.ts';
import { field, intercept, prototypeOf } from './intercept.ts';
import type { PromptChannel } from './prompt-channel.ts';

const MAX_NOTIFICATION_CHARS = 400;

export function askBeforeCalls(host: PromptChannel): void {
  intercept(window, 'print', (_, proceed) => {
    void host.ask({ feature: 'print' }).then((mayProceed) => mayProceed && proceed());
  });
  intercept(field(globalThis, 'Notification'), 'requestPermission', (_, proceed) =>
    askFor('notifications', host).then(() => proceed()),
  );
  holdGeolocation(host);
  reportNotifications(host);
}

async function askFor(feature: AskedPermission, host: PromptChannel): Promise<unknown> {
  const { featurePolicy } = document as { featurePolicy?: { allowsFeature(name: string): boolean } };
  if (!isSecureContext || (feature === 'geolocation' && featurePolicy?.allowsFeature(feature) === false))
    return host.ask({ feature, standing: 'barred' });
  const isGranted = await navigator.permissions.query({ name: feature }).then(
    ({ state }) => state === 'granted',
    () => false,
  );
  return host.ask({ feature, standing: isGranted ? 'granted' : undefined });
}

function holdGeolocation(host: PromptChannel): void {
  const geolocation = prototypeOf('Geolocation');
  /** `watchPosition` must return an id before the browser has given one. */
  const watches = new Map<unknown, unknown>();
  let lastId = 0;
  intercept(geolocation, 'getCurrentPosition', ([success], proceed) =>
    typeof success === 'function' ? void askFor('geolocation', host).then(() => proceed()) : proceed(),
  );
  intercept(geolocation, 'watchPosition', ([success], proceed) => {
    if (typeof success !== 'function') return proceed();
    const id = (lastId += 1);
    watches.set(id, 0);
    void askFor('geolocation', host).then(() => watches.has(id) && watches.set(id, proceed()));
    return id;
  });
  intercept(geolocation, 'clearWatch', ([id], proceed) => {
    proceed([watches.get(Number(id)) ?? 0]);
    watches.delete(Number(id));
  });
}

function reportNotifications(host: PromptChannel): void {
  if (!('Notification' in globalThis)) return;
  const native = Notification;
  const report = ([title, options]: unknown[]) => {
    if (native.permission !== 'granted') return;
    const parts = [title, field(options, 'body')].filter(Boolean).map(String);
    host.report({ feature: 'notifications', shown: parts.join(' — ').slice(0, MAX_NOTIFICATION_CHARS) });
  };
  native.prototype.constructor = globalThis.Notification = new Proxy(native, {
    construct(target, args, subclass) {
      const notification = Reflect.construct(target, args, subclass) as Notification;
      report(args);
      return notification;
    },
  });
  intercept(prototypeOf('ServiceWorkerRegistration'), 'showNotification', (args, proceed) => {
    report(args);
    return proceed();
  });
}
