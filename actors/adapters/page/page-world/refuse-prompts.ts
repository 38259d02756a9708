// Runs in the main world of each new document. Chromium shows a modal prompt for some web APIs, which CDP neither
// reports nor closes, and drops all input to the tab meanwhile. Such a call ends here as if the prompt was cancelled.
import type { PromptFeature } from '../../../../protocol/prompts.ts';

type Method = (...args: unknown[]) => unknown;

/** An interface, its method, and the name of the error with which a cancelled prompt rejects. */
const MODAL: [string, string, PromptFeature, string][] = [
  ['MediaDevices', 'getDisplayMedia', 'screenShare', 'NotAllowedError'],
  ['PresentationRequest', 'start', 'screenShare', 'NotAllowedError'],
  ['USB', 'requestDevice', 'device', 'NotFoundError'],
  ['Bluetooth', 'requestDevice', 'device', 'NotFoundError'],
  ['Serial', 'requestPort', 'device', 'NotFoundError'],
  ['PaymentRequest', 'show', 'payment', 'AbortError'],
  ['Navigator', 'share', 'share', 'AbortError'],
  ['EyeDropper', 'open', 'eyeDropper', 'AbortError'],
];

const field = (holder: unknown, name: string): unknown =>
  Object(holder) === holder ? Reflect.get(Object(holder), name) : undefined;

const prototypeOf = (name: string) => field(field(globalThis, name), 'prototype');

/** A proxy keeps the method's name, length and native source text. */
function intercept(holder: unknown, name: string, handle: (args: unknown[], proceed: () => unknown) => unknown): void {
  const method = field(holder, name);
  if (typeof method !== 'function') return;
  const apply = (target: Method, self: unknown, args: unknown[]) => handle(args, () => target.apply(self, args));
  Reflect.set(Object(holder), name, new Proxy(method, { apply }));
}

export function refusePrompts(channel: string): void {
  const dispatch = dispatchEvent.bind(window);
  const report = (detail: PromptFeature) => dispatch(new CustomEvent(channel, { detail }));
  const refuse = (feature: PromptFeature, errorName: string) => {
    report(feature);
    return Promise.reject(new DOMException('The prompt was cancelled.', errorName));
  };
  for (const [holder, method, feature, errorName] of MODAL)
    intercept(prototypeOf(holder), method, () => refuse(feature, errorName));
  intercept(prototypeOf('HID'), 'requestDevice', () => refuse('device', 'AbortError').catch(() => []));
  for (const method of ['get', 'create'])
    intercept(prototypeOf('CredentialsContainer'), method, ([options], proceed) => {
      // A conditional request only offers passkeys in a field's autofill, and blocks nothing.
      if (field(options, 'publicKey') && field(options, 'mediation') !== 'conditional')
        return refuse('passkey', 'NotAllowedError');
      if (field(options, 'identity')) return refuse('identity', 'NetworkError');
      return field(options, 'digital') ? refuse('identity', 'NotAllowedError') : proceed();
    });

  // Headless Chromium dismisses the rest by itself, so they are only reported.
  intercept(window, 'print', (_, proceed) => {
    report('print');
    return proceed();
  });
  const reportUnlessGranted = (name: PromptFeature & PermissionName) =>
    void navigator.permissions.query({ name }).then(
      ({ state }) => state === 'granted' || report(name),
      () => report(name),
    );
  const needing = (name: PromptFeature & PermissionName) => (_: unknown[], proceed: () => unknown) => {
    reportUnlessGranted(name);
    return proceed();
  };
  for (const method of ['getCurrentPosition', 'watchPosition'])
    intercept(prototypeOf('Geolocation'), method, needing('geolocation'));
  intercept(field(globalThis, 'Notification'), 'requestPermission', needing('notifications'));
  intercept(prototypeOf('MediaDevices'), 'getUserMedia', (args, proceed) =>
    needing(field(args[0], 'video') ? 'camera' : 'microphone')(args, proceed),
  );
}
