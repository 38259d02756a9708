import { MASKED } from '../../../protocol/redaction/spans.ts';
import type { Locator, LocatorPart } from '../../../protocol/replay.ts';
import { Unexportable } from './script.ts';
import { call } from './syntax.ts';

const METHODS = {
  label: 'getByLabel',
  placeholder: 'getByPlaceholder',
  text: 'getByText',
  title: 'getByTitle',
  testId: 'getByTestId',
  css: 'locator',
};

export const textsIn = (locator: Locator = []): string[] =>
  locator.flatMap(({ text, hasText }) => [text ?? [], hasText ?? []].flat());

export const isMasked = (locator: Locator): boolean =>
  [...textsIn(locator), ...locator.map(({ cutFrom }) => cutFrom)].some((text) => text?.includes(MASKED));

/** As in `page.getByRole('button', { name: 'Save' })`. */
export function formatLocator(page: string, locator: Locator | undefined): string {
  if (!locator) throw new Unexportable('Playwright has no locator for the element, as in a closed shadow root');
  if (isMasked(locator)) throw new Unexportable("The element's name holds a secret");
  return [page, ...locator.flatMap(callsOf)].join('.');
}

function callsOf(part: LocatorPart): string[] {
  const { text, hasText, nth } = part;
  const exact = part.isExact ? true : undefined;
  const visible = part.isVisible ? true : undefined;
  return [
    part.by === 'role' ? call('getByRole', part.role, { name: text, exact }) : call(METHODS[part.by], text, { exact }),
    ...((hasText ?? visible) ? [call('filter', { hasText, visible })] : []),
    ...(nth === undefined ? [] : [nth === 0 ? 'first()' : call('nth', nth)]),
    ...(part.isFrame ? ['contentFrame()'] : []),
  ];
}
