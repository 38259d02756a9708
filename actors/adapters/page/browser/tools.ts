import type { Block } from '../../../../protocol/result.ts';
import { ACTION_TIMEOUT_MS } from '../../../../protocol/tools/definition.ts';
import { pageTools, type PageArgs, type PageCall, type PageToolName } from '../../../../protocol/tools/page-tools.ts';
import { answerDialog } from '../actions/dialog.ts';
import { drag } from '../actions/drag.ts';
import { emulate } from '../actions/emulate.ts';
import { fill } from '../actions/fill.ts';
import { click, hover } from '../actions/pointer.ts';
import { scroll } from '../actions/scroll.ts';
import { select } from '../actions/select.ts';
import { clipboard, pressKey, type } from '../actions/typing.ts';
import { upload } from '../actions/upload.ts';
import { consoleMessages } from '../reading/console.ts';
import { clearNetwork, network, networkSummary } from '../reading/network.ts';
import { navigate, NAVIGATION_TIMEOUT_MS, reload, traverse } from '../navigation/navigate.ts';
import { WAIT_TIMEOUT_MS, waitFor } from '../navigation/wait-for.ts';
import { evaluate, EVALUATE_TIMEOUT_MS } from '../reading/evaluate.ts';
import { getHtml } from '../reading/html.ts';
import { screenshot } from '../reading/screenshot.ts';
import { getLinks, getText } from '../reading/text.ts';
import { snapshot } from '../snapshot/snapshot.ts';
import type { PageOperation } from '../tab/operation.ts';

interface Tool<Name extends PageToolName> {
  run: (call: PageOperation, args: PageArgs<Name>) => Promise<Block[]> | Block[];
  /** Unless the call has its own. */
  timeoutMs?: number;
  /** `logs` needs no page at all. `watch` follows the effect of what it does. */
  uses?: 'logs' | 'watch';
}

const navigation = { timeoutMs: NAVIGATION_TIMEOUT_MS, uses: 'watch' } as const;

const tools: { [Name in PageToolName]: Tool<Name> } = {
  navigate: { run: navigate, ...navigation },
  back: { run: (call) => traverse(call, 'back'), ...navigation },
  forward: { run: (call) => traverse(call, 'forward'), ...navigation },
  reload: { run: reload, ...navigation },
  wait_for: { run: waitFor, timeoutMs: WAIT_TIMEOUT_MS },
  snapshot: { run: snapshot },
  get_text: { run: getText },
  get_html: { run: getHtml },
  get_links: { run: getLinks },
  screenshot: { run: screenshot },
  evaluate: { run: evaluate, timeoutMs: EVALUATE_TIMEOUT_MS },
  emulate: { run: emulate },
  click: { run: click, uses: 'watch' },
  fill: { run: fill, uses: 'watch' },
  type: { run: type, uses: 'watch' },
  press_key: { run: pressKey, uses: 'watch' },
  select: { run: select, uses: 'watch' },
  hover: { run: hover, uses: 'watch' },
  scroll: { run: scroll, uses: 'watch' },
  drag: { run: drag, uses: 'watch' },
  upload: { run: upload, uses: 'watch' },
  dialog: { run: answerDialog, uses: 'watch' },
  clipboard: { run: clipboard, uses: 'watch' },
  console: { run: consoleMessages, uses: 'logs' },
  network: { run: network, uses: 'logs' },
  network_summary: { run: networkSummary, uses: 'logs' },
  clear_network: { run: clearNetwork, uses: 'logs' },
};

export const needsNoPage = ({ tool }: PageCall): boolean => tools[tool].uses === 'logs';

export const runsUnderDialog = ({ tool }: PageCall): boolean => pageTools[tool].turn === 'free';

export const startsWatch = ({ tool }: PageCall): boolean => tools[tool].uses === 'watch';

export const timeoutOf = ({ tool, args }: PageCall): number =>
  ('timeout' in args ? args.timeout : undefined) ?? tools[tool].timeoutMs ?? ACTION_TIMEOUT_MS;

export async function runTool<Name extends PageToolName>(
  call: PageOperation,
  { tool, args }: PageCall<Name>,
): Promise<Block[]> {
  return tools[tool].run(call, args);
}
