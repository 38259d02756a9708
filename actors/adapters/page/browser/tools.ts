import { parseChord } from '../../../../protocol/keys.ts';
import type { Block, ToolOutput } from '../../../../protocol/result.ts';
import { ACTION_TIMEOUT_MS } from '../../../../protocol/tools/definition.ts';
import type { PageArgs, PageCall, PageToolName } from '../../../../protocol/tools/page-tools.ts';
import { answerDialog } from '../actions/dialog.ts';
import { drag } from '../actions/drag.ts';
import { emulate } from '../actions/emulate.ts';
import { fill } from '../actions/fill.ts';
import { click, hover } from '../actions/pointer.ts';
import { scroll } from '../actions/scroll.ts';
import { select } from '../actions/select.ts';
import { clipboard, pressKey, type } from '../actions/typing.ts';
import { upload } from '../actions/upload.ts';
import { audit } from '../audit/audit.ts';
import { consoleMessages } from '../reading/console.ts';
import { clearNetwork, network, networkSummary } from '../reading/network.ts';
import { navigate, NAVIGATION_TIMEOUT_MS, reload, traverse } from '../navigation/navigate.ts';
import { WAIT_TIMEOUT_MS, waitFor } from '../navigation/wait-for.ts';
import { ALL_ROWS_TIMEOUT_MS } from '../reading/all-rows.ts';
import { evaluate, EVALUATE_TIMEOUT_MS } from '../reading/evaluate.ts';
import { getHtml } from '../reading/html.ts';
import { screenshot } from '../reading/screenshot.ts';
import { getLinks, getText } from '../reading/text.ts';
import { snapshot } from '../snapshot/snapshot.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { TargetCheck } from '../driver.ts';
import { triggerOfKey } from '../targets/find-target.ts';
import { inputCheck, TargetChecker } from '../targets/target-check.ts';

type Awaitable<Value> = Value | Promise<Value>;

/** How the driver runs one tool. Every field is required, so that a new tool has to state each. */
interface Tool<Args> {
  run: (operation: PageOperation, args: Args) => Awaitable<ToolOutput>;
  /** Checks the call's target for permission. Returns the arguments to run with: a checked selector becomes a ref. */
  checkTarget: (check: TargetChecker, args: Args) => Promise<Args>;
  /** Applies unless the call has a `timeout`. */
  timeoutMs: number | ((args: Args) => number);
  /** `page` is refused while a dialog is open, and `dialog` is not. `log` also survives a crash or a new dialog. */
  needs: 'page' | 'dialog' | 'log';
  /** The tool starts a `Watch`, which is ended when the call is. */
  startsWatch: boolean;
}

/** A `checkTarget` for a target that no selector names, so that the arguments stay as they are. */
const checking =
  <Args>(checkTarget: (check: TargetChecker, args: Args) => Awaitable<void>) =>
  async (check: TargetChecker, args: Args): Promise<Args> => {
    await checkTarget(check, args);
    return args;
  };

/** The entry of a tool that sends no input, and has no effect to report. */
const reader = <Args>(
  read: (operation: PageOperation, args: Args) => Awaitable<Block[]>,
  needs: 'page' | 'log' = 'page',
): Tool<Args> => ({
  run: async (operation, args) => ({ content: await read(operation, args) }),
  checkTarget: checking((check) => check.address()),
  timeoutMs: ACTION_TIMEOUT_MS,
  needs,
  startsWatch: false,
});

const ifPoint = (check: TargetChecker, { x, y }: { x?: number; y?: number }) =>
  x !== undefined && y !== undefined ? () => check.point({ x, y }) : undefined;

const INPUT = { timeoutMs: ACTION_TIMEOUT_MS, needs: 'page', startsWatch: true } as const;
const NAVIGATION = { ...INPUT, timeoutMs: NAVIGATION_TIMEOUT_MS } as const;

