import { randomUUID } from 'node:crypto';
import { Script } from 'node:vm';
import type { Protocol } from 'devtools-protocol';
import { z } from 'zod';
import { messageOf, PortholeError } from '../../../protocol/errors.ts';
import { text, type Block } from '../../../protocol/result.ts';
import type { PageArgs } from '../../../protocol/tools/page-tools.ts';
import { TOO_LARGE } from '../cdp/framing.ts';
import { previewOf } from '../logs/console-text.ts';
import { positionsIn } from '../logs/source-maps.ts';
import { unstick } from '../navigation/unstick.ts';
import serializer from '../page-world/serialize.ts?script';
import type { Call } from '../tab/call.ts';
import type { Frame } from '../tab/frames.ts';
import { matchBlocks, reading } from '../tab/locate.ts';
import { within } from '../tab/waiting.ts';
import { asGone, Gone, type PageElement } from '../tab/world.ts';
import { PAGE_CHARS } from '../text/paging.ts';
import { oneLine } from '../text/quote.ts';

export const EVALUATE_TIMEOUT_MS = 10_000;

const FINISH = `((value, element) => { ${serializer}; return script.finish(value, element, ${PAGE_CHARS}) })`;

/** Hands an element to the next script by a name that nobody can guess, and that is gone once it has been read. */
const LEND = `function (key) {
  Object.defineProperty(globalThis, key, { configurable: true, get: () => (delete globalThis[key], this) });
}`;

const serialized = z.object({ json: z.string().max(2 * PAGE_CHARS), cut: z.boolean() });

type Outcome = Protocol.Runtime.EvaluateResponse;

export async function evaluate(call: Call, { expression, selector }: PageArgs<'evaluate'>): Promise<Block[]> {
  const lent =
    selector && (await reading(call, selector, async (_, found) => found && { found, key: await lend(call, found) }));
  const frame = lent ? lent.found.world.frame : call.tab.frames.main;
  const binding = lent ? `const element = globalThis[${JSON.stringify(lent.key)}];` : '';
  const running = run(frame, expression, binding, lent ? lent.found : undefined).catch((error: unknown) => {
    throw failureOf(error);
  });
  const outcome = await within(call.remainingMs, call.wait(running), () => undefined);
  if (!outcome) throw await timedOut(call);
  if (outcome.exceptionDetails) throw await thrown(call, outcome.exceptionDetails);
  const value = serialized.safeParse(outcome.result.value).data;
  if (!value) throw new PortholeError('EVALUATION_FAILED', 'The value could not be read. Return a simpler one.');
  const note = `The value was cut at ${PAGE_CHARS} characters, where it shows "…". Return a part of it, as with slice().`;
  return [text(value.json), ...(value.cut ? [text(note)] : []), ...matchBlocks(lent ? lent.found : undefined)];
}

async function lend(call: Call, { world, id }: PageElement): Promise<string> {
  const key = randomUUID();
  const params = { functionDeclaration: LEND, arguments: [{ value: key }] };
  await call.answer(
    world.withPageHandle(id, (objectId) => world.session.send('Runtime.callFunctionOn', { objectId, ...params })),
  );
  return key;
}

/** Only compiles, to tell an expression from statements. Nothing that an agent sends is ever run on the host. */
function compiles(source: string): boolean {
  try {
    return new Script(source) instanceof Script;
  } catch {
    return false;
  }
}

async function run(frame: Frame, code: string, binding: string, element: PageElement | undefined): Promise<Outcome> {
  const { session } = frame;
  const options = { uniqueContextId: frame.parent && frame.contextId, awaitPromise: true, userGesture: true };
  const inOneGo = (value: string) =>
    session.send('Runtime.evaluate', {
      ...options,
      returnByValue: true,
      expression: `(async () => { ${binding} return ${FINISH}(${value}, ${element ? 'element' : 'undefined'}) })()`,
    });
  const bare = code.replace(/[\s;]+$/, '');
  if (compiles(`async () => (${bare}\n)`) && compiles(`async () => [${bare}\n]`)) return inOneGo(`(${bare}\n)`);
  // The console's own mode allows `await` and gives the last statement's value. The block keeps names from leaking.
  const objectGroup = randomUUID();
  try {
    const expression = `{ ${binding}\n${code}\n}`;
    const outcome = await session.send('Runtime.evaluate', { ...options, expression, replMode: true, objectGroup });
    const { result, exceptionDetails } = outcome;
    if (result.description?.startsWith('SyntaxError: Illegal return'))
      return await inOneGo(`(async () => { ${code}\n})()`);
    return exceptionDetails ? outcome : await finish(frame, result);
  } finally {
    session.tell('Runtime.releaseObjectGroup', { objectGroup });
  }
}

function finish({ session, contextId }: Frame, result: Protocol.Runtime.RemoteObject): Promise<Outcome> {
  const { objectId, unserializableValue } = result;
  const value: unknown = typeof result.value === 'string' ? result.value.slice(0, PAGE_CHARS + 1) : result.value;
  return session.send('Runtime.callFunctionOn', {
    ...(objectId ? { objectId } : { uniqueContextId: contextId }),
    functionDeclaration: FINISH,
    arguments: [{ objectId, unserializableValue, value }],
    awaitPromise: true,
    returnByValue: true,
  });
}

function failureOf(error: unknown): PortholeError {
  const failed = (message: string) => new PortholeError('EVALUATION_FAILED', message, { cause: error });
  if (messageOf(error) === TOO_LARGE) return failed('The value is too large to read. Return a part of it.');
  if (asGone(error) instanceof Gone)
    return failed('The page navigated before the script gave a value. See where it is with browser_snapshot.');
  return failed(`${oneLine(messageOf(error))}. Change the expression and try again.`);
}

async function thrown({ tab }: Call, { exception, text }: Protocol.Runtime.ExceptionDetails): Promise<PortholeError> {
  const [position] = positionsIn(exception?.description ?? '');
  const place = position ? ` (at ${await tab.sourceMaps.describe(position)})` : '';
  const said = oneLine(exception ? previewOf(exception) : text, 2_000);
  return new PortholeError('EVALUATION_FAILED', `The script threw ${said}${place}. Mend it and try again.`);
}

async function timedOut(call: Call): Promise<PortholeError> {
  const { pending } = call.tab.frames.main;
  const start = `The script gave no value within ${call.timeoutMs} ms.`;
  if (pending) return new PortholeError('TIMEOUT', `${start} The tab is loading ${oneLine(pending.url)}: wait for it.`);
  // An endless loop would otherwise leave the page of no use to the next call.
  await call.wait(unstick(call.tab));
  return new PortholeError('TIMEOUT', `${start} Pass a longer timeout, or use browser_reload if the page is stuck.`);
}
