import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect, type AddressInfo, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { redactor } from '../../../adapters/models/redact.js';
import { run } from '../../../scripts/stack/run.js';
import { loadConfig } from '../../../services/setup/config.js';
import { sendJson } from '../../support/model-server.js';
import { KEY, useServer } from './client.js';

const rig = useServer();

async function portOf(server: Server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return (server.address() as AddressInfo).port;
}

describe('the key', () => {
  const perCharacter = (write: (code: number) => string) => (key: string) =>
    [...key].map((character) => write(character.charCodeAt(0))).join('');
  const json = (key: string) => JSON.stringify(key).slice(1, -1).replaceAll('/', '\\/');
  const ENCODINGS = [
    (key: string) => key,
    json,
    (key: string) => json(json(key)),
    encodeURIComponent,
    (key: string) => encodeURIComponent(encodeURIComponent(key)),
    perCharacter((code) => `%${code.toString(16)}`),
    perCharacter((code) => `\\u00${code.toString(16).toUpperCase()}`),
    perCharacter((code) => `&#${code};`),
  ];

  test('is taken out of a message in any encoding', () => {
    const keys = fc.stringMatching(/^sk-[\x21-\x7e]{12,40}z$/);
    fc.assert(
      fc.property(keys, fc.constantFrom(...ENCODINGS), (key, encode) => {
        expect(redactor([key])(`bad key ${encode(key)} given`)).toBe('bad key [key] given');
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  test.each(['', 'u:', 'Bearer '])('is taken out of Base64 that begins with "%s"', (lead) => {
    const cleaned = redactor([KEY])(Buffer.from(lead + KEY).toString('base64'));
    expect(cleaned.replace('[key]', '').length).toBeLessThan(lead.length * 1.4 + 6);
  });

  test.each(['openai', 'ollama'] as const)(
    'stays out of a reply and an error of %s',
    async (api) => {
      rig.server.script.chat = () => `You sent ${KEY}, or ${encodeURIComponent(KEY)}.`;
      expect((await rig.client(api).chat()).text).toBe('You sent [key], or [key].');

      rig.server.script.fault = (_, response) => Boolean(response.writeHead(401).end(json(KEY)));
      await expect(rig.client(api).chat()).rejects.toThrow(/answered 401: \[key\]$/);
    },
  );

  test('that is an ordinary word stays in a reply', async () => {
    rig.server.script.chat = () => 'I would give anything.';
    const { text } = await rig.client('openai', {}, { KEY: 'anything' }).chat();
    expect(text).toBe('I would give anything.');
  });
});

test('OPENAI_CUSTOM_HEADERS goes to the built-in openai endpoint alone', async () => {
  const env = { OPENAI_CUSTOM_HEADERS: 'Authorization: Bearer other\nX-Team: blue' };
  const { endpoints } = await loadConfig({ OPENAI_BASE_URL: rig.server.openaiUrl });
  Object.assign(process.env, env);

  try {
    await rig.client('openai', {}, env).chat();
    await rig.client('openai', endpoints.get('openai'), env).chat();
  } finally {
    delete process.env.OPENAI_CUSTOM_HEADERS;
  }
  const [own, builtIn] = rig.server.asked.map(({ headers }) => [
    headers.authorization,
    headers['x-team'],
  ]);
  expect(own).toEqual([`Bearer ${KEY}`, undefined]);
  expect(builtIn).toEqual(['Bearer other', 'blue']);
});

describe('a proxy', () => {
  const seen: string[] = [];
  const proxy = createServer((request, response) => {
    seen.push(`${request.url}`);
    sendJson(response, 200, { choices: [{ message: { content: 'from afar' } }] });
  });
  let [address, tlsPort, folder] = ['', 0, ''];

  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), 'murmur-tls-'));
    const pem = join(folder, 'self.pem');
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1';
    await run('openssl', [...request.split(' '), '-keyout', pem, '-out', pem]);
    const pair = await readFile(pem);
    tlsPort = await portOf(
      createTlsServer({ key: pair, cert: pair }, (_, response) =>
        sendJson(response, 200, { choices: [{ message: { content: 'in private' } }] }),
      ),
    );

    proxy.on('connect', (request, socket) => {
      seen.push(`CONNECT ${request.url}`);
      const upstream = connect(tlsPort, '127.0.0.1').on('error', () => {});
      socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
      upstream.pipe(socket).pipe(upstream);
    });
    address = `http://127.0.0.1:${await portOf(proxy)}`;
  });
  beforeEach(() => void (seen.length = 0));
  afterAll(() => rm(folder, { recursive: true }));

  test('carries the calls to other machines, and not those to this one', async () => {
    const env = { HTTP_PROXY: address };
    const far = await rig.client('openai', { urls: ['http://models.test/v1'] }, env).chat();
    await rig.client('openai', {}, env).chat();

    expect(far.text).toBe('from afar');
    expect(seen).toEqual(['http://models.test/v1/chat/completions']);
    expect(rig.server.counts.calls).toBe(1);
  });

  test.each([
    [{}, true],
    [{ NO_PROXY: 'other.test,127.0.0.1' }, false],
  ])(
    'with %j tunnels https: %s; and a private CA is trusted only as ca_file',
    async (env, tunnels) => {
      const urls = [`https://127.0.0.1:${tlsPort}/v1`];
      await expect(
        rig.client('openai', { urls }, { HTTPS_PROXY: address, ...env }).chat(),
      ).rejects.toMatchObject({
        kind: 'lasting',
        reason: { cure: expect.stringContaining('NODE_EXTRA_CA_CERTS') },
      });
      expect(seen).toEqual(tunnels ? [`CONNECT 127.0.0.1:${tlsPort}`] : []);

      const trusting = { urls, ca_file: join(folder, 'self.pem') };
      const { text } = await rig
        .client('openai', trusting, { HTTPS_PROXY: address, ...env })
        .chat();
      expect(text).toBe('in private');
    },
  );
});