const tools: { [Name in PageToolName]: Tool<PageArgs<Name>> } = {
  navigate: { ...NAVIGATION, run: navigate, checkTarget: checking((check, { url }) => check.address(url)) },
  back: {
    ...NAVIGATION,
    run: (operation, args) => traverse(operation, 'back', args),
    checkTarget: checking((check) => check.historyEntry(-1)),
  },
  forward: {
    ...NAVIGATION,
    run: (operation, args) => traverse(operation, 'forward', args),
    checkTarget: checking((check) => check.historyEntry(1)),
  },
  reload: { ...NAVIGATION, run: reload, checkTarget: checking((check) => check.address()) },
  wait_for: { ...reader(waitFor), timeoutMs: WAIT_TIMEOUT_MS },
  snapshot: reader(snapshot),
  get_text: { ...reader(getText), timeoutMs: ({ all }) => (all ? ALL_ROWS_TIMEOUT_MS : ACTION_TIMEOUT_MS) },
  get_html: reader(getHtml),
  get_links: reader(getLinks),
  screenshot: reader(screenshot),
  audit: reader(audit),
  evaluate: {
    run: async (operation, args) => ({ content: await evaluate(operation, args) }),
    checkTarget: (check, args) => check.selector(args, {}, () => check.document()),
    timeoutMs: EVALUATE_TIMEOUT_MS,
    needs: 'page',
    startsWatch: false,
  },
  emulate: { ...INPUT, startsWatch: false, run: emulate, checkTarget: checking((check) => check.address()) },
  click: {
    ...INPUT,
    run: click,
    checkTarget: (check, args) => check.selector(args, { trigger: 'press' }, ifPoint(check, args)),
  },
  fill: { ...INPUT, run: fill, checkTarget: (check, args) => check.selector(args, { isText: true }) },
  type: {
    ...INPUT,
    run: type,
    checkTarget(check, args) {
      const trigger = /[\r\n]/.test(args.text) ? 'enter' : undefined;
      return check.selector(args, { isText: true, trigger, submits: args.submit });
    },
  },
  press_key: {
    ...INPUT,
    run: pressKey,
    checkTarget: (check, args) => check.selector(args, { trigger: triggerOfKey(parseChord(args.key).key.key) }),
  },
  select: { ...INPUT, run: select, checkTarget: (check, args) => check.selector(args) },
  hover: { ...INPUT, run: hover, checkTarget: (check, args) => check.selector(args, {}, ifPoint(check, args)) },
  scroll: { ...INPUT, run: scroll, checkTarget: (check, args) => check.selector(args, {}, ifPoint(check, args)) },
  drag: {
    ...INPUT,
    run: drag,
    checkTarget: async (check, args) => ({
      ...args,
      from: await check.elementOrPoint(args.from),
      to: await check.elementOrPoint(args.to),
    }),
  },
  upload: { ...INPUT, run: upload, checkTarget: (check, args) => check.selector(args) },
  dialog: { ...INPUT, needs: 'dialog', run: answerDialog, checkTarget: checking((check) => check.dialog()) },
  clipboard: { ...INPUT, run: clipboard, checkTarget: checking((check) => check.focus()) },
  console: reader(consoleMessages, 'log'),
  network: reader(network, 'log'),
  network_summary: reader(networkSummary, 'log'),
  clear_network: reader(clearNetwork, 'log'),
};

export const traitsOf = ({ tool }: PageCall): Pick<Tool<never>, 'needs' | 'startsWatch'> => tools[tool];

export function timeoutOf<Name extends PageToolName>({ tool, args }: PageCall<Name>): number {
  const { timeoutMs } = tools[tool];
  if ('timeout' in args && typeof args.timeout === 'number') return args.timeout;
  return typeof timeoutMs === 'number' ? timeoutMs : timeoutMs(args);
}

/** With a `check`, the target is checked before the tool runs, and again before each press and key. */
export async function runTool<Name extends PageToolName>(
  operation: PageOperation,
  { tool, args }: PageCall<Name>,
  check: TargetCheck | undefined,
): Promise<ToolOutput> {
  const { run, checkTarget } = tools[tool];
  if (!check) return run(operation, args);
  operation.inputCheck = inputCheck(operation, check);
  return run(operation, await checkTarget(new TargetChecker(operation, check), args));
}
