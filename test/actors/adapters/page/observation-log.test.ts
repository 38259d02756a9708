import { expect, test } from 'vitest';
import { ObservationLog } from '../../../../actors/adapters/page/logs/observation-log.ts';

const download = (name) => ({ kind: 'download', name });
const request = (url) => ({ kind: 'request.began', request: { url } });
const error = (text) => ({ kind: 'console.error', message: { text } });
const message = (text) => ({ kind: 'console.message', message: { text } });
const many = (total, eventOf) => Array.from({ length: total }, (_, index) => eventOf(String(index)));

function logOf(...events) {
  const log = new ObservationLog();
  for (const event of events) log.append(event);
  return log;
}

const numbers = (observations) => observations.map(({ seq }) => seq);

test('observations of all kinds are numbered in one sequence, and come back in it', () => {
  const log = logOf(request('/a'), error('one'), download('a.txt'), request('/b'));
  expect(log.since(0, 'download', 'console.error', 'request.began').map(({ seq, kind }) => `${seq} ${kind}`)).toEqual([
    '1 request.began',
    '2 console.error',
    '3 download',
    '4 request.began',
  ]);
});

test('a cursor returns only what came after it, of the kinds that were asked for', () => {
  const log = logOf(request('/a'));
  const { cursor } = log;
  log.append(error('one'));
  log.append(request('/b'));
  expect(log.since(cursor, 'request.began')).toMatchObject([{ seq: 3, request: { url: '/b' } }]);
});

test('a repeat takes no room, and is new to a reader that saw the original', () => {
  const log = new ObservationLog();
  const first = log.append(error('again'));
  log.append(request('/a'));
  log.repeat(first);
  expect(numbers(log.since(0, 'console.error'))).toEqual([3]);
});

test('a flood of requests evicts the oldest requests, and nothing else', () => {
  const log = logOf(error('early'), download('a.txt'), ...many(1_500, request));
  const requests = log.since(0, 'request.began');
  expect([requests.length, requests[0].request.url]).toEqual([1_000, '500']);
  expect(numbers(log.since(0, 'console.error', 'download'))).toEqual([1, 2]);
});

test('a flood of console messages keeps an earlier error', () => {
  const log = logOf(error('early'), ...many(2_000, message));
  expect([log.since(0, 'console.error').length, log.since(0, 'console.message').length]).toEqual([1, 999]);
});

test('a flood of console errors keeps the last 100 other messages', () => {
  const log = logOf(...many(300, message), ...many(2_000, error));
  expect([log.since(0, 'console.error').length, log.since(0, 'console.message').length]).toEqual([900, 100]);
});

test('each eviction is reported, so that readers can count what was dropped', () => {
  const log = new ObservationLog();
  const evicted = [];
  log.onEvict((observation) => evicted.push(observation));
  for (const event of many(502, download)) log.append(event);
  expect(numbers(evicted)).toEqual([1, 2]);
});

test('clearing a kind leaves the others, and the numbering goes on', () => {
  const log = logOf(error('one'), request('/a'));
  log.clear('console.error');
  log.append(error('two'));
  expect(numbers(log.since(0, 'console.error', 'request.began'))).toEqual([2, 3]);
});
