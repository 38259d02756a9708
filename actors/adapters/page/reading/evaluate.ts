import { randomUUID } from 'node:crypto';
import type { Protocol } from 'devtools-protocol';
import { z } from 'zod';
import { messageOf, PortholeError, toPortholeError } from '../../../../protocol/errors.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { TOO_LARGE } from '../../../../protocol/transport/cdp-framing.ts';
import { previewOf } from '../logs/console-text.ts';
import { positionsIn } from '../logs/source-maps.ts';
import { unstick } from '../tab/unstick.ts';
import serializer from '../page-world/serialize.ts?script';
import { serialize, type Serialized } from '../page-world/serialize.ts';
import { settle } from '../page-world/settle.ts';
import { mayChangePage } from './script-effects.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Frame } from '../frames/frames.ts';
import { matchBlocks, reading } from '../tab/locate.ts';
import { asGone, Gone, type PageElement } from '../frames/world.ts';
import { oneLine } from '../../../../protocol/quote.ts';
import { isJson } from '../../../../protocol/redaction/redactor.ts';
import { saveText } from './save-text.ts';
import { asExpression } from './script-form.ts';

export const EVALUATE_TIMEOUT_MS = 10_000;

const MAX_SAVED_CHARS = 10_000_000;

/** This source is compiled with every script, so it is inlined without a bundle's wrapper. */
const SETTLE = `(${String(settle)})`;
const SERIALIZE = `(value, maxChars) => { ${serializer}; return script.serialize(value, maxChars, true) }`;

/** Exposes an element to the next script under an unguessable global, which deletes itself when read. */
const EXPOSE_ELEMENT = `function (key) {
  Object.defineProperty(globalThis, key, { configurable: true, get: () => (delete globalThis[key], this) });
}`;

const serialized = z.object({ json: z.string(), cut: z.boolean() });

interface Script {
  code: string;
  /** The global that holds `element`, if there is one. */
  elementKey: string | undefined;
  /** The value is cut at this length. */
  maxChars: number;
}

type Outcome = Protocol.Runtime.EvaluateResponse;

export async function evaluate(
  operation: PageOperation,
  { expression, selector, path, overwrite }: PageArgs<'evaluate'>,
): Promise<Block[]> {
  const exposed = selector
    ? await reading(
        operation,
        selector,
        async (_, element) => element && { element, key: await exposeElement(operation, element) },
      )
    : undefined;
  await admit(operation);
  if (mayChangePage(expression))
    operation.replay.inputs = [
      { kind: 'unexportable', reason: 'A script was run. If it changed the page, add it by hand' },
    ];
  const after = matchBlocks(exposed?.element);
  const maxBytes = operation.pageSize(after);
  const script = { code: expression, elementKey: exposed?.key, maxChars: path ? MAX_SAVED_CHARS : maxBytes };
  const running = valueOf(exposed?.element.world.frame ?? operation.tab.frames.main, script);
  const value = await operation.awaitReply(running, operation.remainingMs).catch(async (error: unknown) => {
    throw error instanceof PortholeError && error.code === 'TIMEOUT' && !operation.deadline.signal.aborted
      ? await timedOut(operation)
      : error;
  });
  if ('exceptionDetails' in value) throw await thrown(operation, value.exceptionDetails);
  if (path) return [await saveValue(operation, value, { path, overwrite }), ...after];
  const { json, cut } = withinBytes(value, maxBytes);
  const note = `The value was cut at ${maxBytes} bytes, where it shows "…". Return a part of it, or pass path to save it whole.`;
  return [text(json), ...(cut ? [text(note)] : []), ...after];
}

/** The page cuts a value by its characters, and one can take three bytes. */
function withinBytes(value: Serialized, maxBytes: number): Serialized {
  if (Buffer.byteLength(value.json) <= maxBytes || !isJson(value.json)) return value;
  return serialize(JSON.parse(value.json), maxBytes, false, (json) => Buffer.byteLength(json));
}

/** A string is saved as it is, such as CSV or SVG, unless the file is JSON and the string is not. */
async function saveValue(
  operation: PageOperation,
  { json, cut }: Serialized,
  file: { path: string; overwrite?: boolean },
) {
  const ran = 'The script ran, but its value was not saved.';
  if (cut)
    throw new PortholeError('LIMIT_REACHED', `${ran} It has over ${MAX_SAVED_CHARS} characters. Save it in parts.`);
  const value: unknown = json.startsWith('"') ? JSON.parse(json) : undefined;
  const isRaw = typeof value === 'string' && (!/\.json$/i.test(file.path) || isJsonDocument(value));
  return saveText(operation, isRaw ? value : `${json}\n`, file).catch((error: unknown) => {
    const { code, message } = toPortholeError(error);
    throw new PortholeError(code, `${ran} ${message}`, { cause: error });
  });
}

