import { promptText } from '../../../core/calls/kinds.js';
import type { Block } from '../../../core/episode/scene.js';
import type { Row } from '../../../core/values/table.js';
import type { CallView, EpisodePage, EpisodeView } from '../../../core/views/episode.js';
import { cellText, columns, indented, joined } from './text.js';

function pairs(values: Row): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}: ${cellText(value)}`)
    .join(', ');
}

function blockText(block: Block): string {
  switch (block.kind) {
    case 'note':
      return joined([block.label, block.text], ': ');
    case 'figures':
      return pairs(block.values);
    case 'speech':
      return joined([
        joined([block.speaker, ...block.tags.map(({ text }) => `[${text}]`)], ' '),
        block.asked && indented(block.asked, '  > '),
        indented(block.text),
      ]);
    case 'network':
      return columns(
        ['agent', 'action', 'payoff', 'observed'],
        block.nodes.map(({ agent, action, payoff, valid, forced, observed }) => [
          agent,
          joined([action, !valid && '(invalid reply)', forced && '(forced reply)'], ' '),
          payoff,
          observed.join(' '),
        ]),
      );
  }
}

/** A call's exact prompt and reply where they were asked for, and else its trace alone. */
function callText(
  made: EpisodeView['calls'][number],
  call: CallView | undefined,
): string | undefined {
  const who = joined([made.purpose, made.agent !== null && `agent ${made.agent}`], ', ');
  if (!call) {
    return (
      made.thinking && `Thinking, which no agent saw (${who})\n${indented(made.thinking, '  | ')}`
    );
  }

  const { vectors, text, thinking } = call.reply;
  const exchange = joined(
    [
      promptText(call.request),
      thinking && `[thinking]\n${thinking}`,
      `[${made.forced ? 'forced reply, which no model wrote' : 'reply'}]\n${vectors ? `${vectors.length} vectors` : text}`,
    ],
    '\n\n',
  );
  const title = `${who}, attempt ${made.attempt}, ${made.model}, seed ${call.seed}`;
  return `Call ${made.call} (${title})\n${indented(exchange, '  | ')}`;
}

export function episodeText(view: EpisodeView & { prompts?: CallView[] }): string {
  const {
    episode,
    labels,
    item,
    seed,
    status,
    failure,
    control,
    scenes,
    calls,
    prompts = [],
  } = view;
  const byHash = new Map(prompts.map((call) => [call.call, call]));

  const heading = joined([
    `Episode ${episode}: ${status}`,
    pairs({ ...labels, ...(item !== null && { item }), seed: String(seed) }),
    control && `Its control is ${control}.`,
    failure && `Failed: ${failure.cause}\n  Cure: ${failure.cure}`,
  ]);

  const steps = scenes.map(({ title, round, blocks }, at) => {
    const endsRound = scenes[at + 1]?.round !== round;
    const made = endsRound ? calls.filter((call) => call.round === round) : [];
    const parts = [
      ...blocks.map(blockText),
      ...made.map((call) => callText(call, byHash.get(call.call))),
    ];
    return `${title}\n${indented(joined(parts))}`;
  });
  return joined([heading, ...steps], '\n\n');
}

export function episodesText({ episodes, next }: EpisodePage): string {
  const [first] = episodes;
  if (!first) return 'No episode matches.';

  const axes = Object.keys(first.labels);
  const table = columns(
    [
      'episode',
      ...axes,
      ...(first.item === null ? [] : ['item']),
      'seed',
      'status',
      'rounds',
      'invalid',
      ...(first.who ? ['who'] : []),
    ],
    episodes.map((row) => [
      row.episode,
      ...axes.map((axis) => row.labels[axis]),
      ...(row.item === null ? [] : [row.item]),
      String(row.seed),
      row.status,
      row.rounds,
      row.invalid,
      ...(row.who ? [row.who.join('; ')] : []),
    ]),
  );
  return joined([table, next && `… for more, add --after ${next}`]);
}
