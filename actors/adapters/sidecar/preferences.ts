import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BROWSER_SCHEMES } from '../../../protocol/prompts.ts';

export const PREFERENCES_FILE = 'Default/Preferences';

/** Settings that have no flag. What is turned off runs on every page or key press, to show UI or to call Google. */
const PREFERENCES = {
  alternate_error_pages: { enabled: false },
  autofill: { profile_enabled: false, credit_card_enabled: false },
  browser: { enable_spellchecking: false },
  credentials_enable_service: false,
  // A link to another app would launch it on this machine, or open a prompt that blocks all input to the tab.
  policy: { url_blocklist: ['*'], url_allowlist: BROWSER_SCHEMES.map((scheme) => `${scheme}:*`) },
  profile: {
    // Allows third-party cookies, as Chrome does by default.
    cookie_controls_mode: 0,
    // Blocks writes through File System Access handles. They would wait on a prompt, and change only an upload's copy.
    default_content_setting_values: { file_system_write_guard: 2 },
  },
  safebrowsing: { enabled: false },
  translate: { enabled: false },
};

export function writePreferences(profile: string, extraRoots: string[] = []): void {
  const file = join(profile, PREFERENCES_FILE);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, JSON.stringify({ ...PREFERENCES, certificates: { ca_certificates: extraRoots } }));
}
