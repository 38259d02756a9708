// Gives each of the session's tabs a page, and each user a browser context, when the test first needs one.
import type { Route } from '../../../protocol/routes.ts';
import type { EmulationSettings } from '../../../protocol/steps.ts';
import { formatRoute, formatUnroute } from './routes.ts';
import type { Script } from './script.ts';
import { callWithOptions, Code, type Value } from './syntax.ts';

const DEFAULT_VIEWPORT = { width: 1280, height: 720 };

export interface TestContext {
  name: string;
  /** What the context is created with. These can change until one of its pages has had input. */
  options: Record<string, Value>;
  /** The size at which its pages open. */
  viewport: { width: number; height: number };
  pages: number;
  hasInput: boolean;
}

export interface TestTab {
  page: string;
  context: TestContext;
  /** The test has not yet taken the page anywhere. */
  isBlank: boolean;
  emulation?: EmulationSettings;
}

export class Tabs {
  readonly #tabs = new Map<string, TestTab>();
  /** By user. The default user's key is undefined. */
  readonly #users = new Map<string | undefined, TestContext>();
  readonly #created: TestContext[] = [];
  #fixture: TestContext | undefined;
  #routes: Route[] = [];

  constructor(private readonly script: Script) {}

  get(id: string, user?: string): TestTab {
    const tab = this.#tabs.get(id) ?? this.#open(this.#contextForTab(user), user);
    this.#tabs.set(id, tab);
    return tab;
  }

  has(id: string): boolean {
    return this.#tabs.has(id);
  }

  /** The name of a user's context. */
  context(user: string | undefined): string {
    return this.nameOf(this.#contextOf(user));
  }

  /** A page of the user's that the test has taken somewhere. */
  pageOf(user: string | undefined): string | undefined {
    return [...this.#tabs.values()].findLast(({ context, isBlank }) => context === this.#users.get(user) && !isBlank)
      ?.page;
  }

  nameOf(context: TestContext): string {
    if (context === this.#fixture) this.script.fixtures.add('context');
    return context.name;
  }

  addPopup(id: string, { context, emulation }: TestTab): TestTab {
    const tab = { page: this.script.variable('popup'), context, emulation, isBlank: false };
    context.pages += 1;
    this.#tabs.set(id, tab);
    return tab;
  }

  /** Moves a tab to a new context with the same cookies and storage, for options that only a new context takes. */
  reopen(tab: TestTab, words: string, options: Record<string, Value>): void {
    const { page, context } = this.#open(this.#copy(tab.context, words, options), words);
    if (!tab.isBlank) this.script.add(`await ${page}.goto(${tab.page}.url());`);
    Object.assign(tab, { page, context });
  }

  close(id: string): void {
    const tab = this.#tabs.get(id);
    if (tab) this.script.add(`await ${tab.page}.close();`);
    this.#tabs.delete(id);
  }

  /** The browser was closed, so whatever follows starts with no cookies and no mocks. */
  forgetBrowser(): void {
    this.#tabs.clear();
    this.#users.clear();
    this.#routes = [];
  }

  /** A rule holds for every user of the session, and for those who come later. */
  route(route: Route): void {
    this.#routes.push(route);
    for (const context of this.#live()) this.script.add(...formatRoute(this.script, this.nameOf(context), route));
  }

  unroute(routes: Route[]): void {
    const isRemoved = (route: Route) => routes.some((each) => JSON.stringify(each) === JSON.stringify(route));
    const removed = this.#routes.filter(isRemoved);
    const kept = this.#routes.filter((route) => !isRemoved(route));
    // Playwright removes every handler of a pattern at once.
    const siblings = kept.filter(({ regExp }) => removed.some((each) => each.regExp === regExp));
    this.#routes = kept;
    for (const name of removed.length ? this.#live().map((context) => this.nameOf(context)) : []) {
      if (!kept.length) this.script.add(`await ${name}.unrouteAll({ behavior: 'ignoreErrors' });`);
      else this.script.add(...removed.map((route) => formatUnroute(this.script, name, route)));
      this.script.add(...siblings.flatMap((route) => formatRoute(this.script, name, route)));
    }
  }

  closeContexts(): void {
    this.script.endParagraph();
    this.script.add(...this.#created.map(({ name }) => `await ${name}.close();`));
  }

  #live(): TestContext[] {
    return [...new Set([...this.#users.values(), ...[...this.#tabs.values()].map(({ context }) => context)])];
  }

  /** A device or a locale is one tab's in Porthole, but a whole context's in Playwright. */
  #contextForTab(user: string | undefined): TestContext {
    const context = this.#contextOf(user);
    const { hasTouch, locale, timezoneId } = context.options;
    return (hasTouch ?? locale ?? timezoneId) ? this.#copy(context, user ?? 'plain', {}) : context;
  }

  #copy(context: TestContext, words: string, options: Record<string, Value>): TestContext {
    return this.#create(words, { ...options, storageState: new Code(`await ${this.nameOf(context)}.storageState()`) });
  }

  #contextOf(user: string | undefined): TestContext {
    const known = this.#users.get(user);
    if (known) return known;
    const isFixture = user === undefined && !this.#fixture;
    const context = isFixture ? this.#takeFixture() : this.#create(user ?? 'fresh', {});
    this.#users.set(user, context);
    return context;
  }

  #takeFixture(): TestContext {
    this.#fixture = {
      name: 'context',
      options: this.script.options,
      viewport: DEFAULT_VIEWPORT,
      pages: 0,
      hasInput: false,
    };
    return this.#withRoutes(this.#fixture);
  }

  #create(words: string, options: Record<string, Value>): TestContext {
    const context = {
      name: this.script.variable(`${words} context`),
      options,
      viewport: DEFAULT_VIEWPORT,
      pages: 0,
      hasInput: false,
    };
    this.script.fixtures.add('browser');
    this.script.add(() => {
      // A new context has the options of `test.use`, unless it unsets them.
      const inherited = Object.entries(this.script.options).filter(
        ([key, value]) => value !== undefined && options[key] === undefined,
      );
      const unset = Object.fromEntries(inherited.map(([key]) => [key, new Code('undefined')]));
      return `const ${context.name} = await ${callWithOptions('browser.newContext', { ...options, ...unset })};`;
    });
    this.#created.push(context);
    return this.#withRoutes(context);
  }

  #withRoutes(context: TestContext): TestContext {
    this.script.add(...this.#routes.flatMap((route) => formatRoute(this.script, this.nameOf(context), route)));
    return context;
  }

  #open(context: TestContext, words = ''): TestTab {
    const isFixture = context === this.#fixture && context.pages === 0;
    const page = isFixture ? 'page' : this.script.variable(`${words} page`);
    context.pages += 1;
    if (isFixture) this.script.fixtures.add('page');
    else this.script.add(`const ${page} = await ${this.nameOf(context)}.newPage();`);
    return { page, context, isBlank: true };
  }
}
