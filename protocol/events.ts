// Every event that a chart can receive. Only ids, enums, flags and numbers are here, so the journal can hold no page data. These are stored
// names: `stage` is the presence chart, `session.told` means that a notice was delivered, and `patienceMs` is how long a call waits for the
// person.
import { z } from 'zod';
import { isolation, network } from './settings.ts';

export const id = z.string().regex(/^[a-z0-9_-]{1,40}$/);
const count = z.number().min(0);
const flag = z.boolean();

/**
 * How a call shares its tab. `exclusive` waits for earlier calls and blocks later ones; `ordered` waits but blocks
 * none; `free` needs no answer from the page, so it runs at once, even under a dialog.
 */
export const turn = z.enum(['exclusive', 'ordered', 'free']);
export type Turn = z.infer<typeof turn>;

/** Why a workspace no longer has the browser that it had. */
export const loss = z.enum([
  'idle',
  'closed',
  'crashed',
  'hung',
  'settingChanged',
  'hostEnded',
  'outOfMemory',
  'displaced',
]);
export type Loss = z.infer<typeof loss>;

/** A model can ask for a tool by any name, and only those that exist are journalled. */
const stepTool = z.string().regex(/^(unknown|ask_user|browser_[a-z_]{1,30})$/);

const spec = { isolation, network };
const browserGone = { 'browser.gone': { loss } };

