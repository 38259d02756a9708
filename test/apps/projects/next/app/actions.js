'use server';

import { setTimeout as sleep } from 'node:timers/promises';

export async function pay() {
  await sleep(2000);
  throw new Error('PAYMENT_KEY is missing');
}
