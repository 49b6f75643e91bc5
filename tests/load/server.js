// The benchmark's model server: OpenAI's chat API on one port per replica, and GET /stats.
// Usage: node server.js '{"ports":[…],"slots":64,"latency":200,"cacheTokens":0,"varied":false,"watch":true}'
import { hash, randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { createPrefixCache } from './prefix-cache.js';

const { ports, slots, latency, cacheTokens, varied, watch, thinking, speech } = JSON.parse(
  process.argv[2],
);

const seen = new Set();
const prompts = new Set();
const stats = { calls: 0, repeats: 0, firstAt: 0, characters: 0, cached: 0, capacity: 0 };

// Capacity counts from a second after the first call until the last episode begins.
const busy = { slots: 0, since: 0, sum: 0, from: Infinity };
function account(change) {
  const now = Date.now();
  busy.sum += busy.slots * Math.max(0, now - Math.max(busy.since, busy.from));
  busy.slots += change;
  busy.since = now;
}

const working = { replicas: 0, since: 0, together: 0 };
function accountReplica(change) {
  const now = Date.now();
  if (working.replicas === ports.length) working.together += now - working.since;
  working.replicas += change;
  working.since = now;
}

function actionFor({ seed, messages }, { enum: choices, minimum, maximum }) {
  if (!varied) return 10;

  const draw = hash('md5', `${seed}${messages.at(-1).content}`, 'buffer').readUInt32BE(0);
  return choices ? choices[draw % choices.length] : minimum + (draw % (maximum - minimum + 1));
}

/** Words that do not compress well. As in a model's prose, one character is past Latin-1, which doubles a string's memory. */
function speak() {
  const letters = randomBytes(speech).toString('base64url');
  return `I’d say ${letters.replace(/(.{5})./g, '$1 ')}`.slice(0, speech);
}

function answerTo(body) {
  if (!body.response_format) return speak();

  const [[name, field]] = Object.entries(body.response_format.json_schema.schema.properties);
  return JSON.stringify({ [name]: actionFor(body, field) });
}

function observe(body, cache) {
  const text = body.messages.map(({ role, content }) => `${role}:${content}`).join('\n');
  stats.firstAt ||= Date.now();
  busy.from = stats.firstAt + 1000;
  stats.calls++;
  stats.characters += text.length;
  if (cache) stats.cached += cache(text);

  if (!text.includes('Round 2.') && Date.now() > busy.from) {
    account(0);
    stats.capacity = busy.sum / (slots * ports.length * (Date.now() - busy.from));
  }
  if (watch) {
    const prompt = hash('md5', text);
    prompts.add(prompt);
    if (seen.has(prompt + body.seed)) stats.repeats++;
    seen.add(prompt + body.seed);
  }
  return Math.ceil(text.length / 4);
}

function replica() {
  const cache = cacheTokens > 0 && createPrefixCache(cacheTokens);
  const queue = [];
  let used = 0;

  function serveNext() {
    if (used === slots || queue.length === 0) return;
    const answer = queue.shift();
    if (used++ === 0) accountReplica(1);
    account(1);

    setTimeout(
      () => {
        if (--used === 0) accountReplica(-1);
        account(-1);
        answer();
        serveNext();
      },
      latency * (0.5 + Math.random()),
    );
  }

  return (request, response) => {
    const send = (body) =>
      response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
    if (request.url === '/v1/models') return send({ data: [{ id: 'bench' }] });
    if (request.url === '/stats') {
      const together = working.together / (working.since - stats.firstAt) || 0;
      return send({ ...stats, together, prompts: hash('md5', [...prompts].sort().join()) });
    }

    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      const body = JSON.parse(Buffer.concat(chunks));
      const prompt_tokens = observe(body, cache);
      const thought = thinking ? `<think>${randomBytes(thinking / 2).toString('hex')}</think>` : '';
      const message = { role: 'assistant', content: thought + answerTo(body) };

      const answer = () =>
        send({
          id: 'bench',
          object: 'chat.completion',
          created: 0,
          model: 'bench',
          choices: [{ index: 0, message, finish_reason: 'stop' }],
          usage: { prompt_tokens, completion_tokens: 6, total_tokens: prompt_tokens + 6 },
        });
      if (latency === 0) return answer();

      queue.push(answer);
      serveNext();
    });
  };
}

for (const port of ports) {
  createServer({ keepAliveTimeout: 120_000 }, replica()).listen(port, '127.0.0.1', 1024);
}
