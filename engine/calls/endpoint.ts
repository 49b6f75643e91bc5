import type { EndpointConnection } from '../../adapters/models/connect.js';
import { ModelFault } from '../../adapters/models/fault.js';
import { askServer, type Terms } from '../../adapters/models/server.js';
import type { StoredReply } from '../../adapters/postgres/replies.js';
import { RECORDED, type Call, type Reply } from '../../core/calls/call.js';
import type { EndpointConfig } from '../../core/calls/endpoint.js';
import { splitModelName } from '../../core/calls/model.js';
import { createRetryBudget, type RetryBudget } from './retry-budget.js';
import { createSlots, type Slot, type Slots } from './slots.js';
import type { Telemetry } from './telemetry.js';
import { createToolCheck, type ToolCheck } from './tool-check.js';

export type Received = Pick<StoredReply, 'reply' | 'replica' | 'milliseconds'>;

/** A fault that showed in a reply, which was paid for all the same. */
export class RejectedReply extends ModelFault {
  constructor(
    { kind, reason }: ModelFault,
    readonly reply: Reply,
  ) {
    super(kind, reason);
  }
}

/** A pool of model servers, as one worker uses it. */
export interface Endpoint {
  config: EndpointConfig;
  slots: Slots;
  retryBudget: RetryBudget;
  tools: ToolCheck;
  /** Makes one request, and tells all that learn from how it went. Throws the signal's reason. */
  send(
    sweep: number,
    call: Call,
    slot: Slot,
    signal: AbortSignal,
    terms: Terms,
  ): Promise<Received | ModelFault>;
  /** Cuts off the calls in flight. */
  close(): Promise<void>;
}

export function createEndpoint(
  name: string,
  config: EndpointConfig,
  connection: EndpointConnection,
  telemetry: Telemetry,
): Endpoint {
  const retryBudget = createRetryBudget(name, config);
  const tools = createToolCheck(config);

  async function send(
    sweep: number,
    call: Call,
    slot: Slot,
    signal: AbortSignal,
    terms: Terms,
  ): Promise<Received | ModelFault> {
    const { request, seed } = call;
    if (request.kind === RECORDED) throw new Error('no server runs a recorded function');
    const { model } = splitModelName(request.model);
    const span = telemetry.begin(sweep, request.model, slot);
    let reply: Reply | undefined;

    try {
      reply = await askServer(connection.server(slot.url), model, request, seed, signal, terms);

      tools.expectParsed(request, slot.url, reply);
      slot.answered();
      retryBudget.answered(call, slot.url);
      return { reply, replica: slot.host, milliseconds: span.answered(reply) };
    } catch (error) {
      // A call that is given up says nothing of the server.
      span.failed(signal.aborted ? signal.reason : error);
      signal.throwIfAborted();
      if (!(error instanceof ModelFault)) throw error;

      slot.failed(error);
      return reply ? new RejectedReply(error, reply) : error;
    }
  }

  return { config, slots: createSlots(config), retryBudget, tools, send, close: connection.close };
}
