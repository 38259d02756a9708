/** The client class behind chrome-remote-interface, with the private members that `connection.ts` builds on. */
declare module 'chrome-remote-interface/lib/chrome.js' {
  import { EventEmitter } from 'node:events';

  export default class Chrome extends EventEmitter {
    constructor(options: object, notifier: EventEmitter);
    send<Result>(method: string, params?: object, sessionId?: string): Promise<Result>;
    protected _ws: { send(message: string, sent: () => void): void };
    protected _nextCommandId: number;
    protected _start(): Promise<void>;
    protected _handleMessage(message: unknown): void;
  }
}
