// Collects what one call did and saw, for an exported test.
import { createHmac, randomBytes } from 'node:crypto';
import { mapText } from '../../../../protocol/map-text.ts';
import { Redactor } from '../../../../protocol/redaction/redactor.ts';
import type { Check, Entered, Input, Replay, ReplayDevice } from '../../../../protocol/replay.ts';
import type { ToolOutput } from '../../../../protocol/result.ts';
import type { BrowserServices } from './browser-services.ts';
import type { Device } from './emulation.ts';
import { mobileIdentity } from './mobile-identity.ts';
import type { Tab } from './tab.ts';

const MAX_SECRETS = 32;
const MAX_NAME_CHARS = 30;

/** A label with one of these words names its variable. Any other secret is a `PASSWORD`. */
const OTHER_SECRETS = /\b(pin|code|card|cv[vc]|t?otp|key|token|secret|expir\w+)\b/i;

const PLAIN_WORD = /^[a-z]{1,10}$/i;

/** Without this key, a secret's id cannot be used to guess it. */
const ID_KEY = randomBytes(32);

/** What agents have entered in a browser's secret fields, which a page may show again, or an agent type elsewhere. */
const agentSecrets = new WeakMap<BrowserServices, Map<string, Entered>>();

export class ReplayRecorder {
  /** Set before the input is sent, since a dialog may end the call at any moment after that. */
  inputs: Input[] = [];
  readonly checks: Check[] = [];
  /** A check that the reply does not wait for. */
  lateCheck: Promise<Check | undefined> | undefined;
  device: Replay['device'];
  readonly #page: Replay['page'];

  constructor(private readonly tab: Tab) {
    const { width, height, device } = tab.emulation.current;
    this.#page = { url: tab.frames.main.url, user: tab.user.name, width, height, device: replayDeviceOf(device) };
  }

  /** What a test enters for `text`. `head` is the field's role and name. */
  entered(text: string, field?: { secret: boolean; head: string }): Entered {
    const secrets = agentSecrets.get(this.tab.browser) ?? new Map<string, Entered>();
    const known = secrets.get(text);
    if (!text || !field?.secret) return (text.length > 3 && known) || { text };
    const id = createHmac('sha256', ID_KEY).update(text).digest('hex').slice(0, 12);
    const secret = known ?? { secret: variableFor(field.head), id };
    agentSecrets.set(this.tab.browser, secrets.set(text, secret));
    for (const oldest of secrets.keys()) if (secrets.size > MAX_SECRETS) secrets.delete(oldest);
    return secret;
  }

  finish(): Pick<ToolOutput, 'replay' | 'fullReplay'> {
    const codeVersion = this.tab.log.since(0, 'hotUpdate').at(-1)?.seq;
    const replayWith = (checks: Check[]) => ({ ...this.#masked(checks), device: this.device, codeVersion });
    return {
      replay: replayWith(this.checks),
      fullReplay: this.lateCheck?.then((late) => replayWith([...this.checks, ...(late ? [late] : [])])),
    };
  }

  #masked(checks: Check[]): Pick<Replay, 'checks' | 'page' | 'inputs'> {
    const { inputs, tab } = this;
    const secrets = [...(agentSecrets.get(tab.browser)?.keys() ?? [])];
    return {
      ...masked({ checks, page: this.#page }, secrets),
      // With the password "admin", the test must still be able to go to /admin.
      inputs: masked(
        inputs,
        secrets.filter((secret) => !PLAIN_WORD.test(secret)),
      ),
    };
  }
}

export function replayDeviceOf(device: Device | undefined): ReplayDevice | undefined {
  if (!device) return undefined;
  const { name, system, scale } = device;
  const userAgent = system && mobileIdentity(system, name, { userAgent: '' }).userAgent;
  return { name, hasTouch: Boolean(system), scale, userAgent };
}

/** The name of the environment variable for a secret field. */
export function variableFor(head: string): string {
  const [, name = ''] = /"(.*)"/.exec(head) ?? [];
  if (/pass/i.test(name) || !OTHER_SECRETS.test(name)) return 'PASSWORD';
  const words = name.toUpperCase().match(/[A-Z]+/g) ?? [];
  return words.join('_').length > MAX_NAME_CHARS
    ? (OTHER_SECRETS.exec(name)?.[0].toUpperCase() ?? 'SECRET')
    : words.join('_');
}

function masked<Data>(data: Data, secrets: string[]): Data {
  const redactor = secrets.length ? new Redactor(secrets) : undefined;
  return redactor ? mapText(data, (text) => redactor.content(text)) : data;
}
