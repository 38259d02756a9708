import { textOf } from '../protocol/result.ts';
import type { Action } from './world/actions.ts';
import { callNumberOf, type Fact } from './world/facts.ts';
import type { Fate } from './fakes/bus.ts';
import type { Work } from './fakes/page.ts';

const MAX_ANSWER_CHARS = 110;

const describeWork = ({ request }: Work) =>
  request.tool === 'pick'
    ? 'picking'
    : `${request.tool} of ${isNaN(callNumberOf(request)) ? 'a run' : `call ${callNumberOf(request)}`}`;

function describeAction({ do: verb, hurry: _, ...details }: Action): string {
  const given = Object.entries<unknown>(details).filter(([, value]) => value !== undefined);
  return [
    '>',
    verb,
    ...given.map(([name, value]) => `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`),
  ].join(' ');
}

function describeFate(fate: Fate): string {
  if (fate.length === 0) return 'is lost';
  return fate.length === 1 ? `is ${fate.join()} ms late` : `comes again after ${fate.slice(1).join()} ms`;
}

function describe(fact: Fact): string | undefined {
  switch (fact.type) {
    case 'action':
      return fact.action.do === 'call' ? undefined : describeAction(fact.action);
    case 'call.sent': {
      const { number, agent, workspace, tool, tab } = fact.call;
      return `> call ${number}: ${agent} in ${workspace} calls ${tool}${tab ? ` on ${tab}` : ''}`;
    }
    case 'call.answered':
      return `  call ${fact.call.number} is answered: ${fact.call.answer ? textOf(fact.call.answer).replace(/\s+/g, ' ').slice(0, MAX_ANSWER_CHARS) : ''}`;
    case 'agent.joined':
      return `  ${fact.agent} joins ${fact.workspace}`;
    case 'page.closing':
      return `  the host closes tab ${fact.page.id}`;
    case 'launch.refused':
      return '  no browser can be launched';
    case 'bus.stalled':
      return '  the bus falls silent';
    case 'bus.replaced':
      return '  the bus is replaced';
    case 'install.began':
      return '  the installer starts';
    case 'install.ended':
      return `  the installer ${fact.isInstalled ? 'succeeds' : 'fails'}`;
    case 'member.serves':
      return `  ${fact.member} serves ${fact.workspace} under lease ${fact.revision}`;
    case 'key.typed':
      return `  a key ${fact.isDelivered ? 'reaches' : 'is kept from'} tab ${fact.page.id}`;
    case 'model.asked':
      return `  the model of ${fact.mark} is asked`;
    case 'model.replied':
      return `  the model of ${fact.mark} replies: ${fact.move}`;
    case 'work.began':
      return `  tab ${fact.work.page.id} begins ${describeWork(fact.work)}`;
    case 'work.ended':
      return `  tab ${fact.work.page.id} ends ${describeWork(fact.work)}: ${fact.work.outcome ?? ''}`;
    case 'message.mishap':
      return `  a message on ${fact.subject} ${describeFate(fact.fate)}`;
    case 'host.started':
    case 'host.ended':
      return `  the ${fact.type.replace('.', ' has ')}`;
    case 'host.reported':
      return `  the host logs: ${fact.what}`;
    default:
      if (!('browser' in fact)) return undefined;
      return `  browser ${fact.browser.id} ${fact.type === 'browser.died' ? 'has' : 'is'} ${fact.type.replace('browser.', '')}`;
  }
}

/** A line for each fact, with its time in seconds. Lines with `>` are the scenario's; the rest followed from them. */
export const timelineOf = (facts: Fact[]): string[] =>
  facts.flatMap((fact) => {
    const words = describe(fact);
    return words ? `${(fact.at / 1000).toFixed(3).padStart(9)} ${words}` : [];
  });
