import type { Question, TabState } from '../../../protocol/panel-state.ts';
import type { EditingCommand, PageInput } from '../../../protocol/viewer.ts';
import { errorMessageOf } from '../common/format.ts';
import type { Shell } from '../common/shell.ts';
import type { Shortcut } from '../common/shortcuts.ts';
import { readClipboard } from './clipboard.ts';
import { copyImage, saveImage } from './images.ts';
import type { Item } from './pop-ups.ts';

const MIDDLE_BUTTON_BIT = 4;

/** Returns the context menu's items. `close` dismisses the menu, or with a value has the page open its image. */
export function contextMenu(
  shell: Shell,
  tab: TabState,
  menu: Extract<Question, { kind: 'menu' }>,
  close: (value?: 'openImage') => void,
): Item[] {
  const { link, image, editable, selected, area } = menu;
  const send = (input: PageInput) => shell.gateway.send({ type: 'input', tab: tab.id, input });
  const item = (label: string, act: () => unknown, more?: Partial<Item>): Item => ({
    label,
    choose: () => (close(), act()),
    ...more,
  });
  const perform = (shortcut: Shortcut) => () => shell.perform(shortcut);
  const edit = (command: EditingCommand) => () =>
    send({
      type: 'key',
      action: 'down',
      key: '',
      code: '',
      keyCode: 0,
      location: 0,
      repeat: false,
      modifiers: 0,
      command,
    });

  // Sent as a middle click, so that the request has the page's referrer and is subject to its policy.
  function openLink(): void {
    const click = { type: 'mouse', x: area.x, y: area.y, button: 'middle', clicks: 1, modifiers: 0 } as const;
    send({ ...click, action: 'down', buttons: MIDDLE_BUTTON_BIT });
    send({ ...click, action: 'up', buttons: 0 });
  }
  const paste = () =>
    readClipboard().then(
      (pasted) => send({ type: 'paste', ...pasted }),
      (error: unknown) => shell.notices.show(errorMessageOf(error)),
    );
  const imageItems = (url: string): Item[] => [
    // A page may not open a `data:` URL.
    { label: 'Open image in new tab', choose: () => close('openImage'), disabled: !url || url.startsWith('data:') },
    item('Save image', () => saveImage(shell, tab.id)),
    item('Copy image', () => copyImage(shell, tab.id)),
    item('Copy image address', () => shell.notices.copy(url), { disabled: !url }),
  ];

  const groups = [
    link ? [item('Open link in new tab', openLink), item('Copy link', () => shell.notices.copy(link))] : [],
    image ? imageItems(image.url ?? '') : [],
    editable
      ? [
          item('Cut', edit('cut'), { disabled: !selected }),
          item('Copy', edit('copy'), { disabled: !selected }),
          item('Paste', paste),
          item('Select all', edit('selectAll')),
        ]
      : selected
        ? [item('Copy', edit('copy'))]
        : [],
    [
      item('Back', perform('back'), { disabled: !tab.canGoBack }),
      item('Forward', perform('forward'), { disabled: !tab.canGoForward }),
      item('Reload', perform('reload')),
    ],
  ];
  return groups
    .filter((group) => group.length > 0)
    .flatMap((group, place) =>
      group.map((each, index) => (place > 0 && index === 0 ? { ...each, group: true as const } : each)),
    );
}
