import { fastify } from 'fastify';
import { guard } from '../../services/api/access.js';

const app = fastify();
guard(app, {});
app.get('/', async () => 'data');

async function statusWith(headers: object) {
  return (await app.inject({ url: '/', headers: { host: '127.0.0.1:7400', ...headers } }))
    .statusCode;
}

test.each([
  { origin: 'https://elsewhere.example' },
  { origin: 'http://127.0.0.1:1' },
  { origin: 'null' },
  { 'sec-fetch-site': 'cross-site' },
  { 'sec-fetch-site': 'same-site' },
  { host: 'elsewhere.example' },
  { host: 'elsewhere.example', origin: 'http://elsewhere.example' },
  { host: '127.0.0.1.elsewhere.example' },
  { host: 'elsewhere.example', 'x-forwarded-host': 'localhost' },
])('a server without a token refuses %j', async (headers) => {
  expect(await statusWith(headers)).toBe(403);
});

test('it answers a script, and a page of its own origin', async () => {
  const own = { origin: 'http://127.0.0.1:7400', 'sec-fetch-site': 'same-origin' };

  expect([await statusWith({}), await statusWith(own)]).toEqual([200, 200]);
});
