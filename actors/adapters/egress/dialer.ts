export { localDialer, type Dialer } from '../../../protocol/transport/dialer.ts';
