import type { Duplex } from 'node:stream';
import pLimit from 'p-limit';
import { z } from 'zod';
import { ignore } from '../../../../protocol/abort.ts';
import { jsonLines, writeJsonLine } from '../../../../protocol/transport/framing.ts';

const reply = z.union([z.object({ return: z.object({}) }), z.object({ error: z.object({ desc: z.string() }) })]);

/** A client for QEMU's monitor (QMP). Commands run one at a time, and each settles when QEMU replies or exits. */
export function monitorOn(socket: Duplex): (command: 'stop' | 'cont') => Promise<void> {
  const lines = jsonLines(socket);
  async function execute(command: string): Promise<void> {
    await writeJsonLine(socket, { execute: command });
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      // Other lines are QEMU's greeting and its events.
      const answer = reply.safeParse(line.value).data;
      if (answer && 'error' in answer) throw new Error(`QEMU refused ${command}: ${answer.error.desc}`);
      if (answer) return;
    }
    throw new Error('QEMU has gone');
  }
  const mutex = pLimit(1);
  mutex(execute, 'qmp_capabilities').catch(ignore);
  return (command) => mutex(execute, command);
}
