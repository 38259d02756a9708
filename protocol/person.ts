import { z } from 'zod';
import { id } from './events.ts';
import { runCommands } from './runs.ts';

const command = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** What the person, or their host app, can do in a workspace. No agent's credential can send these. */
export const personCommand = z.discriminatedUnion('type', [
  command('panel.open', { session: id }),
  command('panel.close', { session: id }),
  /** `null` is the new-session screen. */
  command('session.focus', { session: id.nullable() }),
  command('session.sleep', { session: id }),
  command('session.wake', { session: id }),
  /** A heartbeat, sent when a viewer connects, when it is hidden or shown, and more often than `viewerMs`. */
  command('viewer.report', { viewer: id, visible: z.boolean(), isInApp: z.boolean().optional() }),
  command('viewer.leave', { viewer: id }),
  command('tab.show', { tab: id }),
  /** The person has opened this tab, or an address in it. */
  command('tab.claim', { tab: id }),
  /** Goes to the tab of a waiting handoff, pick or question, and starts it if none is ahead. */
  command('request.show', { request: id }),
  /** A key or click went to this tab. */
  command('tab.touch', { viewer: id, tab: id }),
  command('control.take', { viewer: id, tab: id }),
  command('control.handBack', {}),
  /** A heartbeat of the app, which keeps the person's control while it shows another workspace. */
  command('control.keep', {}),
  command('control.dismissLapse', {}),
  command('pick.escape', {}),
  /** Starts a note, in place of an agent's pick if one is on. `withPick` marks the element of the last pick. */
  command('note.begin', { viewer: id, tab: id, withPick: z.boolean().optional() }),
  command('note.unmark', { ref: z.string() }),
  command('note.cancel', {}),
  command('note.withdraw', { note: z.int() }),
  /** Asks for the warning; nothing changes until it is confirmed. */
  command('keepSignedIn.ask', { keep: z.boolean() }),
  command('keepSignedIn.answer', { confirmed: z.boolean() }),
  /** Deletes the cookies and storage that the workspace keeps, and closes its browser. */
  command('signIns.forget', {}),
  ...runCommands,
]);
export type PersonCommand = z.infer<typeof personCommand>;
