// A workspace's recordings, one for each session at most. The rest of this folder is loaded on first use.
import type { SessionState } from '../../protocol/embedding.ts';
import { PortholeError } from '../../protocol/errors.ts';
import { mapText } from '../../protocol/map-text.ts';
import { count } from '../../protocol/quote.ts';
import { EnteredSecrets } from '../../protocol/redaction/entered-secrets.ts';
import type { Redactor } from '../../protocol/redaction/redactor.ts';
import { Listeners } from '../runtime/listeners.ts';
import type { Recording, RecordingDeps } from './recording.ts';

/** Bounds a workspace's memory, together with each recording's own limits. */
export const MAX_RECORDINGS = 4;

interface RecordingsDeps extends RecordingDeps {
  /** The sessions that a tab belongs to: those that hold it, or else the one whose panel shows it. */
  sessionsOf(tab: string): string[];
  redactor(): Redactor;
}

export class Recordings {
  readonly #bySession = new Map<string, Recording>();
  readonly #flushes: (() => Promise<unknown>)[] = [];
  readonly #agentSecrets = new EnteredSecrets();
  readonly #changes = new Listeners();
  /** Calls its listener when a recording starts, stops, gains a step, is saved or is dropped. */
  readonly watch = this.#changes.watch;

  constructor(readonly deps: RecordingsDeps) {}

  /** The session's recording, running or stopped. */
  of(session: string): Recording | undefined {
    return this.#bySession.get(session);
  }

  isRecording(session: string): boolean {
    return this.of(session)?.isRunning ?? false;
  }

  stateOf(session: string): SessionState['recording'] {
    return this.isRecording(session) ? 'running' : this.of(session)?.unsavedSteps ? 'unsaved' : null;
  }

  /** The session whose running recording takes what the person does in this tab. */
  sessionRecording(tab: string): string | undefined {
    if (this.#bySession.size === 0) return undefined;
    const running = [...this.#bySession.values()].filter(({ isRunning }) => isRunning);
    const owners = this.deps.sessionsOf(tab);
    return (running.find(({ session }) => owners.includes(session)) ?? running.find((each) => each.tab === tab))
      ?.session;
  }

  /** Replaces the session's earlier recording, unless that is still running and has steps that were never saved. */
  async start(session: string, title: string | undefined): Promise<Recording> {
    const { Recording } = await import('./recording.ts');
    const earlier = this.of(session);
    if (earlier?.isRunning && earlier.unsavedSteps > 0) {
      const state = `A recording is already running, with ${count(earlier.unsavedSteps, 'unsaved step')}.`;
      throw new PortholeError('INVALID_ARGUMENT', `${state} Save it, or stop it and start again.`);
    }
    this.#drop(session);
    this.#makeRoom();
    const hooks = { forReaders: this.forReaders, changed: this.#changes.emit, expired: () => this.#drop(session) };
    const recording = new Recording(session, title && this.deps.redactor().report(title), this.deps, hooks);
    this.#bySession.set(session, recording);
    this.#changes.emit();
    return recording;
  }

  /** Step `n` typed this into a secret field. An agent may see its own secret, but a report's readers may not. */
  noteAgentSecret(n: number, text: string): void {
    this.#agentSecrets.enter(String(n), text);
  }

  /** Returns a copy that is fit for a report. The exported test has its own way to name secrets. */
  readonly forReaders = <Data>(data: Data): Data => mapText(data, (text) => this.#agentSecrets.redactor.content(text));

  /** Registers work that ends or completes steps, such as the person's typing. It must be bounded. */
  beforeReading(flush: () => Promise<unknown>): void {
    this.#flushes.push(flush);
  }

  /** Resolves once the session's steps are complete, and the latest has its picture. */
  async flush(session: string): Promise<void> {
    await Promise.all(this.#flushes.map((flush) => flush()));
    await this.of(session)?.pictureTaken;
  }

  async stop(session: string): Promise<void> {
    await this.flush(session);
    this.of(session)?.stop();
  }

  close(): void {
    for (const session of this.#bySession.keys()) this.#drop(session);
  }

  #makeRoom(): void {
    if (this.#bySession.size < MAX_RECORDINGS) return;
    const stopped = [...this.#bySession.values()].filter(({ isRunning }) => !isRunning);
    const oldest = stopped.find(({ unsavedSteps }) => unsavedSteps === 0) ?? stopped[0];
    if (oldest) return this.#drop(oldest.session);
    const advice = 'Try again when one has stopped. Without a start, save still writes a report and a test.';
    throw new PortholeError('LIMIT_REACHED', `${MAX_RECORDINGS} other sessions are recording here. ${advice}`);
  }

  #drop(session: string): void {
    this.of(session)?.discard();
    if (this.#bySession.delete(session)) this.#changes.emit();
  }
}
