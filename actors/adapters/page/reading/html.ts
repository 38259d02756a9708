import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import type { PageOperation } from '../tab/operation.ts';
import { matchBlocks, reading } from '../tab/locate.ts';
import { pageOfText } from '../../../../protocol/paging.ts';
import { styleLines } from './styles.ts';

export function getHtml(
  operation: PageOperation,
  { selector, styles, offset }: PageArgs<'get_html'>,
): Promise<Block[]> {
  return reading(operation, selector ?? (styles ? ':root' : undefined), async (world, element) => {
    const html = await operation.work(world, () => world.call('readHtml', element?.id));
    const rules = styles && element && !offset ? [(await styleLines(operation, element)).join('\n')] : [];
    const after = [...rules.map(text), ...matchBlocks(element)];
    return [...pageOfText(operation.tab.browser.maskSecrets(html), operation.pageSize(after), offset), ...after];
  });
}
