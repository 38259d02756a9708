// What a panel sends to the gateway. Points are in the page's viewport, in the units of the picture's announced size.
import { z } from 'zod';
import { id } from './events.ts';
import { grant } from './grants.ts';
import { ASKED_PERMISSIONS } from './prompts.ts';
import { runCommands } from './runs.ts';
import {
  MAX_FILES,
  MAX_NOTE_CHARS,
  MAX_PASTE_CHARS,
  MAX_PASTED_IMAGE_BYTES,
  MAX_QUERY_CHARS,
  MAX_ROOM_PIXELS,
  MAX_WORDS_CHARS,
} from './viewer-limits.ts';

const message = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

const distance = z.number().min(-1e6).max(1e6);
/** Alt 1, Control 2, Meta 4, Shift 8. */
const modifiers = z.int().min(0).max(15);
const pointer = { x: distance, y: distance, modifiers };
const words = z.string().max(MAX_WORDS_CHARS);
const uploads = z.array(id).max(MAX_FILES);

/** What the person's clipboard holds. */
const pasted = z.object({
  text: z.string().max(MAX_PASTE_CHARS),
  html: z.string().max(MAX_PASTE_CHARS),
  image: z.object({ type: z.string().max(100), base64: z.string().max((MAX_PASTED_IMAGE_BYTES * 4) / 3) }).optional(),
});
export type Pasted = z.infer<typeof pasted>;

/** Chromium binds these to keys by the platform that it runs on, which need not be the person's. */
const editingCommand = z.enum([
  'selectAll',
  'copy',
  'cut',
  'undo',
  'redo',
  'deleteWordBackward',
  'deleteToBeginningOfLine',
  ...(
    [
      'moveWordLeft',
      'moveWordRight',
      'moveToBeginningOfLine',
      'moveToEndOfLine',
      'moveToBeginningOfDocument',
      'moveToEndOfDocument',
    ] as const
  ).flatMap((move) => [move, `${move}AndModifySelection`] as const),
]);
export type EditingCommand = z.infer<typeof editingCommand>;

const keyInput = message('key', {
  action: z.enum(['down', 'up']),
  key: z.string().max(40),
  code: z.string().max(40),
  keyCode: z.int().min(0).max(255),
  location: z.int().min(0).max(3),
  repeat: z.boolean(),
  modifiers,
  text: z.string().max(3).optional(),
  command: editingCommand.optional(),
});

export const pageInput = z.discriminatedUnion('type', [
  message('mouse', {
    ...pointer,
    action: z.enum(['move', 'down', 'up']),
    button: z.enum(['none', 'left', 'middle', 'right']),
    buttons: z.int().min(0).max(7),
    clicks: z.int().min(0).max(3),
  }),
  message('wheel', { ...pointer, deltaX: distance, deltaY: distance }),
  keyInput,
  /** Text that came without key events, which also ends an IME composition. */
  message('text', { text: words }),
  /** The text of an IME composition in progress. */
  message('compose', { text: words }),
  message('paste', pasted.shape),
]);
export type PageInput = z.infer<typeof pageInput>;
export type InputOf<Type extends PageInput['type']> = Extract<PageInput, { type: Type }>;

/** The answer to a page's question. Which of the fields count follows from its kind. */
export const answer = z.object({
  question: z.int(),
  accept: z.boolean(),
  /** A prompt's text, a user name, a picked value, or the index of an option. */
  text: words.optional(),
  password: words.optional(),
  /** Dismisses a dialog, and stops the script that would show more. */
  stopsDialogs: z.boolean().optional(),
  /** The id that the gateway returned for each uploaded file. */
  uploads: uploads.optional(),
  pasted: pasted.optional(),
});
export type Answer = z.infer<typeof answer>;

