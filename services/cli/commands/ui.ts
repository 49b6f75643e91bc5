import { once } from 'node:events';
import { InvalidArgumentError } from 'commander';
import { UnavailableError } from '../../../core/input/errors.js';
import { digest } from '../../../core/values/hash.js';
import type { Murmur } from '../../client/connect.js';
import type { FollowingLine } from '../../dashboard/follow-config.js';
import type { LocalServer } from '../../dashboard/local-server.js';
import { openUserState } from '../../setup/state.js';
import type { JsonFlag } from '../flags.js';
import { print, tell } from '../output.js';
import type { Program } from '../program.js';
import { interruption } from '../session.js';

const USUAL_PORT = 7400;

function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a port from 1 to 65535, or 0 for any free one.');
}

interface UiFlags extends JsonFlag {
  port?: number;
  token?: boolean;
}

async function serve(
  { folder }: Murmur,
  line: FollowingLine,
  { port, token }: UiFlags,
): Promise<LocalServer> {
  const { startLocalServer } = await import('../../dashboard/local-server.js');
  const ports = port === undefined ? [USUAL_PORT, 0] : [port];
  if (token === false) return startLocalServer(line, ports, null);

  const state = await openUserState(process.env);
  if (port !== undefined) return startLocalServer(line, ports, state);

  // An open tab needs the port of the last start, which may not have been the usual one.
  const note = `ui-${digest(folder?.home ?? (await line.address()).url)}.port`;
  const last = Number(await state.read(note)) || USUAL_PORT;
  const server = await startLocalServer(line, [last, ...ports], state);
  // Without the note, the next start merely takes another port.
  await state.write(note, `${server.port}`).catch(() => {});
  return server;
}

function announce({ url, token }: LocalServer, flags: UiFlags): void {
  const link = token ? `${url}/?token=${token}` : url;
  print(flags, { url: link, token }, () => link);
  tell('The dashboard is at that address until you press Ctrl-C.');
  tell(
    token
      ? 'Whoever has that link can use it with your rights, and nobody else.'
      : 'Any user of this machine can use it with your rights.',
  );
}

export function uiCommand(program: Program): void {
  program
    .command('ui')
    .description('serve the dashboard on this machine, until Ctrl-C')
    .option(
      '--port <port>',
      `default: the one it had last, ${USUAL_PORT}, or any that is free`,
      portNumber,
    )
    .option('--token', 'answer only whoever has the link that is printed; the default')
    .option('--no-token', 'answer every user of this machine')
    .withMurmur(async (murmur, flags: UiFlags) => {
      const interrupted = once(interruption(), 'abort');

      // A wrong token or folder is refused now. A cluster that is away may come back.
      await murmur.statuses().catch((error: unknown) => {
        if (!(error instanceof UnavailableError)) throw error;
        tell(`Waiting: ${error.message}`);
      });

      const { followConfig } = await import('../../dashboard/follow-config.js');
      const line = await followConfig(murmur);
      try {
        const server = await serve(murmur, line, flags);
        announce(server, flags);
        await interrupted;
        await server.close();
      } finally {
        await line.close();
      }
    });
}
