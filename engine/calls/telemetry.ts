import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import { ModelFault } from '../../adapters/models/fault.js';
import type { SweepActivity, WorkerRow } from '../../adapters/postgres/workers.js';
import type { Reply } from '../../core/calls/call.js';
import { splitModelName } from '../../core/calls/model.js';
import type { Slot } from './slots.js';

/** A fault is no longer what a sweep waits for when it has not recurred for this long. */
const TROUBLE_MS = 60_000;

/** One request in flight. */
interface Span {
  /** Returns the milliseconds that it took. */
  answered(reply: Reply): number;
  failed(error: unknown): void;
}

/** What a worker tells Prometheus and `status` of its calls. */
export interface Telemetry {
  begin(sweep: number, model: string, slot: Slot): Span;
  /** Counts a committed reply that could not be read. */
  invalid(model: string): void;
  /** Notes a failure that is no model's. */
  troubled(sweep: number, trouble: string): void;
  activity(): WorkerRow['activity'];
  /** How long the sweep's latest call waited for its slot, in milliseconds. */
  slotWait(sweep: number): number;
}

export function createTelemetry(registry: Registry): Telemetry {
  const registers = [registry];
  const calls = new Counter({
    name: 'murmur_calls_total',
    help: 'Requests to model servers, by outcome: ok, passing, lasting or episode.',
    labelNames: ['endpoint', 'model', 'outcome'],
    registers,
  });
  const seconds = new Histogram({
    name: 'murmur_call_seconds',
    help: 'How long model servers took to reply.',
    labelNames: ['endpoint', 'model'],
    buckets: [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300],
    registers,
  });
  const tokens = new Counter({
    name: 'murmur_tokens_total',
    help: 'Tokens that model servers reported, by direction: input or output.',
    labelNames: ['endpoint', 'model', 'direction'],
    registers,
  });
  const invalid = new Counter({
    name: 'murmur_invalid_replies_total',
    help: 'Replies in committed rounds that could not be read.',
    labelNames: ['model'],
    registers,
  });
  const inFlight = new Gauge({
    name: 'murmur_calls_in_flight',
    help: 'Requests to model servers that await their reply.',
    labelNames: ['endpoint'],
    registers,
  });

  /** Oldest first. */
  const requests = new Set<{ sweep: number; model: string; replica: string; since: number }>();
  const troubles = new Map<string, { sweep: number; trouble: string; at: number }>();
  const slotWaits = new Map<number, number>();

  function begin(sweep: number, name: string, { host, waited }: Slot): Span {
    const { endpoint, model } = splitModelName(name);
    const request = { sweep, model: name, replica: host, since: Date.now() };
    const source = `${sweep} ${name} ${host}`;
    requests.add(request);
    inFlight.inc({ endpoint });
    slotWaits.set(sweep, waited);

    function end(): void {
      requests.delete(request);
      troubles.delete(source);
      inFlight.dec({ endpoint });
    }

    return {
      answered({ input_tokens, output_tokens }) {
        end();
        const milliseconds = Date.now() - request.since;
        calls.inc({ endpoint, model, outcome: 'ok' });
        seconds.observe({ endpoint, model }, milliseconds / 1000);
        tokens.inc({ endpoint, model, direction: 'input' }, input_tokens ?? 0);
        tokens.inc({ endpoint, model, direction: 'output' }, output_tokens ?? 0);
        return milliseconds;
      },
      failed(error) {
        end();
        if (!(error instanceof ModelFault)) return;

        calls.inc({ endpoint, model, outcome: error.kind });
        const trouble = `${name}: ${error.message}`;
        if (error.kind === 'passing') troubles.set(source, { sweep, trouble, at: Date.now() });
      },
    };
  }

  function activity(): WorkerRow['activity'] {
    const bySweep: WorkerRow['activity'] = {};
    const of = (sweep: number): SweepActivity =>
      (bySweep[sweep] ??= { calls: 0, oldest: null, trouble: null });

    for (const { sweep, ...request } of requests) {
      of(sweep).calls++;
      of(sweep).oldest ??= request;
    }
    for (const [source, { sweep, trouble, at }] of troubles) {
      if (Date.now() - at > TROUBLE_MS) troubles.delete(source);
      else of(sweep).trouble = trouble;
    }
    return bySweep;
  }

  return {
    begin,
    activity,
    invalid: (model) => invalid.inc({ model }),
    troubled: (sweep, trouble) => void troubles.set(`${sweep}`, { sweep, trouble, at: Date.now() }),
    slotWait: (sweep) => slotWaits.get(sweep) ?? 0,
  };
}
