// Everything that can happen in a simulation. Workspaces, agents and viewers can have any names. A `tab` is an index modulo the number of
// the workspace's open tabs. An action with no target is a no-op.
import { z } from 'zod';
import { verdict } from '../../protocol/grants.ts';
import { sessionSettings } from '../../protocol/settings.ts';
import { CONNECTION_STATES } from '../fakes/kv-store.ts';
import { MOVES } from '../fakes/model.ts';

export const SIMULATED_TOOLS = [
  ...['navigate', 'snapshot', 'click', 'evaluate', 'wait_for', 'dialog', 'network', 'batch', 'pick_element'],
  ...['new_tab', 'list_tabs', 'activate_tab', 'close_tab', 'downloads'],
  ...['open', 'hide', 'release', 'close', 'handoff', 'status'],
] as const;

/** The last six are the actions of `browser_window`. */
export type SimulatedTool = (typeof SIMULATED_TOOLS)[number];

const [workspace, agent, viewer, member] = [z.string(), z.string(), z.string(), z.string()];
const ms = z.number().min(0);
const count = z.int().min(0);
const tab = count.optional();
const flag = z.boolean().optional();
const by = z.enum(['person', 'agent']);
const settings = z.strictObject(sessionSettings.shape).partial();

/** With `hurry`, the next action comes before this one's messages have been delivered. */
const action = <const Verbs extends readonly string[], Fields extends z.ZodRawShape>(verbs: Verbs, fields: Fields) =>
  z.strictObject({ do: z.enum(verbs), hurry: flag, ...fields });

/** The workspace `mine:browser` is the person's own browser. */
const AGENT_ACTIONS = [
  action(['connect'], { workspace, agent, settings: settings.optional() }),
  // After `loseLink`, as when a relay fails, the agent lives on and its next call reconnects.
  action(['disconnect', 'loseLink'], { workspace, agent }),
  // The agent connects first if needed. `takesMs` is how long the page takes.
  action(['call'], { workspace, agent, tool: z.enum(SIMULATED_TOOLS), takesMs: ms.optional(), tab }),
  // Cancels the agent's oldest unanswered call.
  action(['cancel'], { workspace, agent }),
];

const PERSON_ACTIONS = [
  action(['openPanel', 'closePanel', 'sleep', 'wake'], { workspace, agent }),
  // `null` is the new-session screen.
  action(['focus'], { workspace, agent: agent.nullable() }),
  // `inApp` is a viewer in the `porthole open` app, which follows an agent that arrives.
  action(['watch'], { workspace, viewer, visible: flag, inApp: flag }),
  // `vanish` disconnects without notifying the host.
  action(['leave', 'vanish'], { workspace, viewer }),
  // `touch` is a click, which leaves the caret in a field if `inField`. `type` is a key, typed at the tab on show, or at
  // `tab` by a viewer that has yet to hear of a switch.
  action(['touch', 'takeControl', 'type'], { workspace, viewer, tab, inField: flag }),
  // `showRequest` takes up the oldest request that waits. `keepControl` is a heartbeat of the app.
  action(['showRequest', 'keepControl', 'dismissLapse'], { workspace }),
  action(['showTab'], { workspace, tab }),
  action(['handBack', 'clickElement', 'escape', 'escapeInPage'], { workspace }),
  // `beginNote` starts a note about the tab on show, in which `clickElement` then marks.
  action(['beginNote'], { workspace, viewer }),
  action(['sendNote'], { workspace, agent }),
  action(['cancelNote', 'clearTimeline'], { workspace }),
  action(['askToKeepSignIns'], { workspace, keep: z.boolean() }),
  action(['answerWarning'], { workspace, confirmed: z.boolean() }),
  // Answers the oldest request for permission that comes from an agent's own call, and not from a task.
  action(['permit'], { workspace, answer: verdict }),
];

