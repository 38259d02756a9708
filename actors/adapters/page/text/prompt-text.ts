import type { Prompt, PromptFeature } from '../../../../protocol/prompts.ts';
import { oneLine } from '../../../../protocol/quote.ts';
import { maskAddresses } from '../../../../protocol/redaction/addresses.ts';

export const HTTP_AUTH_ADVICE =
  'Navigate to it as http://user:password@host. They answer the challenge, for that origin only, and are taken out of the address.';

const ASKED_FOR: Record<Exclude<PromptFeature, 'appLink' | 'httpAuth'>, string> = {
  passkey: 'a passkey or security key',
  identity: "the browser's account chooser (FedCM)",
  screenShare: 'screen sharing',
  device: 'a USB, HID, serial or Bluetooth device',
  payment: "the browser's payment sheet",
  share: 'the share sheet',
  eyeDropper: 'the colour picker',
  print: 'the print dialog',
  geolocation: 'permission to know the location',
  notifications: 'permission to show notifications',
  camera: 'permission to use the camera',
  microphone: 'permission to use the microphone',
};

export function formatPrompt({ feature, url = '' }: Prompt): string {
  const address = oneLine(maskAddresses(url));
  if (feature === 'appLink') return `Refused: the page tried to open another app, with ${address}.`;
  if (feature === 'httpAuth')
    return `Refused: ${address} asked a frame or request for a user name and a password. ${HTTP_AUTH_ADVICE}`;
  if (url) return `Refused: the page asked for ${ASKED_FOR[feature]}, which the person has blocked for ${address}.`;
  const refusal = `Refused: the page asked for ${ASKED_FOR[feature]}. To the page, the prompt was dismissed.`;
  if (feature === 'geolocation') return `${refusal} To allow it, give browser_emulate a geolocation.`;
  return feature === 'notifications' ? `${refusal} To allow it, give browser_emulate permissions.` : refusal;
}
