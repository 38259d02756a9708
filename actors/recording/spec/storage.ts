// The statements for `browser_storage`.
import type { Action } from '../../../protocol/steps.ts';
import { awaited } from './inputs.ts';
import { Unexportable, type Script } from './script.ts';
import { call, Code, literal } from './syntax.ts';
import type { Tabs } from './tabs.ts';

type StorageAction = Extract<Action, { verb: 'saveStorage' | 'loadStorage' | 'setStorage' | 'clearStorage' }>;

export function formatStorage(script: Script, tabs: Tabs, action: StorageAction): string[] {
  const context = () => tabs.context(action.user);
  const page = tabs.pageOf(action.user);
  const inPage = (code: string, argument?: Code | string) => {
    if (!page) throw new Unexportable("Playwright reaches a site's storage only through an open page");
    return awaited(call(`${page}.evaluate`, new Code(code), argument));
  };
  switch (action.verb) {
    case 'saveStorage':
      return [awaited(call(`${context()}.storageState`, { path: action.path }))];
    case 'loadStorage':
      return [awaited(call(`${context()}.setStorageState`, action.path))];
    case 'setStorage': {
      const { kind, name, httpOnly } = action;
      const value = script.entered({ text: action.value }, name);
      const path = script.relative(action.url);
      const url = path === action.url ? path : new Code(`process.env.BASE_URL ?? ${literal(script.origin)}`);
      if (kind === 'cookie') return [awaited(call(`${context()}.addCookies`, [{ name, value, url, httpOnly }]))];
      const code = `(value) => ${call(`${kind}Storage.setItem`, name, new Code('value'))}`;
      return [page ? inPage(code, value) : awaited(call(`${context()}.addInitScript`, new Code(code), value))];
    }
    case 'clearStorage': {
      const { kind, name } = action;
      const areas = (['local', 'session'] as const).filter((area) => (kind ? area === kind : page));
      return [
        ...(!kind || kind === 'cookie' ? [awaited(call(`${context()}.clearCookies`, { name }))] : []),
        ...areas.map((area) =>
          inPage(`() => ${call(`${area}Storage.${name === undefined ? 'clear' : 'removeItem'}`, name)}`),
        ),
      ];
    }
  }
}
