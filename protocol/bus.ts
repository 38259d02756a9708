/** NATS, as far as Porthole relies on it. A message may be lost, late or repeated. */
export interface Bus {
  /** Never throws: while the bus is disconnected, the message is dropped. */
  publish(subject: string, message: Uint8Array): void;
  /** `pattern` may end in the wildcard `>`. Returns a function that unsubscribes. */
  subscribe(pattern: string, receive: (message: Uint8Array, subject: string) => void): () => void;
}

/** The subject identifies the sender's role, because a credential can publish only to its own subjects. */
export type Role = 'agent' | 'person';

export const subjects = {
  calls: (role: Role, workspace: string) => `porthole.calls.${role}.${workspace}`,
  allCalls: 'porthole.calls.>',
  inbox: (role: Role, workspace: string, client: string) => `porthole.inbox.${role}.${workspace}.${client}`,
  mailbox: (host: string, actor: string) => `porthole.mail.${host}.${actor}`,
  lifecycle: (actor: string) => `porthole.lifecycle.${actor}`,
  activity: (workspace: string) => `porthole.activity.${workspace}`,
};
