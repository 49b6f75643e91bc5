import { jest } from '@jest/globals';
import { faultOf, passing, type ModelFault } from '../../../adapters/models/fault.js';
import { callOf } from '../../../core/calls/call.js';
import { endpointSchema } from '../../../core/calls/endpoint.js';
import { createRetryBudget, type Retries } from '../../../engine/calls/retry-budget.js';

const URL = 'http://a.test';
const config = endpointSchema.parse({ api: 'openai', urls: [URL], patience_seconds: 60 });
const call = callOf({ kind: 'embed', model: 'gpu/encoder', texts: ['bees'] }, 0, 'any');
const down = passing('unreachable', 'no connection');

const pass = (seconds: number) => jest.advanceTimersByTime(seconds * 1000);
const spend = (retries: Retries, fault: ModelFault) => retries.spend(fault, URL, async () => fault);

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

test('an endpoint that stays down pauses a sweep, though no call of a long queue has failed twice', async () => {
  const budget = createRetryBudget('gpu', config);
  const codes = [];
  while (codes.length < 8) {
    pass(10);
    codes.push((await spend(budget.open(1, call), down)).reason.code);
  }

  expect(codes).toEqual([...Array(7).fill('unreachable'), 'endpoint_down']);
  expect((await spend(budget.open(2, call), down)).kind).toBe('passing');
});

test('the wait begins anew after a reply, and after a pause', async () => {
  const budget = createRetryBudget('gpu', config);
  const retries = budget.open(1, call);
  await spend(retries, down);

  pass(50);
  budget.answered(call, URL);
  pass(50);
  expect((await spend(retries, down)).kind).toBe('passing');

  retries.close();
  pass(3600);
  expect((await spend(budget.open(1, call), down)).kind).toBe('passing');
});

test.each([
  [URL, 'prompt_refused'],
  ['http://b.test', 'request_refused'],
])('a call that a.test refuses twice, while %s answers others, ends as %s', async (url, code) => {
  const budget = createRetryBudget('gpu', config);
  const retries = budget.open(1, call);
  const refused = faultOf('a.test', 400, {}, 'no');

  expect((await spend(retries, refused)).kind).toBe('passing');
  budget.answered(call, url);
  expect((await spend(retries, refused)).reason.code).toBe(code);
});

test('a Retry-After beyond the patience pauses at once', async () => {
  const fault = passing('rate_limited', 'come back tomorrow', 86_400_000);
  const retries = createRetryBudget('gpu', config).open(1, call);
  expect((await spend(retries, fault)).kind).toBe('lasting');
});

test.each([
  ['server_error', 'episode'],
  ['rate_limited', 'passing'],
])(
  'a call that meets %s ten more times while others are answered ends as: %s',
  async (code, kind) => {
    const budget = createRetryBudget('gpu', config);
    const retries = budget.open(1, call);
    const kinds = [];
    while (kinds.length < 11) {
      pass(1);
      budget.answered(call, URL);
      kinds.push((await spend(retries, passing(code, 'no'))).kind);
    }

    expect(kinds).toEqual([...Array(10).fill('passing'), kind]);
  },
);
