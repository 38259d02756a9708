import type { InstallState } from '../../../protocol/panel-state.ts';
import type { Places } from '../programs/programs.ts';

/** `declined` is a missing browser that the person has refused before, and `blocked` one that the panel cannot install. */
export type Finding =
  { found: 'installed' } | { found: 'missing' | 'declined'; bytes: number } | { found: 'blocked'; problem: string };

export type InstallProgress = Omit<Extract<InstallState, { stage: 'running' }>, 'stage'>;

/** Installing the browser, as the actors see it. */
export interface Installer {
  check(): Promise<Finding>;
  /** Remembers, for every home on this machine, that the person has refused the offer. */
  rememberDecline(): Promise<void>;
  /** Rejects with what was tried and how to mend it. */
  install(onProgress: (progress: InstallProgress) => void, signal: AbortSignal): Promise<void>;
}

/** Loads no code until a panel asks about the installation. */
export function lazyInstaller(places: Places): Installer {
  const load = async () => (await import('./machine-installer.ts')).machineInstaller(places);
  return {
    check: async () => (await load()).check(),
    rememberDecline: async () => (await load()).rememberDecline(),
    install: async (...given) => (await load()).install(...given),
  };
}
