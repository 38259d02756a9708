import { onAbort } from '../../protocol/abort.ts';
import type { ControlRequest } from '../../protocol/control-messages.ts';
import { PortholeError } from '../../protocol/errors.ts';
import { ownCommand } from '../../protocol/config/own-command.ts';
import type { Member } from './fleet/member.ts';
import type { LazyGateway } from './gateway/lazy-gateway.ts';
import { changeSignIns } from '../workspace/sign-ins.ts';
import type { Broker } from './broker/broker.ts';
import type { Supervisor } from './supervisor/supervisor.ts';
import type { ControlConnection } from './control-server.ts';
import { statusOf } from './supervisor/status.ts';

/** A host that has started. */
export interface Running {
  broker: Broker;
  supervisor: Supervisor;
  front: LazyGateway;
  member: Member | undefined;
  /** A command has changed that file in the home. */
  reviewPairingKey(): Promise<void>;
  reviewGuests(): Promise<void>;
}

/** Answers what is asked at the door, other than of the host's own life. */
export async function handleControlRequest(
  request: Exclude<ControlRequest, { type: 'ping' | 'stop' }>,
  visit: ControlConnection,
  host: Running,
): Promise<object> {
  const { broker, supervisor, front, member } = host;
  switch (request.type) {
    case 'status':
      return statusOf(supervisor);
    case 'agent': {
      if (!broker.server)
        throw new PortholeError(
          'HOST_UNAVAILABLE',
          "This home's host is in a fleet. Set PORTHOLE_NATS_URL for the agent too.",
        );
      const { leave, ...admission } = supervisor.admitAgent(request.introduction);
      onAbort(visit.signal, leave);
      return {
        ...admission,
        credential: await broker.server.credentialFor('agent', admission.workspace, visit.signal),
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
      await changeSignIns(supervisor.workspace(request.workspace), request.change, visit.signal);
      break;
    case 'pairingKey':
      await host.reviewPairingKey();
      break;
    case 'guests':
      await host.reviewGuests();
      break;
    case 'hostApp':
      onAbort(visit.signal, supervisor.admitObserver());
      break;
    case 'events':
      await visit.send({});
      await front.listen((event) => visit.send({ event }), visit.signal);
      break;
    case 'journal':
      onAbort(visit.signal, supervisor.admitObserver());
      await visit.send({});
      for await (const line of broker.store.read(request.stream, {
        follow: request.follow ? visit.signal : undefined,
      }))
        await visit.send({ line });
  }
  return {};
}
