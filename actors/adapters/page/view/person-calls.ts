import { z } from 'zod';
import { optional } from '../cdp/session.ts';
import { originOfFrame } from '../frames/origins.ts';
import { Gone, type PageElement, type World } from '../frames/world.ts';
import type { Point } from '../in-page/geometry.ts';
import type { ScreencastClient } from '../live.ts';
import type { Interceptor, Outcome } from '../page-world/person-calls.ts';
import source from '../page-world/person-calls.ts?script';
import type { Tab } from '../tab/tab.ts';
import { dropFiles } from './drop.ts';
import { areaOf } from './hit-test.ts';
import { ACTIVATION_MS, siteNameOf, type Questions } from './questions.ts';

const MAX_ACCEPT_CHARS = 1_000;

const personCall = z.intersection(
  z.object({ id: z.int() }),
  z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('clipboard'), isTextOnly: z.boolean() }),
    z.object({
      kind: z.literal('files'),
      multiple: z.boolean(),
      accept: z.string().max(MAX_ACCEPT_CHARS).catch(''),
      takesFolder: z.boolean(),
    }),
    z.object({ kind: z.literal('write') }),
  ]),
);

const DENIED = { kind: 'reject', name: 'NotAllowedError' } as const;
const CANNOT_WRITE =
  'This page wants to write to files on your computer, which it cannot reach. Use its download or export instead.';
const TAMPERED =
  'An agent has changed this page, so it may not read your clipboard. Reload it, or paste with the keyboard.';

/** What the person pressed. `at` is in the tab's viewport, and is undefined for a key. */
type Pressed = PageElement & { at: Point | undefined };

/**
 * The host's end of page-world/person-calls.ts: a page's own Paste button, and the File System Access pickers. The page
 * can forge a call, and then only raises the question that a real one would.
 */
export class PersonCalls {
  readonly #interceptors = new WeakMap<World, Promise<string>>();

  constructor(
    private readonly tab: Tab,
    private readonly questions: Questions,
  ) {}

  /** Call before a press is sent. Commands that are sent after this resolves reach a document that is listening. */
  async listen(pressed: Pressed, from: ScreencastClient): Promise<void> {
    const { world } = pressed;
    const installing = this.#interceptors.get(world) ?? install(world);
    this.#interceptors.set(world, installing);
    void optional(this.#serve(pressed, await installing, from));
  }

  async #serve(pressed: Pressed, objectId: string, from: ScreencastClient): Promise<void> {
    const invoke = async <Name extends keyof Interceptor>(name: Name, ...args: Parameters<Interceptor[Name]>) => {
      const { result } = await pressed.world.session.send('Runtime.callFunctionOn', {
        objectId,
        functionDeclaration: `function (...args) { return this.${name}(...args) }`,
        arguments: args.map((value) => ({ value })),
        awaitPromise: true,
        returnByValue: true,
      });
      return personCall.safeParse(result.value).data;
    };
    const call = await invoke('next', ACTIVATION_MS);
    if (!call) return;
    const { id, ...asked } = call;
    const settle = async (outcome: Outcome) => {
      await invoke('settle', id, outcome);
    };
    // An agent's action has followed the person's press.
    if (this.tab.watch) return settle({ kind: 'proceed' });
    switch (asked.kind) {
      case 'clipboard':
        return settle(await this.#readClipboard(pressed.world, asked.isTextOnly, from));
      case 'write':
        from.notice(CANNOT_WRITE);
        return settle(DENIED);
      case 'files': {
        const files = (await this.questions.ask(asked))?.files;
        if (!files?.length) return settle({ kind: 'reject', name: 'AbortError' });
        await settle({ kind: 'drop' });
        const at = pressed.at ?? (await cornerOf(pressed));
        if (!(await dropFiles(this.tab, at, files, pressed.world)))
          from.notice('The page moved before it got the files. Choose them again.');
      }
    }
  }

  /** An agent's script could be the caller, or could run while the card is open. */
  async #readClipboard(world: World, isTextOnly: boolean, from: ScreencastClient): Promise<Outcome> {
    const isTampered = () => Boolean(this.tab.privacy.tampering);
    const site = siteNameOf(originOfFrame(world.frame));
    const answer = isTampered() ? undefined : await this.questions.ask({ kind: 'clipboard', site, isTextOnly });
    if (!isTampered()) return answer?.pasted ? { kind: 'paste', pasted: answer.pasted } : DENIED;
    from.notice(TAMPERED);
    return DENIED;
  }
}

async function install({ session, frame }: World): Promise<string> {
  if (!frame.contextId) throw new Gone();
  const expression = `(() => { ${source}; return script.interceptCalls() })()`;
  const { result } = await session.send('Runtime.evaluate', { expression, uniqueContextId: frame.contextId });
  if (!result.objectId) throw new Gone();
  return result.objectId;
}

/** A point of the tab's viewport that is just inside the element. */
async function cornerOf(element: PageElement): Promise<Point> {
  const { x = 0, y = 0 } = (await optional(areaOf(element, 1))) ?? {};
  return { x: Math.max(0, x) + 1, y: Math.max(0, y) + 1 };
}
