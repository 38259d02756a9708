import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { PortholeError } from '../../../protocol/errors.ts';
import { connectNats } from '../../../protocol/transport/nats-bus.ts';

const USER = 'system';
const TIMEOUT_MS = 10_000;
/** The request is in 2.10. Before 2.10.2, a server with only a system account also admits clients that give no password. */
export const OLDEST_NATS_ON_WINDOWS = '2.10.2';

/** A user of nats-server's system account, which can make the server reload its configuration without a signal. */
export class SystemAccount {
  constructor(private readonly password: string) {}

  get config(): object {
    return { accounts: { SYS: { users: [{ user: USER, password: this.password }] } }, system_account: 'SYS' };
  }

  async checkVersion(program: string): Promise<void> {
    const { stdout } = await promisify(execFile)(program, ['--version'], { timeout: TIMEOUT_MS, windowsHide: true });
    const version = /\d+\.\d+\.\d+/.exec(stdout)?.[0] ?? '0';
    if (version.localeCompare(OLDEST_NATS_ON_WINDOWS, 'en', { numeric: true }) >= 0) return;
    throw new PortholeError(
      'BROWSER_NOT_INSTALLED',
      `${program} is version ${version}, and Windows needs ${OLDEST_NATS_ON_WINDOWS} or later. Upgrade it, or name a newer one in PORTHOLE_NATS_SERVER.`,
    );
  }

  async requestReload(port: number): Promise<void> {
    const nats = await connectNats({ url: `127.0.0.1:${port}`, user: USER, password: this.password });
    try {
      await nats.request(`$SYS.REQ.SERVER.${nats.info?.server_id ?? ''}.RELOAD`, undefined, { timeout: TIMEOUT_MS });
    } finally {
      await nats.close();
    }
  }
}
