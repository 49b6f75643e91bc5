import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { InvalidArgumentError, type Command } from 'commander';
import { UnavailableError } from '../../../core/errors.js';
import { jsonFlag, type JsonFlag } from '../flags.js';
import { print, tell } from '../output.js';
import { interruption, withMurmur } from '../session.js';

const USUAL_PORT = 7400;

function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a port from 1 to 65535, or 0 for any free one.');
}

export function uiCommand(program: Command): void {
  program
    .command('ui')
    .description('serve the dashboard on this machine, until Ctrl-C')
    .option('--port <port>', `default: ${USUAL_PORT}, or a free one if that is taken`, portNumber)
    .option('--token', 'answer only whoever has the link that is printed; for a shared machine')
    .addOption(jsonFlag())
    .action(({ port, ...flags }: { port?: number; token?: boolean } & JsonFlag) =>
      withMurmur(async (murmur) => {
        const interrupted = once(interruption(), 'abort');

        // A wrong token or folder is refused now. A cluster that is away may come back.
        await murmur.statuses().catch((error: unknown) => {
          if (!(error instanceof UnavailableError)) throw error;
          tell(`Waiting: ${error.message}`);
        });

        const { startLocalServer } = await import('../../dashboard/local-server.js');
        const token = flags.token ? randomBytes(24).toString('hex') : undefined;
        const where = { port: port ?? USUAL_PORT, orAny: port === undefined };
        const { url, close } = await startLocalServer(murmur.line, where, token);

        const link = token ? `${url}/?token=${token}` : url;
        print(flags, { url: link, token }, () => link);
        tell('The dashboard is at that address until you press Ctrl-C.');
        tell(
          token
            ? 'Whoever has that link can use it with your rights, and nobody else.'
            : 'Any user of this machine can use it with your rights; --token limits it to you.',
        );

        await interrupted;
        await close();
      }),
    );
}
