// A barrier each round, and nothing stored: on the `openai` library as it comes, or on undici's Pool.
// Usage: node bare-loop.js sdk|undici URL ROUNDS_FILE EPISODES SLOTS WINDOW
import { readFileSync } from 'node:fs';
import OpenAI from 'openai';
import { Pool } from 'undici';
import type { ChatRequest } from '../../core/calls/call.js';

const [client, baseURL = '', file = '', ...counts] = process.argv.slice(2);
const [episodes = 0, slots = 0, window = 0] = counts.map(Number);
const rounds: ChatRequest[][] = JSON.parse(readFileSync(file, 'utf8'));

type Send = (body: OpenAI.ChatCompletionCreateParamsNonStreaming) => Promise<unknown>;

function onSdk(): Send {
  const { completions } = new OpenAI({ baseURL, apiKey: 'none' }).chat;
  return (body) => completions.create(body);
}

function onUndici(): Send {
  const { origin, pathname: path } = new URL(`${baseURL}/chat/completions`);
  const pool = new Pool(origin, { connections: slots });
  const headers = { 'content-type': 'application/json' };

  return async (body) =>
    (await pool.request({ method: 'POST', path, headers, body: JSON.stringify(body) })).body.json();
}

const send = client === 'sdk' ? onSdk() : onUndici();

const waiting: (() => void)[] = [];
let free = slots;
let started = 0;

async function ask(
  { messages, schema, temperature, max_tokens }: ChatRequest,
  seed: number,
): Promise<void> {
  if (free-- <= 0) await new Promise<void>((resolve) => waiting.push(resolve));

  const response_format = {
    type: 'json_schema' as const,
    json_schema: { name: 'reply', schema: schema ?? {} },
  };
  await send({
    model: 'bench',
    messages: messages.flatMap(({ role, content }) => (role === 'tool' ? [] : { role, content })),
    temperature,
    max_tokens,
    seed,
    response_format,
  });

  free++;
  waiting.shift()?.();
}

async function lane(): Promise<void> {
  while (started < episodes) {
    const seed = ++started;
    for (const round of rounds) await Promise.all(round.map((request) => ask(request, seed)));
  }
}

await Promise.all(Array.from({ length: window }, lane));
