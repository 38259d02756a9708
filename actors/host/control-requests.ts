import { onAbort } from '../../protocol/abort.ts';
import type { DoorRequest } from '../../protocol/control-messages.ts';
import { PortholeError } from '../../protocol/errors.ts';
import { ownCommand } from '../../protocol/config/own-command.ts';
import type { Member } from './fleet/member.ts';
import type { Front } from './gateway/lazy-gateway.ts';
import { changeSignIns } from '../workspace/sign-ins.ts';
import type { Backbone } from './broker/broker.ts';
import type { Core } from './supervisor/supervisor.ts';
import type { Visit } from './control-server.ts';
import { statusOf } from './supervisor/status.ts';

/** A host that has started. */
export interface Running {
  backbone: Backbone;
  core: Core;
  front: Front;
  member: Member | undefined;
  /** A command has changed that file in the home. */
  reviewPairingKey(): Promise<void>;
  reviewGuests(): Promise<void>;
}

/** Answers what is asked at the door, other than of the host's own life. */
export async function answerVisit(
  request: Exclude<DoorRequest, { type: 'ping' | 'stop' }>,
  visit: Visit,
  host: Running,
): Promise<object> {
  const { backbone, core, front, member } = host;
  switch (request.type) {
    case 'status':
      return statusOf(core);
    case 'agent': {
      if (!backbone.server)
        throw new PortholeError(
          'HOST_UNAVAILABLE',
          "This home's host is in a fleet. Set PORTHOLE_NATS_URL for the agent too.",
        );
      const { leave, ...admission } = core.admitAgent(request.introduction);
      onAbort(visit.signal, leave);
      return {
        ...admission,
        credential: await backbone.server.credentialFor('agent', admission.workspace, visit.signal),
      };
    }
    case 'embedding':
      return { value: await front.ask(request.request) };
    case 'drain':
      if (!member)
        throw new PortholeError('INVALID_ARGUMENT', `This host is in no fleet. End it with: ${ownCommand('stop')}`);
      member.drain();
      break;
    case 'signIns':
      await changeSignIns(core.workspace(request.workspace), request.change, visit.signal);
      break;
    case 'pairingKey':
      await host.reviewPairingKey();
      break;
    case 'guests':
      await host.reviewGuests();
      break;
    case 'hostApp':
      onAbort(visit.signal, core.admitOnlooker());
      break;
    case 'events':
      await visit.send({});
      await front.listen((event) => visit.send({ event }), visit.signal);
      break;
    case 'journal':
      onAbort(visit.signal, core.admitOnlooker());
      await visit.send({});
      for await (const line of backbone.store.read(request.stream, {
        follow: request.follow ? visit.signal : undefined,
      }))
        await visit.send({ line });
  }
  return {};
}
