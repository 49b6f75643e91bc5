// Runs beside a model server that listens on its pod's loopback, and passes on only the requests that
// carry the pool's key. Ollama has no key of its own, and vLLM's leaves routes such as /invocations open.
import { hash, timingSafeEqual } from 'node:crypto';
import { createServer, request } from 'node:http';
import { pipeline } from 'node:stream';

const { GATE_KEY = '', GATE_HOST, GATE_PORT, SERVER_PORT, HEALTH_PATH } = process.env;
if (GATE_KEY.trim() === '') throw new Error("the pool's key is empty; put one in its Secret");
const expected = hash('sha256', `Bearer ${GATE_KEY.trim()}`, 'buffer');

function isAdmitted({ method, url, headers }) {
  if (method === 'GET' && url === HEALTH_PATH) return true;
  return timingSafeEqual(hash('sha256', headers.authorization ?? '', 'buffer'), expected);
}

function refuse(response, status, error) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ error }));
}

function pass(asked, response) {
  // On loopback, Ollama answers only under a loopback name.
  const { host, connection, ...headers } = asked.headers;
  const { method, url: path } = asked;
  // A kept connection could be closed by the server just as it is used again.
  const sent = request({
    host: '127.0.0.1',
    port: SERVER_PORT,
    method,
    path,
    headers,
    agent: false,
  });

  sent.on('response', (answer) => {
    const { connection, ...headers } = answer.headers;
    pipeline(answer, response.writeHead(answer.statusCode, headers), () => {});
  });
  sent.on('error', ({ code }) => {
    if (response.headersSent) response.destroy();
    else refuse(response, 503, `the model server does not answer (${code})`);
  });
  // The server stops generating when its caller has left.
  response.on('close', () => sent.destroy());
  asked.pipe(sent);
}

const gate = createServer({ keepAliveTimeout: 120_000 }, (asked, response) => {
  if (isAdmitted(asked)) pass(asked, response);
  else refuse(response, 401, "this model server needs its pool's key");
});
gate.listen(Number(GATE_PORT), GATE_HOST);

// Kubernetes stops it after the server, and a container's first process ignores this signal by default.
process.on('SIGTERM', () => process.exit());
