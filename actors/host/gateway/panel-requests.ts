import { lineageOf } from '../../../machines/projections/workspace-model.ts';
import type { PanelState, WaitingRequest } from '../../../protocol/panel-state.ts';
import { clip } from '../../../protocol/quote.ts';
import type { ShownQuestion } from '../../../protocol/runs.ts';
import type { PersonRequest } from '../../control/attention.ts';
import type { Question } from '../../workspace/questions.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { agentName } from './workspace-state.ts';

const MAX_PROMPT_CHARS = 1_000;
const MAX_LISTED_REQUESTS = 50;

type Requests = Pick<PanelState, 'handoff' | 'pick' | 'waiting'> & { question?: ShownQuestion };

/** Sorts what agents want of the person into what is shown over its own tab, and what only gets a badge. */
export function requestsOf(workspace: Workspace): Requests {
  const { attention, picker, questions, model, source } = workspace;
  const { active, queued } = attention;
  const describe = ({ session, prompt }: Pick<PersonRequest, 'session' | 'prompt'>) => ({
    agent: agentName(workspace, session),
    prompt: prompt && clip(prompt, MAX_PROMPT_CHARS),
  });
  const isOpen = (tab: string | undefined) => model.tabs.some(({ id }) => id === tab);

  const isHere = ({ tab }: Question) => !source.isShownInPanel || !isOpen(tab) || tab === model.onShow;
  const question = questions.all.find(isHere);
  const isHandoffHere =
    active?.kind === 'handoff' && (lineageOf(model, model.onShow).includes(active.tab) || !isOpen(active.tab));
  const isPicking = active?.kind === 'pick' && picker.state.matches('picking');

  const listed = (request: PersonRequest): WaitingRequest => {
    const { request: id, kind, tab } = request;
    return { id, kind, tab, ...describe(request), canShow: !active || active === request };
  };
  const waiting = [
    ...(active?.kind === 'handoff' && !isHandoffHere ? [listed(active)] : []),
    ...queued.map(listed),
    ...questions.all
      .filter((other) => other !== question)
      .map((other): WaitingRequest => {
        const { id, tab, session, text } = other;
        return { id, kind: 'question', tab, ...describe({ session, prompt: text }), canShow: !isHere(other) };
      }),
  ];
  return {
    handoff: isHandoffHere ? describe(active) : undefined,
    pick: isPicking ? { tab: active.tab, ...describe(active) } : undefined,
    question: question && {
      id: question.id,
      run: question.run,
      kind: question.kind,
      asker: question.asker,
      text: question.text,
    },
    waiting: waiting.slice(0, MAX_LISTED_REQUESTS),
  };
}