const EVENTS = {
  host: {
    'client.joined': {},
    'client.left': {},
    'browser.launched': {},
    'browser.removed': {},
    /** A workspace's timeline has got its first step, or has lost its last. */
    'timeline.changed': { isEmpty: flag },
  },
  bus: {
    'check.requested': {},
    'probe.returned': {},
    'replace.finished': {},
  },
  install: {
    'found.installed': {},
    'found.missing': {},
    'found.declined': {},
    'found.blocked': {},
    'person.agreed': {},
    'person.declined': {},
    'install.succeeded': {},
    'install.failed': {},
  },
  pool: {
    'workspace.changed': { workspace: id, wanting: flag, isNew: flag },
    'browser.started': { isolation },
    'spare.wanted': { workspace: id, isolation },
    'spare.ready': { browser: id },
    'spare.failed': { browser: id },
  },
  workspace: {
    /** With `hadPage`, the session's shim remembers a page that has gone. `isTold` is whether it has had the notice of that. */
    'session.joined': { session: id, durable: flag, hadPage: flag, loss: loss.optional(), isTold: flag.optional() },
    'session.left': { session: id },
    'session.forgotten': { session: id },
    'session.served': { session: id },
    'session.told': { session: id },
    /** The session has come back, and the tab that it was on has closed meanwhile. */
    'session.missedTab': { session: id },
    'page.replaced': { session: id },
    /** Without `owns`, the session may read the tab, which stays the person's. */
    'tab.assigned': { session: id, tab: id, owns: flag },
    'tab.claimed': { tab: id },
    /** The session that owned this tab has left. */
    'tab.abandoned': { tab: id },
    'tab.opened': { tab: id, opener: id.nullable() },
    'tab.shown': { tab: id },
    'tab.closed': { tab: id },
    'refs.reserved': { upTo: count },
    'profile.changed': { keep: flag },
    /** Sent only for the person's own browser. */
    'run.ended': {},
    'browser.starting': {},
    'browser.started': { browser: id, ...spec },
    'browser.failed': {},
    ...browserGone,
  },
  vm: {
    'use.began': { lease: id, forMs: count, ...spec },
    'use.ended': { lease: id },
    'use.expired': { lease: id },
    'spare.given': { browser: id, isolation },
    'spare.refused': {},
    'boot.succeeded': {},
    'boot.failed': { cause: z.enum(['notInstalled', 'error']) },
    'wake.finished': {},
    'probe.answered': {},
    'browser.exited': {},
    'destroy.requested': { loss: loss.optional() },
    /** Unlike `destroy.requested`, this leaves a browser that is in use. */
    'detach.requested': {},
    'destroy.finished': {},
    'profile.changed': { keep: flag },
  },
  tab: {
    'call.queued': { call: id, turn, acts: flag, navigates: flag, patienceMs: count },
    'call.ended': { call: id },
    'dialog.opened': {},
    'dialog.closed': {},
    'page.crashed': {},
    'page.recovered': {},
    'page.closed': {},
    'person.touched': {},
    'control.held': {},
    'control.released': {},
    ...browserGone,
  },
  panel: {
    'agent.called': {},
    'agent.hid': {},
    'agent.released': {},
    'person.opened': {},
    'person.closed': {},
    'session.slept': {},
    'session.woke': {},
    'spotlight.on': {},
    'spotlight.off': {},
    'browser.started': {},
    ...browserGone,
  },
  stage: {
    'session.focused': { session: id.nullable() },
    'session.forgotten': { session: id },
    'viewer.seen': { viewer: id, visible: flag },
    'viewer.left': { viewer: id },
  },
  picker: {
    'pick.requested': { call: id, tab: id },
    'pick.clicked': { call: id },
    'pick.abandoned': { call: id },
    'pick.escaped': {},
    'note.began': { tab: id },
    'note.ended': {},
    'tab.closed': { tab: id },
  },
  control: {
    'handoff.requested': { call: id, tab: id },
    'handoff.renewed': { call: id },
    'handoff.withdrawn': {},
    'person.took': { viewer: id, tab: id },
    'person.touched': { viewer: id, tab: id },
    'person.handedBack': {},
    'person.nearby': {},
    'lapse.seen': {},
    'viewer.disconnected': { viewer: id },
    'viewer.returned': { viewer: id },
    'tab.opened': { tab: id, opener: id.nullable() },
    ...browserGone,
  },
  attention: {
    'person.chose': { tab: id },
    'person.touched': { viewer: id, tab: id },
    'person.lookedAway': {},
    'person.accepted': { request: id },
    /** `tab` is the one that is on show. */
    'person.handedBack': { tab: id.nullable() },
    'caret.left': {},
    'control.taken': {},
    'control.released': {},
    'app.joined': { viewer: id },
    'viewer.left': { viewer: id },
    /** `isFollowed` is false while the focused session is another one, with a tab of its own. */
    'agent.switched': { tab: id, isFollowed: flag },
    'agent.acted': { tab: id },
    /** The focused session has no agent, and this one has just begun to work. */
    'agent.arrived': { session: id },
    /** An agent would close or replace this tab, or with null, hide or destroy them all. */
    'agent.wouldRemove': { tab: id.nullable() },
    'request.made': { request: id, kind: z.enum(['handoff', 'pick']), tab: id },
    'request.expired': { request: id },
    'request.ended': { request: id, isHandedBack: flag },
    'tab.opened': { tab: id, opener: id },
    'tab.closed': { tab: id, opener: id.nullable() },
    ...browserGone,
  },
  run: {
    'model.called': { count },
    'model.concluded': {},
    'model.misfit': {},
    'model.busy': { afterMs: count },
    'model.failed': {},
    'step.began': { tool: stepTool },
    'step.ended': {},
    'question.asked': { question: id },
    'question.answered': { question: id },
    'run.paused': {},
    'run.resumed': {},
    'run.aborted': {},
    'tab.lost': {},
    ...browserGone,
  },
  lease: {
    'renewal.succeeded': { forMs: count },
    'renewal.failed': {},
    'renewal.refused': {},
    'drain.requested': {},
    'drain.finished': {},
  },
  profile: {
    'change.asked': { keep: flag },
    'change.answered': { confirmed: flag },
  },
} satisfies Record<string, Record<string, z.ZodRawShape>>;

type Events = typeof EVENTS;

export type ActorKind = keyof Events;

type Fields<Shape> = { [Field in keyof Shape]?: z.infer<Shape[Field]> } & {
  [Field in keyof Shape as Shape[Field] extends z.ZodOptional ? never : Field]: z.infer<Shape[Field]>;
};

export type EventOf<Kind extends ActorKind> = {
  [Type in keyof Events[Kind] & string]: { type: Type } & Fields<Events[Kind][Type]>;
}[keyof Events[Kind] & string];

export const isActorKind = (name: string): name is ActorKind => Object.hasOwn(EVENTS, name);

export function isEventOf<Kind extends ActorKind>(kind: Kind, value: { type: string }): value is EventOf<Kind> {
  const shapes: Record<string, Record<string, z.ZodType>> = EVENTS[kind];
  const { type, ...rest } = value;
  const given: Record<string, unknown> = rest;
  if (!Object.hasOwn(shapes, type)) return false;
  const fields = Object.entries(shapes[type] ?? {});
  return (
    Object.keys(given).every((name) => fields.some(([known]) => known === name)) &&
    fields.every(([name, field]) => field.safeParse(given[name]).success)
  );
}
