// Gives the person a session's report, video and test as one zip file. Nothing is written on the host.
import type { ServerResponse } from 'node:http';
import { zipSync } from 'fflate';
import { BoundedMap } from '../../../protocol/bounded-map.ts';
import { Deadline } from '../../../protocol/deadline.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { exportSession } from '../../recording/export.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { HttpError } from './http-error.ts';
import { newSecret } from './tokens.ts';
import { writeAttachmentHead } from './transfers.ts';

const MAX_TICKETS = 32;

export class RecordingDownloads {
  readonly #tickets = new BoundedMap<string, { workspace: Workspace; session: string }>(MAX_TICKETS);

  /** Returns a secret that is good for one download. */
  issue(workspace: Workspace, session: string): string {
    const ticket = newSecret();
    this.#tickets.set(ticket, { workspace, session });
    return ticket;
  }

  async send(ticket: string, response: ServerResponse): Promise<void> {
    const wanted = this.#tickets.get(ticket);
    this.#tickets.delete(ticket);
    if (!wanted) throw new HttpError(404, 'This address has been used. Save the recording again.');
    const { workspace, session } = wanted;
    const deadline = new Deadline(workspace.runtime.clock);
    response.once('close', () => deadline.abort());
    const agent = workspace.sessions.get(session)?.agent;
    const exported = await exportSession(workspace.recordings, { session, agent, deadline }).catch((error: unknown) => {
      throw error instanceof PortholeError ? new HttpError(409, error.message) : error;
    });
    const files = Object.fromEntries(exported.files.map(({ name, bytes }) => [`${exported.name}/${name}`, bytes]));
    writeAttachmentHead(response, `${exported.name}.zip`);
    // Nearly all of it is video and pictures, which would block the host for seconds and hardly shrink.
    response.end(zipSync(files, { level: 0 }), () => exported.noteSaved());
  }
}