/** What a page does by itself. `download` begins a download, or makes the running one progress. */
export const PAGE_EVENTS = [
  'openDialog',
  'closeDialog',
  'popUp',
  'closeTab',
  'crashTab',
  'download',
  'finishDownload',
  'slowRequest',
  'finishRequest',
] as const;

/** `blur` takes the caret out of the page's field. */
const PAGE_ACTION = action([...PAGE_EVENTS, 'blur'], { workspace, tab });

const FAULTS = [
  // Without a workspace, the fault hits the spare.
  action(['crashBrowser', 'hangBrowser'], { workspace: workspace.optional() }),
  action(['spoilBoot'], { fault: z.union([z.enum(['fails', 'notInstalled']), z.strictObject({ takesMs: ms })]) }),
  // Affects `count` messages, after letting `skip` pass.
  action(['loseMessages', 'delayMessages', 'repeatMessages'], { count, skip: count.optional(), ms: ms.optional() }),
  // A full disk silences the bus at the journal's next write. `stallBus` does so at once, and for the shims too.
  action(['killHost', 'stopHost', 'fillDisk', 'freeDisk', 'loseJournal', 'stallBus'], {}),
];

const TASK_ACTIONS = [
  action(['task'], {
    ...{ workspace, agent, change: z.enum(['start']), mode: z.enum(['ask', 'act', 'extract']) },
    ...{ moves: z.array(z.enum(MOVES)), takesMs: ms.optional() },
  }),
  // `answer` applies to the workspace's oldest open question, and `stop` to its oldest live run.
  action(['task'], { workspace, agent, change: z.enum(['answer']), answer: verdict, by }),
  action(['task'], { workspace, agent, change: z.enum(['stop']), by }),
];

const INSTALL_ACTIONS = [
  // The person opens a panel, which checks the installation, or refuses its offer.
  action(['install'], { change: z.enum(['check', 'decline']) }),
  action(['install'], { change: z.enum(['agree']), takesMs: ms.optional(), fails: flag }),
  // By other means than the panel, the browser is added, removed, or removed where installing takes a password.
  action(['install'], { change: z.enum(['add', 'remove', 'block']) }),
];

/** `member` is any name for a host of the fleet. */
const FLEET_ACTIONS = [
  action(['fleet'], { member, change: z.enum(['start', 'stop', 'kill', 'freeze', 'thaw', 'drain']) }),
  action(['fleet'], { member, change: z.enum(['link']), link: z.enum(CONNECTION_STATES) }),
  // An agent's request for its workspace reaches this host.
  action(['fleet'], { member, change: z.enum(['ask']), workspace }),
  // The host's agents stop using their browsers (`rest`), or disconnect (`leave`).
  action(['fleet'], { member, change: z.enum(['rest', 'leave']) }),
];

export const ACTIONS = [
  ...[...AGENT_ACTIONS, ...PERSON_ACTIONS, PAGE_ACTION, ...FAULTS],
  ...[...TASK_ACTIONS, ...INSTALL_ACTIONS, ...FLEET_ACTIONS],
  action(['wait'], { ms }),
  // Advances to the `nth` deadline from now, or a millisecond before or after it.
  action(['jump'], { nth: count, offsetMs: z.literal([-1, 0, 1]) }),
  // Replays the journal and compares it with the live states, once the run has settled.
  action(['auditJournal'], {}),
];

export type AgentAction = z.input<(typeof AGENT_ACTIONS)[number]>;
export type PersonAction = z.input<(typeof PERSON_ACTIONS)[number]>;
export type PageAction = z.input<typeof PAGE_ACTION>;
export type Fault = z.input<(typeof FAULTS)[number]>;
export type TaskAction = z.input<(typeof TASK_ACTIONS)[number]>;
export type InstallAction = z.input<(typeof INSTALL_ACTIONS)[number]>;
export type FleetAction = z.input<(typeof FLEET_ACTIONS)[number]>;
export type Action = z.input<(typeof ACTIONS)[number]>;
