import pLimit from 'p-limit';
import { PortholeError } from '../../../../protocol/errors.ts';
import { quote } from '../../../../protocol/quote.ts';
import type { Session } from '../cdp/session.ts';
import { User } from '../tab/user.ts';

const MAX_USERS = 10;

/**
 * A browser's users. Each named one is a browser context, which inherits the browser's proxy and is held in memory, so
 * that no kept profile has its sign-ins.
 */
export class Users {
  readonly default = new User();
  readonly #named = new Map<string, User>();
  readonly #mutex = pLimit(1);

  /** `prepare` applies to a new context the settings that Chromium keeps for each. */
  constructor(
    private readonly browser: Session,
    private readonly prepare: (contextId: string) => Promise<unknown>,
  ) {}

  get names(): string[] {
    return [...this.#named.keys()];
  }

  inContext(contextId: string | undefined): User {
    return [...this.#named.values()].find((user) => user.contextId === contextId) ?? this.default;
  }

  /** Creates the user if there is none of that name. */
  async named(name: string | undefined): Promise<User> {
    return name === undefined ? this.default : this.#mutex(() => this.#named.get(name) ?? this.#create(name));
  }

  async #create(name: string): Promise<User> {
    if (this.#named.size >= MAX_USERS) {
      const names = this.names.map((each) => quote(each)).join(', ');
      const advice = 'Use one of them (browser_storage clears it), or close the browser with browser_window.';
      throw new PortholeError('LIMIT_REACHED', `A browser may have ${MAX_USERS} named users: ${names}. ${advice}`);
    }
    const { browserContextId } = await this.browser.send('Target.createBrowserContext', {});
    await this.prepare(browserContextId);
    const user = new User(name, browserContextId);
    this.#named.set(name, user);
    return user;
  }
}
