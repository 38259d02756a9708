// The prompts of the browser's own that a page can ask for. Nobody can see one in a headless browser.

export const PROMPT_FEATURES = [
  'appLink',
  'httpAuth',
  'passkey',
  'identity',
  'screenShare',
  'device',
  'payment',
  'share',
  'eyeDropper',
  'print',
  'geolocation',
  'notifications',
  'camera',
  'microphone',
] as const;

export type PromptFeature = (typeof PROMPT_FEATURES)[number];

/** What a page can be granted. The camera and the microphone would be the person's real ones, so they are not here. */
export const SITE_PERMISSIONS = ['geolocation', 'notifications', 'clipboard-read', 'clipboard-write'] as const;

export type SitePermission = (typeof SITE_PERMISSIONS)[number];

/** What a page can ask the person for. */
export const ASKED_PERMISSIONS = ['geolocation', 'notifications'] as const;

export type AskedPermission = (typeof ASKED_PERMISSIONS)[number];

export interface Position {
  latitude: number;
  longitude: number;
}

/** The person's answer for one origin and user. An allowed location comes with the position that they gave. */
export interface PermissionChoice {
  name: AskedPermission;
  isAllowed: boolean;
  position?: Position;
}

export interface Prompt {
  feature: PromptFeature;
  /** The app link, the origin that asked for HTTP sign-in, or the origin for which the person has blocked the feature. */
  url?: string;
}

/** Chromium loads these itself, and hands any other scheme to another app. */
export const BROWSER_SCHEMES = [
  'http',
  'https',
  'file',
  'data',
  'blob',
  'about',
  'javascript',
  'filesystem',
  'view-source',
  'devtools',
  'chrome',
  'chrome-error',
  'chrome-extension',
  'chrome-untrusted',
];

export function isAppLink(url: string): boolean {
  const scheme = /^\s*([a-z][a-z\d+.-]*):/i.exec(url)?.[1];
  return scheme !== undefined && !BROWSER_SCHEMES.includes(scheme.toLowerCase());
}
