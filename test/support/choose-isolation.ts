import { thisMachine } from '../../actors/adapters/programs/machine.ts';
import { cacheFolder } from '../../protocol/config/home.ts';
import { whyUnconfined } from '../../shim/cli/common/no-sandbox.ts';

/** Tests load only their own pages, so for root in a plain container they choose `process` by name, as the demo does. */
export async function setup(): Promise<void> {
  if (await whyUnconfined({ isolation: 'auto', cache: cacheFolder() }, thisMachine()))
    process.env.PORTHOLE_ISOLATION ||= 'process';
}
