import { describe, expect, test } from 'vitest';
import { Appender } from '../../../actors/runtime/journal/appender.ts';
import { realBroker } from '../../support/broker.ts';

async function newAppender() {
  const { nats } = await realBroker();
  const { streams } = await nats.jetstreamManager();
  await streams.add({ name: 'lines', subjects: ['lines'], max_msg_size: 100 });
  const appender = new Appender(nats.jetstream());
  const append = (line) => appender.append({ subject: 'lines', line, cut: false });
  const stored = async (seq) => (await streams.getMessage('lines', { seq })).string();
  return { appender, append, stored };
}

describe('the appender', () => {
  test('has stored earlier lines, in order, once it is flushed', async () => {
    const { appender, append, stored } = await newAppender();
    for (const line of ['a', 'b', 'c']) void append(line);
    await appender.flush();
    expect(await Promise.all([1, 2, 3].map(stored))).toEqual(['a', 'b', 'c']);
  });

  test('fails only the line that JetStream rejects, not the rest of its batch', async () => {
    const { append } = await newAppender();
    const outcomes = await Promise.allSettled(['a', 'x'.repeat(200), 'c'].map(append));
    expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  });
});