const isJsonDocument = (text: string) => /^\s*[[{]/.test(text) && isJson(text);

/** The person's last keys may yet turn out to have entered a secret, so the decision waits for them. */
async function admit(operation: PageOperation): Promise<void> {
  const { privacy } = operation.tab;
  while (privacy.awaitsInput && (await operation.mayRetry()));
  privacy.admitScript();
}

async function exposeElement(operation: PageOperation, { world, id }: PageElement): Promise<string> {
  const key = randomUUID();
  const params = { functionDeclaration: EXPOSE_ELEMENT, arguments: [{ value: key }] };
  await operation.awaitReply(
    world.withPageHandle(id, (objectId) => world.session.send('Runtime.callFunctionOn', { objectId, ...params })),
  );
  return key;
}

/** Runs the script. A value that is plain JSON, as most are, takes one round trip. */
async function run(frame: Frame, { code, elementKey, maxChars }: Script, objectGroup: string): Promise<Outcome> {
  const { session } = frame;
  const options = {
    uniqueContextId: frame.parent && frame.contextId,
    objectGroup,
    awaitPromise: true,
    userGesture: true,
  };
  const binding = elementKey ? `const element = globalThis[${JSON.stringify(elementKey)}];` : '';
  const settled = (value: string) => {
    const expression = `(async () => { ${binding} return ${SETTLE}(${value}, ${binding ? 'element' : 'undefined'}, ${maxChars}) })()`;
    return session.send('Runtime.evaluate', { ...options, expression });
  };
  const value = asExpression(code);
  if (value) return settled(value);
  // REPL mode allows top-level `await` and returns the last statement's value. The block keeps names from leaking.
  const outcome = await session.send('Runtime.evaluate', {
    ...options,
    expression: `{ ${binding}\n${code}\n}`,
    replMode: true,
  });
  const { objectId, description } = outcome.result;
  if (description?.startsWith('SyntaxError: Illegal return')) return settled(`(async () => { ${code}\n})()`);
  if (outcome.exceptionDetails || !objectId) return outcome;
  return session.send('Runtime.callFunctionOn', {
    objectId,
    functionDeclaration: SETTLE,
    arguments: [{ objectId }, {}, { value: maxChars }],
    awaitPromise: true,
  });
}

async function valueOf(
  frame: Frame,
  script: Script,
): Promise<Serialized | { exceptionDetails: Protocol.Runtime.ExceptionDetails }> {
  const { session } = frame;
  const objectGroup = randomUUID();
  let holdsObjects = true;
  try {
    const { result, exceptionDetails } = await run(frame, script, objectGroup);
    if (exceptionDetails) return { exceptionDetails };
    const { objectId, unserializableValue } = result;
    holdsObjects = objectId !== undefined;
    if (!objectId)
      return serialize(
        unserializableValue === '-0' ? 0 : (unserializableValue?.replace(/(?<=\d)n$/, '') ?? result.value),
        script.maxChars,
        false,
      );
    const params = {
      objectId,
      functionDeclaration: SERIALIZE,
      arguments: [{ objectId }, { value: script.maxChars }],
      returnByValue: true,
    };
    const value = serialized.parse((await session.send('Runtime.callFunctionOn', params)).result.value);
    // The serializer runs among the page's own scripts, which can defeat its limit.
    if (value.json.length > 2 * script.maxChars) throw new Error(TOO_LARGE);
    return value;
  } catch (error) {
    throw failureOf(error);
  } finally {
    if (holdsObjects) session.sendMayFail('Runtime.releaseObjectGroup', { objectGroup });
  }
}

function failureOf(error: unknown): PortholeError {
  const failed = (message: string) => new PortholeError('EVALUATION_FAILED', message, { cause: error });
  if (messageOf(error) === TOO_LARGE) return failed('The value is too large to read. Return a part of it.');
  if (asGone(error) instanceof Gone)
    return failed('The page navigated before the script gave a value. See where it is with browser_snapshot.');
  return failed(`${oneLine(messageOf(error))}. Change the expression and try again.`);
}

async function thrown(
  { tab }: PageOperation,
  { exception, text }: Protocol.Runtime.ExceptionDetails,
): Promise<PortholeError> {
  const [position] = positionsIn(exception?.description ?? '');
  const place = position ? ` (at ${await tab.sourceMaps.describe(position)})` : '';
  const said = oneLine(exception ? previewOf(exception) : text, 2_000);
  return new PortholeError('EVALUATION_FAILED', `The script threw ${said}${place}. Fix it and try again.`);
}

async function timedOut(operation: PageOperation): Promise<PortholeError> {
  const { pending } = operation.tab.frames.main;
  const start = `The script gave no value within ${operation.timeoutMs} ms.`;
  if (pending) return new PortholeError('TIMEOUT', `${start} The tab is loading ${oneLine(pending.url)}: wait for it.`);
  // An endless loop would otherwise leave the page of no use to the next call.
  await unstick(operation);
  return new PortholeError('TIMEOUT', `${start} Pass a longer timeout, or use browser_reload if the page is stuck.`);
}
