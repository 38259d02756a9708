import {
  ModelBusy,
  type Conversation,
  type Delegation,
  type Extraction,
  type Reply,
} from '../../actors/adapters/model/delegation.ts';
import { onAbort } from '../../protocol/abort.ts';
import type { Clock } from '../../protocol/clock.ts';
import { PortholeError } from '../../protocol/errors.ts';
import { isSameGrant, type Grant } from '../../protocol/grants.ts';
import { settings } from '../../protocol/settings.ts';

/** What a simulated model does when it is asked. `silent` never answers, and `flood` calls more tools than a run may. */
export const MOVES = ['read', 'click', 'both', 'ask', 'unknown', 'flood', 'misfit', 'busy', 'fail', 'silent'] as const;
export type Move = (typeof MOVES)[number];

export type ModelFact =
  | { type: 'model.asked'; mark: string; signal: AbortSignal }
  | { type: 'model.replied'; mark: string; move: string; calls: number };

const THINKING_MS = 10;
const FLOOD_CALLS = 70;
const FITS = 'fits';

const SAVED = settings.parse({ ownBrowserTools: true });

/** A task is a mark, and then the model's moves. After the last, the model concludes. */
export class FakeDelegation implements Delegation {
  readonly #grants: Grant[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly note: (fact: ModelFact) => void,
  ) {}

  converse: Delegation['converse'] = (_model, { task }) => {
    const [mark = '', ...moves] = task.split(' ');
    const conversation: Conversation = {
      next: async (signal) => {
        const move = moves.shift() ?? 'done';
        this.note({ type: 'model.asked', mark, signal });
        await new Promise<void>((resolve, reject) => {
          if (move !== 'silent') onAbort(signal, this.clock.after(THINKING_MS, resolve));
          onAbort(signal, reject);
        });
        const reply = replyTo(move, mark);
        this.note({ type: 'model.replied', mark, move, calls: reply instanceof Error ? 0 : reply.calls.length });
        if (reply instanceof Error) throw reply;
        return reply;
      },
      report: () => undefined,
      say: () => undefined,
    };
    return Promise.resolve(conversation);
  };

  checkModel = (): Promise<void> => Promise.resolve();

  compile = (): Promise<Extraction> =>
    Promise.resolve((reply) => (reply.startsWith(FITS) ? { value: reply } : { fault: reply }));

  savedFor: Delegation['savedFor'] = () => SAVED;

  isGranted(grant: Grant): boolean {
    return this.#grants.some((kept) => isSameGrant(kept, grant));
  }

  keep(grant: Grant): void {
    this.#grants.push(grant);
  }
}

function replyTo(move: string, mark: string): Reply | Error {
  const call = (tool: string) => ({ id: mark, tool, args: { selector: `#${mark}` } });
  const calling = (...tools: string[]) => ({ text: '', calls: tools.map(call) });
  switch (move) {
    case 'read':
      return calling('browser_snapshot');
    case 'click':
      return calling('browser_click');
    case 'both':
      return calling('browser_snapshot', 'browser_click');
    case 'unknown':
      return calling(mark);
    case 'flood':
      return calling(...Array.from({ length: FLOOD_CALLS }, () => mark));
    case 'ask':
      return { text: '', calls: [{ id: mark, tool: 'ask_user', args: { question: mark } }] };
    case 'misfit':
      return { text: mark, calls: [] };
    case 'busy':
      return new ModelBusy('The model is busy. Wait.');
    case 'fail':
      return new PortholeError('MODEL_FAILED', 'The model failed. Use another.');
    default:
      return { text: `${FITS} ${mark}`, calls: [] };
  }
}
