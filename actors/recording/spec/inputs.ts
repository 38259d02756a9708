// The statements for a step's mouse and keyboard input.
import type { Input, Spot } from '../../../protocol/replay.ts';
import { formatLocator, textsIn } from './locators.ts';
import { Unexportable, type Script } from './script.ts';
import { call, Code, literal } from './syntax.ts';
import type { TestTab } from './tabs.ts';

/** Many drag libraries need to see the pointer on its way. */
const DRAG_STEPS = 10;

/** Shortcuts that a Mac has on Command. */
const EDITING_CHORD = /^(Control|Meta)\+(?=(Shift\+)?[acvxyz]$)/i;

export function formatInput(script: Script, tab: TestTab, input: Input): string[] {
  const { page } = tab;
  const spots = input.kind === 'drag' ? [input.from, input.to] : 'target' in input ? [input] : [];
  script.known.push(...spots.flatMap(({ target }) => textsIn(target)));
  const on = (method: string) => `${formatLocator(page, 'target' in input ? input.target : undefined)}.${method}`;
  switch (input.kind) {
    case 'goto':
      return [awaited(call(`${page}.goto`, script.entered({ text: script.relative(input.url) })))];
    case 'click':
      return formatClick(tab, input);
    case 'hover':
      return [moveTo(page, input)];
    case 'wheel':
      return [moveTo(page, input), awaited(call(`${page}.mouse.wheel`, input.delta.x, input.delta.y))];
    case 'check':
      return [awaited(call(on(input.isChecked ? 'check' : 'uncheck'), positionOf(input)))];
    case 'drag':
      return formatDrag(page, input.from, input.to);
    case 'fill':
      return [awaited(call(on('fill'), script.entered(input.value)))];
    case 'type':
      return [
        awaited(call(input.target ? on('pressSequentially') : `${page}.keyboard.type`, script.entered(input.value))),
      ];
    case 'paste':
      return [
        awaited(call(script.helper('paste'), new Code(formatLocator(page, input.target)), script.entered(input.value))),
      ];
    case 'press': {
      // Playwright knows only the keys of a US keyboard.
      if (/^[^ -~]$/u.test(input.key)) return [awaited(call(`${page}.keyboard.type`, input.key))];
      const key = input.key.replace(EDITING_CHORD, 'ControlOrMeta+');
      const press = awaited(call(input.target ? on('press') : `${page}.keyboard.press`, key));
      return (input.times ?? 1) > 1
        ? [`for (let step = 0; step < ${literal(input.times)}; step += 1) ${press}`]
        : [press];
    }
    case 'select': {
      const labels = input.labels.map((label) => script.entered(label));
      return [awaited(call(on('selectOption'), labels.length === 1 ? labels[0] : labels))];
    }
    case 'upload': {
      const files = input.paths.length === 1 ? input.paths[0] : input.paths;
      script.known.push(...input.paths);
      if (input.through === 'input') return [awaited(call(on('setInputFiles'), files))];
      if (input.through === 'drop') return [awaited(call(on('drop'), { files }, positionOf(input)))];
      const [click, chooser] = [awaited(call(on('click'), positionOf(input))), script.variable('chooser')];
      return [
        `const ${chooser} = ${page}.waitForEvent('filechooser');`,
        click,
        awaited(call(`(await ${chooser}).setFiles`, files)),
      ];
    }
    case 'scroll':
      return [awaited(call(on('evaluate'), new Code(`(box) => ${call('box.scrollTo', input.to.x, input.to.y)}`)))];
    case 'reveal':
      return [awaited(call(on('scrollIntoViewIfNeeded')))];
    case 'copy':
      return [
        awaited(`${page}.context().grantPermissions(['clipboard-read', 'clipboard-write'])`),
        awaited(
          call(
            `${page}.evaluate`,
            new Code('(text) => navigator.clipboard.writeText(text)'),
            script.entered(input.value),
          ),
        ),
      ];
    case 'answer':
      return [];
    case 'unexportable':
      throw new Unexportable(input.reason);
  }
}

export const awaited = (expression: string): string => `await ${expression};`;

const positionOf = ({ position }: Spot) => ({ position: position && { ...position } });

function moveTo(page: string, spot: Spot, steps?: number): string {
  const { target, position } = spot;
  if (!target && position) return awaited(call(`${page}.mouse.move`, position.x, position.y, { steps }));
  return awaited(call(`${formatLocator(page, target)}.hover`, positionOf(spot)));
}

function formatClick({ page, context }: TestTab, input: Extract<Input, { kind: 'click' }>): string[] {
  const { target, position, count = 1 } = input;
  const button = input.button === 'left' ? undefined : input.button;
  const modifiers = input.modifiers?.length ? input.modifiers : undefined;
  const isTap = context.options.hasTouch === true && !button && !modifiers && count === 1;
  const method = isTap ? 'tap' : count === 2 ? 'dblclick' : 'click';
  const options = { button, clickCount: count > 2 ? count : undefined };
  if (target ?? !position)
    return [awaited(call(`${formatLocator(page, target)}.${method}`, { ...options, modifiers, ...positionOf(input) }))];
  const held = (way: string) => modifiers?.map((key) => awaited(call(`${page}.keyboard.${way}`, key))) ?? [];
  const click = call(`${page}.${isTap ? 'touchscreen' : 'mouse'}.${method}`, position.x, position.y, options);
  return [...held('down'), awaited(click), ...held('up')];
}

function formatDrag(page: string, from: Spot, to: Spot): string[] {
  if (!from.target || !to.target)
    return [
      moveTo(page, from),
      awaited(`${page}.mouse.down()`),
      moveTo(page, to, DRAG_STEPS),
      awaited(`${page}.mouse.up()`),
    ];
  const options = {
    sourcePosition: positionOf(from).position,
    targetPosition: positionOf(to).position,
    steps: DRAG_STEPS,
  };
  return [
    awaited(call(`${formatLocator(page, from.target)}.dragTo`, new Code(formatLocator(page, to.target)), options)),
  ];
}