export const siteAnswer = z.object({
  request: z.int(),
  /** `dismiss` is not remembered. */
  choice: z.enum(['allow', 'block', 'dismiss']),
  position: z.object({ latitude: z.number().min(-90).max(90), longitude: z.number().min(-180).max(180) }).optional(),
});
export type SiteAnswer = z.infer<typeof siteAnswer>;

export const move = z.enum(['back', 'forward', 'reload', 'reloadAfresh', 'stop']);
export type Move = z.infer<typeof move>;

export const room = z.object({
  width: z.int().min(1).max(MAX_ROOM_PIXELS),
  height: z.int().min(1).max(MAX_ROOM_PIXELS),
  /** Pixels of the person's screen to one CSS pixel. */
  density: z.number().min(0.1).max(16),
  colorScheme: z.enum(['light', 'dark']).optional(),
});
export type Room = z.infer<typeof room>;

const zoomStep = z.enum(['in', 'out', 'reset']);
export type ZoomStep = z.infer<typeof zoomStep>;

/** With `panel`, no device is emulated and the page fits the panel. */
const deviceChoice = z.enum(['panel', 'phone', 'tablet', 'desktop']);
export type DeviceChoice = z.infer<typeof deviceChoice>;

const tab = id;

export const viewerMessage = z.discriminatedUnion('type', [
  /** `room` is the size that the page may fill, once the panel has been laid out. */
  message('view', { visible: z.boolean(), room: room.optional() }),
  /** Acknowledges one picture, whether it was drawn or dropped. */
  message('painted', {}),
  message('panel', { open: z.boolean() }),
  message('input', { tab, input: pageInput }),
  message('answer', { tab, answer }),
  /** Drops uploaded files on the page. */
  message('drop', { tab, x: distance, y: distance, uploads }),
  message('go', { tab, move }),
  /** Without a tab, opens a new one. */
  message('navigate', { tab: tab.optional(), address: words }),
  /** Retries a browser that failed to start. */
  message('start', {}),
  /** Opens one page of the browser that was closed, or without `url`, all of them. */
  message('closed.reopen', { url: words.optional() }),
  message('closed.dismiss', {}),
  message('tab.new', {}),
  message('tab.show', { tab }),
  message('tab.close', { tab }),
  /** Opens the tab that the person closed last. */
  message('tab.reopen', {}),
  message('tab.move', { tab, index: z.int().min(0) }),
  /** The person is typing this tab's next address. */
  message('tab.touch', { tab }),
  message('zoom', { tab, step: zoomStep }),
  message('device', { tab, device: deviceChoice }),
  /** An empty query ends the search. `step` moves to the next or the previous match. */
  message('find', { tab, query: z.string().max(MAX_QUERY_CHARS), step: z.int().min(-1).max(1) }),
  /** Gives the page the Find shortcut, which it may keep. */
  message('find.offer', { tab, key: keyInput }),
  message('site.ask', { tab }),
  message('site.answer', { tab, answer: siteAnswer }),
  message('site.reset', { tab, name: z.enum(ASKED_PERMISSIONS) }),
  message('download.cancel', { download: z.string().max(100) }),
  message('devtools', { open: z.boolean() }),
  message('control.take', { tab }),
  message('control.handBack', {}),
  message('control.dismissLapse', {}),
  message('request.show', { request: id }),
  message('grant.revoke', { grant: grant.omit({ workspace: true }) }),
  message('pick.escape', {}),
  message('note.begin', { tab, withPick: z.boolean().optional() }),
  message('note.unmark', { ref: z.string().max(20) }),
  message('note.send', { session: id, text: z.string().max(MAX_NOTE_CHARS) }),
  message('note.cancel', {}),
  message('note.withdraw', { note: z.int() }),
  message('install', { agreed: z.boolean() }),
  message('keepSignedIn.ask', { keep: z.boolean() }),
  message('keepSignedIn.answer', { confirmed: z.boolean() }),
  message('signIns.forget', {}),
  ...runCommands,
]);
export type ViewerMessage = z.infer<typeof viewerMessage>;
