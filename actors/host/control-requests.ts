import { onAbort } from '../../protocol/abort.ts';
import type { ControlRequest } from '../../protocol/control-messages.ts';
import { PortholeError } from '../../protocol/errors.ts';
import { ownCommand } from '../../protocol/config/own-command.ts';
import type { Member } from './fleet/member.ts';
import type { LazyGateway } from './gateway/lazy-gateway.ts';
import { changeSignIns } from '../workspace/sign-ins.ts';
import { readJournal, type Broker } from './broker/broker.ts';
import type { Supervisor } from './supervisor/supervisor.ts';
import type { ControlConnection } from './control-server.ts';
import { statusOf } from './supervisor/status.ts';

/** A host that has started. */
interface Running {
  broker: Broker;
  supervisor: Supervisor;
  gateway: LazyGateway;
  member: Member | undefined;
  /** The host runs inside an app, which shows the panel itself. */
  isEmbedded: boolean;
  /** Called after a command has changed the pairing key (or, below, the guests) in the home folder. */
  reviewPairingKey(): Promise<void>;
  reviewGuests(): Promise<void>;
}

/** Handles the control socket's requests, except `ping` and `stop`. */
export async function handleControlRequest(
  request: Exclude<ControlRequest, { type: 'ping' | 'stop' }>,
  connection: ControlConnection,
  host: Running,
): Promise<object> {
  const { broker, supervisor, gateway, member } = host;
  switch (request.type) {
    case 'status':
      return statusOf(supervisor, await broker.checkJournal?.());
    case 'agent': {
      if (!broker.server)
        throw new PortholeError(
          'HOST_UNAVAILABLE',
          "This home's host is in a fleet. Set PORTHOLE_NATS_URL for the agent too.",
        );
      const opensWindow = host.isEmbedded ? undefined : request.introduction.opensWindow;
      const { leave, ...admission } = supervisor.admitAgent({ ...request.introduction, opensWindow });
      onAbort(connection.signal, leave);
      return {
        ...admission,
        credential: await broker.server.credentialFor('agent', admission.workspace, connection.signal),
      };
    }
    case 'embedding':
      return { value: await gateway.ask(request.request) };
    case 'drain':
      if (!member)
        throw new PortholeError('INVALID_ARGUMENT', `This host is in no fleet. End it with: ${ownCommand('stop')}`);
      member.drain();
      break;
    case 'signIns':
      await changeSignIns(supervisor.workspace(request.workspace), request.change, connection.signal);
      break;
    case 'pairingKey':
      await host.reviewPairingKey();
      break;
    case 'guests':
      await host.reviewGuests();
      break;
    case 'hostApp':
      onAbort(connection.signal, supervisor.admitObserver());
      break;
    case 'events':
      await connection.send({});
      await gateway.listen((event) => connection.send({ event }), connection.signal);
      break;
    case 'journal':
      onAbort(connection.signal, supervisor.admitObserver());
      await connection.send({});
      for await (const line of readJournal(broker, request.stream, request.follow ? connection.signal : undefined))
        await connection.send({ line });
  }
  return {};
}
