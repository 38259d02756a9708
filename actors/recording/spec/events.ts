// What an action set off that a test must listen for beforehand: dialogs, responses, errors, downloads and pop-ups.
import {
  hasFailed,
  isApiRequest,
  ofKind,
  type NetworkRequest,
  type Observation,
} from '../../../protocol/observations.ts';
import type { Step } from '../../../protocol/steps.ts';
import { steadyPart, steadyPieces } from '../../../protocol/volatile-text.ts';
import { steadyAddress } from './assertions.ts';
import type { Script } from './script.ts';
import { call, Code, comment, escapeRegExp, regExp } from './syntax.ts';
import type { Tabs, TestTab } from './tabs.ts';

/** The statements that go before an action, and after it. */
interface Listening {
  before: string[];
  after: string[];
}

const AS_RECORDED = comment('This went wrong when it was recorded. Change the assertion once that is mended.');

/** `steps` are an action and the answers to its dialogs. `isShown` says that the page's own change is asserted. */
export function listeningFor(script: Script, tabs: Tabs, tab: TestTab, steps: Step[], isShown: boolean): Listening {
  const observations = steps.flatMap(({ effect }) => effect?.observations ?? []);
  const late = steps.flatMap((step) => step.late?.map(({ observation }) => observation) ?? []);
  const isNavigation = steps[0]?.replay?.inputs.every(({ kind }) => kind === 'goto') ?? true;
  const all = [
    dialogs(script, tab, steps),
    ...(isNavigation
      ? []
      : [response(script, tab, observations, late, isShown), uncaughtError(script, tab, observations)]),
    ...ofKind(observations, 'download')
      .slice(0, 1)
      .map(({ name }) => download(script, tab, name)),
    ...ofKind(observations, 'popup.opened')
      .slice(0, 1)
      .map((opened) => popup(script, tabs, tab, opened)),
  ];
  return { before: all.flatMap((each) => each?.before ?? []), after: all.flatMap((each) => each?.after ?? []) };
}

function dialogs(script: Script, { page }: TestTab, steps: Step[]): Listening | undefined {
  const answers = steps.flatMap(({ replay }) => replay?.inputs.filter((input) => input.kind === 'answer') ?? []);
  if (!answers.length) return undefined;
  const name = script.variable('dialogs');
  const given = answers.map(({ isAccepted, value }) => (isAccepted && value ? script.entered(value) : isAccepted));
  const messages = answers.map(({ message }) => {
    const part = steadyPart(message, script) ?? '';
    return part === message ? part : new Code(call('expect.stringContaining', part));
  });
  return {
    before: [`const ${name} = ${call(script.helper('answerDialogs'), new Code(page), ...given)};`],
    after: [`${call(`expect(await ${name}).toEqual`, messages)};`],
  };
}

/** One request at most: a write, or else a read that failed, was mocked or is all that the action is known to do. */
function response(
  script: Script,
  { page }: TestTab,
  observations: Observation[],
  late: Observation[],
  isShown: boolean,
) {
  const hostOf = (url = '') =>
    URL.parse(url)?.hostname.replace('127.0.0.1', 'localhost').split('.').slice(-2).join('.');
  const requests = ofKind(observations, 'request.began')
    .map(({ request }) => latest(request, late))
    .filter((each) => isApiRequest(each) && !each.cancelled && each.failure === undefined && each.method !== 'OPTIONS')
    // Another site's request is analytics or the like, which a test must not depend on.
    .filter(({ url, isMocked }) => isMocked ?? hostOf(url) === hostOf(script.origin))
    .filter(({ url }) => !/\/(__|@vite\/|_next\/)/.test(url));
  const request =
    requests.find(({ method }) => method !== 'GET') ??
    requests.find((each) => hasFailed(each) || each.isMocked === true || !isShown);
  const path = request && URL.parse(request.url)?.pathname;
  if (!path) return undefined;
  const { method, status, isMocked } = request;
  const isAnswered = status !== undefined && status !== 304;
  const subject = path.split('/').findLast((part) => /^[a-z-]+$/i.test(part)) ?? '';
  const name = script.variable(`${subject} ${isAnswered ? 'response' : 'request'}`);
  const listen = call(
    script.helper(isAnswered ? 'responseTo' : 'requestTo'),
    new Code(page),
    method,
    steadyAddress(script, path),
  );
  const assertion = isAnswered ? `${call(`expect((await ${name}).status()).toBe`, status)};` : `await ${name};`;
  return {
    before: [`const ${name} = ${listen};`],
    after: [...(Number(status) >= 500 && !isMocked ? [AS_RECORDED] : []), assertion],
  };
}

/** A request that was pending when its step ended may have been answered since. */
function latest(request: NetworkRequest, late: Observation[]): NetworkRequest {
  const ends = ofKind(late, 'request.began', 'request.ended', 'request.failed');
  return (
    ends.findLast((each) => each.request.id === request.id && each.request.url === request.url)?.request ?? request
  );
}

function uncaughtError(script: Script, { page }: TestTab, observations: Observation[]): Listening | undefined {
  const thrown = ofKind(observations, 'console.error').find(({ message }) => message.source === 'uncaught');
  const [firstLine = ''] = thrown?.message.text.split('\n', 1) ?? [];
  const message = steadyPart(firstLine.replace(/^Uncaught (\(in promise\) )?(\w*(Error|Exception): )?/, ''), script);
  if (!message) return undefined;
  const name = script.variable('error');
  return {
    before: [`const ${name} = ${page}.waitForEvent('pageerror');`],
    after: [AS_RECORDED, `${call(`expect((await ${name}).message).toContain`, message)};`],
  };
}

function download(script: Script, { page }: TestTab, file: string): Listening {
  const name = script.variable('download');
  // The browser numbers a file whose name it has saved before.
  const pieces = steadyPieces(file.replace(/ \(\d+\)(?=\.\w+$|$)/, ''), script);
  const matcher =
    pieces.length === 1 ? call('toBe', pieces[0]) : call('toMatch', regExp(pieces.map(escapeRegExp).join('.+')));
  return {
    before: [`const ${name} = ${page}.waitForEvent('download');`],
    after: [`expect((await ${name}).suggestedFilename()).${matcher};`],
  };
}

function popup(script: Script, tabs: Tabs, opener: TestTab, { tab, url, isClosed }: Observation<'popup.opened'>) {
  if (isClosed) return undefined;
  const { page } = tabs.addPopup(tab, opener);
  const opening = script.variable(`${page} opened`);
  const address = /^https?:/.test(url) && steadyAddress(script, script.relative(url));
  return {
    // A link that is opened with a modifier key has no opener, and so is no `popup` event.
    before: [`const ${opening} = ${opener.page}.context().waitForEvent('page');`],
    after: [
      `const ${page} = await ${opening};`,
      ...(address ? [`await ${call(`expect(${page}).toHaveURL`, address)};`] : []),
    ],
  };
}
