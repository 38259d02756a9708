// Runs in the main world of each new document. Chromium shows a modal prompt for some web APIs, which CDP neither
// reports nor closes, and drops all input to the tab meanwhile. Such a call ends here as if the prompt was cancelled.
import type { PromptFeature } from '../../../../protocol/prompts.ts';
import { askBeforeCalls } from './held-calls.ts';
import { field, intercept, prototypeOf } from './intercept.ts';
import { promptChannel } from './prompt-channel.ts';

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

export function refusePrompts(channel: string): void {
  const host = promptChannel(channel);
  const refuse = (feature: PromptFeature, errorName: string) => {
    host.report({ feature });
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

  // Headless Chromium dismisses this prompt by itself, so it is only reported.
  intercept(prototypeOf('MediaDevices'), 'getUserMedia', ([wanted], proceed) => {
    host.report({ feature: field(wanted, 'video') ? 'camera' : 'microphone' });
    return proceed();
  });
  askBeforeCalls(host);
}
