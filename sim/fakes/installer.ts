import type { Finding, Installer } from '../../actors/adapters/installer/installer.ts';
import { onAbort } from '../../protocol/abort.ts';
import type { Clock } from '../../protocol/clock.ts';

export const CHECK_MS = 30;

/** What is on the machine, which outlasts its hosts. */
export interface Programs {
  browser: 'installed' | 'missing' | 'blocked';
  isDeclined: boolean;
}

export type InstallFact = { type: 'install.began' } | { type: 'install.ended'; isInstalled: boolean };

export class FakeInstaller implements Installer {
  /** How the next installation goes. */
  next = { takesMs: 0, fails: false };

  constructor(
    private readonly clock: Clock,
    private readonly programs: Programs,
    private readonly note: (fact: InstallFact) => void,
  ) {}

  /** Looks at once and answers later, so the finding can be out of date. */
  check(): Promise<Finding> {
    const { browser, isDeclined } = this.programs;
    const missing = { found: isDeclined ? 'declined' : 'missing', bytes: 1 } as const;
    const finding = browser === 'missing' ? missing : { found: browser, problem: 'It takes a password.' };
    return new Promise((resolve) => this.clock.after(CHECK_MS, () => resolve(finding)));
  }

  rememberDecline(): Promise<void> {
    this.programs.isDeclined = true;
    return Promise.resolve();
  }

  install: Installer['install'] = async (onProgress, signal) => {
    const { takesMs, fails } = this.next;
    this.note({ type: 'install.began' });
    await new Promise<void>((resolve, reject) => {
      onAbort(signal, this.clock.after(takesMs, resolve));
      onAbort(signal, reject);
    });
    onProgress({ doing: 'Installing the browser' });
    if (!fails) this.programs.browser = 'installed';
    this.note({ type: 'install.ended', isInstalled: !fails });
    if (fails) throw new Error('The download failed. Try again.');
  };
}
