export { localDialer, type Dialer } from '../../../protocol/wire/dialer.ts';
