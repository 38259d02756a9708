import { ignore, onAbort } from '../../protocol/abort.ts';
import type { Elicit } from '../../protocol/client/agent-session.ts';
import { invalidArgument } from '../../protocol/errors.ts';
import { verdict } from '../../protocol/grants.ts';
import type { ShownQuestion } from '../../protocol/runs.ts';

interface AskedQuestion extends ShownQuestion {
  session: string;
  /** The tab that it is about, over which the panel shows it. */
  tab: string | undefined;
}

export interface Question extends AskedQuestion {
  /** Whether the agent's MCP client is showing it to the person. */
  isElicited: boolean;
  resolve(answer: string): void;
}

const accepts = ({ kind }: Question, answer: string) => kind === 'question' || verdict.safeParse(answer).success;

/** The questions that wait for the person in one workspace. The first answer to each one wins. */
export class Questions {
  readonly #open = new Map<string, Question>();

  /** `onFirst` gets the tab of each question that comes to the front of the queue. */
  constructor(
    private readonly changed: () => void,
    private readonly onFirst: (tab: string) => void,
  ) {}

  /** Oldest first. */
  get all(): Question[] {
    return [...this.#open.values()];
  }

  get(id: string | null): Question | undefined {
    return this.#open.get(id ?? '');
  }

  /** A permission is also put to the person through `elicit`. Withdraws the question, and rejects, when `signal` aborts. */
  ask(asked: AskedQuestion, elicit: Elicit | undefined, signal: AbortSignal): Promise<string> {
    const closed = new AbortController();
    const close = () => {
      const wasFirst = this.all[0]?.id === asked.id;
      this.#open.delete(asked.id);
      closed.abort();
      if (wasFirst) this.#announceFirst();
      this.changed();
    };
    return new Promise((resolve, reject) => {
      const question: Question = {
        ...asked,
        isElicited: false,
        resolve(answer) {
          stopListening();
          close();
          resolve(answer);
        },
      };
      this.#open.set(asked.id, question);
      if (this.#open.size === 1) this.#announceFirst();
      const stopListening = onAbort(signal, (reason) => {
        close();
        reject(reason);
      });
      if (elicit && asked.kind === 'permission' && !signal.aborted) void this.#elicit(question, elicit, closed.signal);
      this.changed();
    });
  }

  /** Throws, and leaves the question open, if it does not take this answer. */
  answer(question: Question, answer: string): void {
    if (!accepts(question, answer)) {
      const advice = 'It is still open: answer with exactly once, always or deny.';
      throw invalidArgument(`This question asks for a permission. ${advice}`);
    }
    this.answerIfOpen(question.id, answer);
  }

  /** For a panel or the extension, which may still show a question that has been answered since. */
  answerIfOpen(id: string, answer: string): void {
    const question = this.#open.get(id);
    if (question && accepts(question, answer)) question.resolve(answer);
  }

  #announceFirst(): void {
    const tab = this.all[0]?.tab;
    if (tab) this.onFirst(tab);
  }

  async #elicit(question: Question, elicit: Elicit, closed: AbortSignal): Promise<void> {
    question.isElicited = true;
    // A client that cannot ask, or has gone, leaves the question to the panels.
    const answer = await elicit(question.text, closed).catch(ignore);
    question.isElicited = false;
    if (answer) this.answerIfOpen(question.id, answer);
    else if (!closed.aborted) this.changed();
  }
}
