import type { Environment } from '../../../protocol/config/home.ts';

/** What Chromium needs in order to find its libraries, fonts, language, time zone and setuid sandbox. */
const EVERYWHERE = /^(PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ|TZDIR|FONTCONFIG_(FILE|PATH))$/;
const ON_LINUX = /^(LD_LIBRARY_PATH|CHROME_DEVEL_SANDBOX|XDG_RUNTIME_DIR|XDG_DATA_DIRS)$/;
const ON_WINDOWS =
  /^(Path|SystemRoot|SystemDrive|windir|ProgramData|ProgramFiles(\(x86\))?|(LOCAL)?APPDATA|USERPROFILE|TEMP|TMP)$/i;

/** The variables that a Chromium outside a sandbox gets. The host's environment is an agent's, and may hold its keys. */
export function chromiumEnvironment(env: Environment = process.env): Environment {
  const allowed = [EVERYWHERE, process.platform === 'win32' ? ON_WINDOWS : ON_LINUX];
  return Object.fromEntries(Object.entries(env).filter(([name]) => allowed.some((pattern) => pattern.test(name))));
}
