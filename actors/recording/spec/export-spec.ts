// Writes a session's steps as a `@playwright/test` file. It does no I/O, and the steps have been redacted already.
import type { Action, Step } from '../../../protocol/steps.ts';
import { formatAction } from '../../adapters/page/text/action-text.ts';
import { formatCheck } from './assertions.ts';
import { emulate, followScreen } from './emulation.ts';
import { listeningFor } from './events.ts';
import { awaited, formatInput } from './inputs.ts';
import { plan, usesPage, type Planned } from './plan.ts';
import { Script, Unexportable } from './script.ts';
import { formatStorage } from './storage.ts';
import { call, comment } from './syntax.ts';
import { Tabs, type TestTab } from './tabs.ts';

/** Playwright's own timeouts for an assertion and for a test. */
const EXPECT_TIMEOUT_MS = 5_000;
const TEST_TIMEOUT_MS = 30_000;

/** How much slower than the recording a run may be. */
const SLACK = 3;

const TRAVERSALS = { reload: 'reload', back: 'goBack', forward: 'goForward' };

interface ExportedSpec {
  source: string;
  /** The steps that the test lacks, by `Step.n`. Failed attempts and reads are not among them. */
  unexported: { step: number; reason: string }[];
  /** The environment variables that the test needs, for secrets. */
  envNames: string[];
}

export function exportSpec(steps: readonly Step[], { title }: { title: string }): ExportedSpec {
  const script = new Script();
  const tabs = new Tabs(script);
  const unexported: ExportedSpec['unexported'] = [];
  const planned = plan(steps);
  const tookMs = planned.reduce((sum, { step }) => sum + (usesPage(step) ? step.tookMs : 0), 0);
  if (SLACK * tookMs > TEST_TIMEOUT_MS) script.add(`${call('test.setTimeout', allowanceFor(tookMs))};`, '');
  // A mock may come before the first page, and needs to know the base URL.
  for (const { step } of planned) script.relative(firstAddressOf(step) ?? '');

  let lastNote: string | undefined;
  const note = (text: string) => {
    if (text !== lastNote) script.add(comment(text));
    lastNote = text;
  };
  for (const each of planned) {
    try {
      if (writeStep(script, tabs, each)) lastNote = undefined;
      if (each.isOutdated) note("The app's code changed after this, so what it showed then is not asserted.");
    } catch (error) {
      if (!(error instanceof Unexportable)) throw error;
      const { n, effect } = each.step;
      unexported.push({ step: n, reason: error.message });
      note(`Not exported: ${effect ? `${formatAction(effect.action).replace(/ @e\d+/g, '')}. ` : ''}${error.message}.`);
    }
  }
  tabs.closeContexts();
  return { source: script.render(title), unexported, envNames: script.envNames };
}

const allowanceFor = (tookMs: number) => Math.ceil((SLACK * tookMs) / EXPECT_TIMEOUT_MS) * EXPECT_TIMEOUT_MS;

function firstAddressOf({ replay }: Step): string | undefined {
  const [first] = replay?.inputs ?? [];
  return first?.kind === 'goto' ? first.url : first && replay?.page?.url;
}

/** Returns whether the step has a part in the test. */
function writeStep(script: Script, tabs: Tabs, planned: Planned): boolean {
  const { tool, tab: id, target, effect, replay, result } = planned.step;
  const action = effect?.action;
  if (result?.kind === 'handoff' && result.ending === 'handedBack')
    throw new Unexportable('The person took control here. For a sign-in, load a saved storageState instead');
  if (tool === 'window' && target === 'close') tabs.forgetBrowser();
  else if (action?.verb === 'route') tabs.route(action.route);
  else if (action?.verb === 'unroute') tabs.unroute(action.routes);
  else if (action?.verb === 'closeTab') tabs.close(action.tab);
  else if (action?.verb === 'emulate' && id)
    emulate(script, tabs, pageFor(script, tabs, planned.step), action.settings, replay?.device);
  else if (
    action?.verb === 'saveStorage' ||
    action?.verb === 'loadStorage' ||
    action?.verb === 'setStorage' ||
    action?.verb === 'clearStorage'
  )
    script.add(...formatStorage(script, tabs, action));
  else return writePageStep(script, tabs, planned);
  return true;
}

/** The step's tab. One that the test meets in the middle of its life is first taken to where it was. */
function pageFor(script: Script, tabs: Tabs, { tab: id = '', effect, replay }: Step): TestTab {
  const isNew = !tabs.has(id);
  if (isNew) script.endParagraph();
  const tab = tabs.get(id, effect?.action.verb === 'openTab' ? effect.action.user : replay?.page?.user);
  const url = replay?.page?.url ?? 'about:blank';
  // An emulation sets all of this itself.
  if (replay?.page && effect?.action.verb !== 'emulate') followScreen(script, tabs, tab, replay.page);
  if (tab.isBlank && url !== 'about:blank' && replay?.inputs[0]?.kind !== 'goto') {
    script.add(comment('The steps begin on a page that was already open, so what led to it is not here.'));
    script.add(...formatInput(script, tab, { kind: 'goto', url }));
    tab.isBlank = false;
  }
  return tab;
}

function writePageStep(script: Script, tabs: Tabs, { step, answers, checks }: Planned): boolean {
  const { tool, effect, replay, tookMs } = step;
  const verb = effect?.action.verb;
  const inputs = replay?.inputs ?? [];
  const traversal = verb === 'reload' || verb === 'back' || verb === 'forward' ? TRAVERSALS[verb] : undefined;
  if (!inputs.length && !checks.length && !traversal && verb !== 'openTab') return false;
  const tab = pageFor(script, tabs, step);
  const statements = traversal
    ? formatTraversal(tab.page, traversal, effect?.action)
    : inputs.flatMap((input) => formatInput(script, tab, input));
  if (statements.length) tab.isBlank = false;
  if (inputs.some(({ kind }) => kind !== 'goto')) tab.context.hasInput = true;

  const timeout = tool === 'wait_for' && SLACK * tookMs > EXPECT_TIMEOUT_MS ? allowanceFor(tookMs) : undefined;
  const assertions = [...new Set(checks.flatMap((check) => formatCheck(script, tab.page, check, timeout) ?? []))];
  const { before, after } = listeningFor(script, tabs, tab, [step, ...answers], assertions.length > 0);
  script.add(...before, ...statements);
  script.assert(...after, ...assertions);
  return true;
}

/** Playwright's `reload` sends a POST again without asking. Its `goBack` fails on a form's result that is not cached. */
function formatTraversal(page: string, method: string, action: Action | undefined): string[] {
  const plain = awaited(`${page}.${method}()`);
  if (!action || !('hasResubmitted' in action)) return [plain];
  if (method === TRAVERSALS.reload) return ['// This sends the form again.', plain];
  return [
    "// The form's result is not cached, so showing it sends the form again.",
    `await Promise.allSettled([${page}.waitForEvent('load'), ${page}.${method}()]);`,
    `if (${page}.url().startsWith('chrome-error:')) await ${page}.reload();`,
  ];
}
