import { Argument, type Command } from 'commander';
import { InputError } from '../../../core/input/errors.js';
import { tell } from '../output.js';
import { interruption } from '../session.js';

// Each is loaded only when it is served: a worker's Temporal runtime has no place in a CLI.
const SERVICES = {
  api: () => import('../../api/service.js'),
  worker: () => import('../../worker/service.js'),
  relay: () => import('../../relay/service.js'),
  projector: () => import('../../projector/service.js'),
};

export function serveCommands(program: Command): void {
  program
    .command('serve')
    .description('run a service of the cluster')
    .addArgument(new Argument('<service>').choices([...Object.keys(SERVICES), 'python']))
    .argument('[files...]', 'for python: the files whose episodes it plays')
    .option('--host <host>', 'in place of MURMUR_HOST')
    .option('--port <port>', 'in place of MURMUR_PORT')
    .action(
      async (
        name: keyof typeof SERVICES | 'python',
        files: string[],
        { host, port }: { host?: string; port?: string },
      ) => {
        const stopping = interruption();
        const env = {
          ...process.env,
          ...(host && { MURMUR_HOST: host }),
          ...(port && { MURMUR_PORT: port }),
        };
        if (name === 'python')
          return (await import('../../python/service.js')).servePython(files, env, stopping);
        if (files.length > 0) throw new InputError(`serve ${name} takes no files`);

        const [{ runService }, { service }] = await Promise.all([
          import('../../host/service.js'),
          SERVICES[name](),
        ]);

        await runService(name, service, env, stopping);
      },
    );

  program
    .command('migrate')
    .description(
      "bring the cluster's database up to date, as each service also does when it starts",
    )
    .action(async () => {
      const { migrateDatabase } = await import('../../host/migrate-database.js');
      await migrateDatabase(process.env);
      tell('The database is up to date.');
    });
}
