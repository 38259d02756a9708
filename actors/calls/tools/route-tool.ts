import { invalidArgument } from '../../../protocol/errors.ts';
import type { HttpHeaders } from '../../../protocol/observations.ts';
import { count, quote } from '../../../protocol/quote.ts';
import { maskHeader } from '../../../protocol/redaction/http.ts';
import { text, type ToolOutput } from '../../../protocol/result.ts';
import { formatRoute, type Route } from '../../../protocol/routes.ts';
import type { WorkspaceArgs } from '../../../protocol/tools/workspace-tools.ts';
import { outputOfAction } from '../../adapters/page/text/action-text.ts';
import { personHasControl } from '../../tab/refusals.ts';
import { isUsedUp } from '../../workspace/route-table.ts';
import type { Call } from '../context/call.ts';
import { currentTabOf } from '../context/use-tab.ts';
import { methodOf, ruleOf } from './route-arguments.ts';

type Args = WorkspaceArgs<'route'>;

const masked = (headers: HttpHeaders): HttpHeaders =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, maskHeader(name, value)]));

/** A step's copy of a route, which may reach a recording. */
const withoutCredentials = ({ response, requestHeaders, ...route }: Route): Route => ({
  ...route,
  response: response && { ...response, headers: masked(response.headers) },
  requestHeaders: requestHeaders && masked(requestHeaders),
});

/** Takes no lease: rules are kept outside the browser, so they neither start nor wake one. */
export async function route(args: Args, call: Call): Promise<ToolOutput> {
  const { action = 'add' } = args;
  if (action === 'list') return { content: [text(listing(call))] };
  const output = action === 'add' ? await add(args, call) : remove(args, call);
  call.workspace.browser?.refreshRoutes();
  return output;
}

async function add(args: Args, call: Call): Promise<ToolOutput> {
  const { workspace, session, files, deadline } = call;
  const { route: added, body } = await deadline.race(ruleOf(args, files));
  const tab = currentTabOf(call) ?? '';
  if (workspace.control.state.context.tabs.includes(tab)) throw personHasControl();
  workspace.browser?.tabs.get(tab)?.requireRoutable?.();
  workspace.routes.of(session).add(added, body);
  return outputOfAction({ verb: 'route', route: withoutCredentials(added) }, coverageNotes(call));
}

function remove({ action, url, method }: Args, call: Call): ToolOutput {
  if (action === 'remove' && url === undefined)
    throw invalidArgument('remove needs the url of a rule. Give it as it was added, or use action "clear".');
  const wanted = methodOf(method);
  const isNamed = (route: Route) => (url ?? route.url) === route.url && (wanted ?? route.method) === route.method;
  const routes = call.workspace.routes.of(call.session).remove(isNamed);
  if (url !== undefined && !routes.length)
    throw invalidArgument(
      `No rule has the url ${quote(url, 200)}${wanted ? ` and the method ${wanted}` : ''}.\n${listing(call)}\nGive a url as it is listed, or use action "clear".`,
    );
  return outputOfAction({ verb: 'unroute', routes: routes.map(withoutCredentials) });
}

function listing(call: Call): string {
  const rules = call.workspace.routes.of(call.session).all.toReversed();
  if (!rules.length) return 'No rules.';
  const lines = rules.map(
    (rule) =>
      `  ${formatRoute(rule.route)} (matched ${count(rule.hits, 'request')}${isUsedUp(rule) ? ', used up' : ''})`,
  );
  return ['Rules, the latest first:', ...lines, ...coverageNotes(call)].join('\n');
}

function coverageNotes(call: Call): string[] {
  const { workspace, session } = call;
  const tab = currentTabOf(call);
  const rules = tab === undefined ? undefined : workspace.browser?.tabs.get(tab)?.routeRules;
  if (tab === undefined || rules === workspace.routes.of(session)) return [];
  return [`Tab ${tab} is the person's or another session's, so your rules do not apply in it. Use browser_new_tab.`];
}
