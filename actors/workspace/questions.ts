import { ignore, onAbort } from '../../protocol/abort.ts';
import { PortholeError } from '../../protocol/errors.ts';
import { verdict } from '../../protocol/grants.ts';
import type { ShownQuestion } from '../../protocol/runs.ts';
import type { Caller } from '../calls/context/call.ts';

export interface Question extends ShownQuestion {
  /** The id of the workspace in whose browser it arose. */
  workspace: string;
  /** The agent's client is putting it to the person. */
  isElicited: boolean;
  settle(answer: string): void;
}

/** Where the person can answer, in words that follow "They can answer". */
export const whereToAnswer = ({ workspace }: Caller): string =>
  workspace.isOwnBrowser ? "in the Porthole extension's side panel" : 'in the panel, which "porthole open" shows';

/** All that waits for an answer. Each question is answered once, by whoever is first. */
export class Questions {
  readonly #open = new Map<string, Question>();

  constructor(private readonly changed: (workspace: string) => void) {}

  get(id: string | null): Question | undefined {
    return this.#open.get(id ?? '');
  }

  in(workspace: string): Question[] {
    return [...this.#open.values()].filter((question) => question.workspace === workspace);
  }

  /** Withdraws the question, and rejects, when `signal` aborts. */
  ask(caller: Caller, asked: Omit<ShownQuestion, 'asker'>, signal: AbortSignal): Promise<string> {
    const workspace = caller.workspace.id;
    const closed = new AbortController();
    const close = () => {
      this.#open.delete(asked.id);
      closed.abort();
      this.changed(workspace);
    };
    return new Promise((resolve, reject) => {
      const question: Question = {
        ...asked,
        asker: askerOf(caller),
        workspace,
        isElicited: false,
        settle(answer) {
          stopListening();
          close();
          resolve(answer);
        },
      };
      this.#open.set(asked.id, question);
      const stopListening = onAbort(signal, (reason) => {
        close();
        reject(reason);
      });
      if (asked.kind === 'permission' && !signal.aborted) void this.#elicit(question, caller, closed.signal);
      this.changed(workspace);
    });
  }

  /** Throws, and leaves the question open, if it does not take this answer. */
  answer(question: Question, answer: string): void {
    if (question.kind === 'permission' && !verdict.safeParse(answer).success) {
      const advice = 'It is still open: answer with exactly once, always or deny.';
      throw new PortholeError('INVALID_ARGUMENT', `This question asks for a permission. ${advice}`);
    }
    if (this.#open.has(question.id)) question.settle(answer);
  }

  async #elicit(question: Question, { elicit }: Caller, closed: AbortSignal): Promise<void> {
    if (!elicit) return;
    question.isElicited = true;
    // A client that cannot ask, or has gone, leaves the question to the panels.
    const answer = await elicit(question.text, closed).catch(ignore);
    question.isElicited = false;
    if (answer) this.answer(question, answer);
    else if (!closed.aborted) this.changed(question.workspace);
  }
}

export function askerOf({ workspace, session, project }: Caller): string {
  return `${workspace.sessions.get(session)?.agent ?? 'An agent'} in ${project.slice(0, 200).toWellFormed()}`;
}
