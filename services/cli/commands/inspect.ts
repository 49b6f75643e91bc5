import type { CallView } from '../../../core/views/episode.js';
import type { JsonFlag } from '../flags.js';
import { print } from '../output.js';
import { episodesText, episodeText } from '../print/episode.js';
import { statusesText, statusText } from '../print/status.js';
import type { Program } from '../program.js';
import { expectData, hasData } from '../session.js';

interface ShowFlags extends JsonFlag {
  prompts?: boolean;
  filter?: string;
  after?: string;
}

export function inspectCommands(program: Program): void {
  program
    .command('status')
    .description('progress, spend, and why anything is waiting or failed')
    .argument('[sweep]', 'by default, a line for each')
    .withMurmur(async (murmur, sweep: string | undefined, flags: JsonFlag) =>
      sweep === undefined
        ? print(flags, hasData(murmur) ? await murmur.statuses() : [], statusesText)
        : print(flags, await expectData(murmur).status(sweep), statusText),
    );

  program
    .command('show')
    .description('one episode, readable')
    .argument('<sweep>')
    .argument('[episode]', 'by default, a list of them')
    .option('--prompts', 'with every exact prompt and reply')
    .option(
      '--filter <name>',
      "list only episodes that are failed, invalid, or as one of the study's filters says",
    )
    .option('--after <episode>', 'go on with a list')
    .withSweeps(async (murmur, sweep: string, episode: string | undefined, flags: ShowFlags) => {
      const { filter, after } = flags;
      if (episode === undefined)
        return print(flags, await murmur.episodeList(sweep, { filter, after }), episodesText);

      const view = await murmur.episode(sweep, episode);
      if (!flags.prompts) return print(flags, view, episodeText);

      const prompts: CallView[] = [];
      for (const { call } of view.calls) prompts.push(await murmur.call(sweep, call));
      print(flags, { ...view, prompts }, episodeText);
    });
}
