import { connectEndpoint } from '../../../adapters/models/connect.js';
import { chatRequest } from '../../../core/calls/call.js';
import { endpointSchema } from '../../../core/calls/endpoint.js';
import { sendJson, startModelServer, type ModelServer } from '../../support/model-server.js';

export const KEY = 'key/that+must-stay-secret';
export const schema = { type: 'object', properties: { action: { type: 'integer', minimum: 0 } } };

/** A scripted server for a file's tests, and clients of it. */
export function useServer() {
  const opened: { close(): Promise<void> }[] = [];

  const rig = {
    server: undefined as unknown as ModelServer,

    client(api: string, settings = {}, env = {}) {
      const usual = api === 'ollama' ? rig.server.ollamaUrl : rig.server.openaiUrl;
      const config = endpointSchema.parse({ api, urls: [usual], key_env: 'KEY', ...settings });
      const connection = connectEndpoint(config, { KEY, ...env });
      opened.push(connection);
      const server = () => connection.server(config.urls[0]);

      return {
        chat(model = {}, asked = {}, terms = {}) {
          const all = { name: '', temperature: 0.7, max_tokens: 50, ...model };
          const request = chatRequest(all, schema, [{ role: 'user', content: 'Hi' }]);
          return server().chat('small', { ...request, ...asked }, 42, undefined, terms);
        },
        models: () => server().models(),
        embed: (...texts: string[]) =>
          server().embed('encoder', { kind: 'embed', model: '', texts }),
      };
    },

    answer(status: number, body: unknown, headers = {}) {
      rig.server.script.fault = (_, response) => sendJson(response, status, body, headers);
    },
  };

  beforeAll(async () => void (rig.server = await startModelServer()));
  beforeEach(() => rig.server.reset());
  afterAll(() => Promise.all([...opened.map(({ close }) => close()), rig.server.stop()]));
  return rig;
}
