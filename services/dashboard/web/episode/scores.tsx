import { mean } from 'd3-array';
import type { VNode } from 'preact';
import { counted, excerpt } from '../../../../core/values/text.js';
import type { EpisodeView, ScoreView } from '../../../../core/views/episode.js';
import { hrefWith, sweepHref } from '../data/route.js';
import { Table } from '../parts/table.js';
import { valueText, words } from '../parts/wording.js';
import { placeVerdicts, type Placed, type Verdict } from './place-verdicts.js';

type Judged = Pick<Placed, 'score' | 'verdict'>;

function Answer({ score: { scale }, verdict: { value } }: Judged): VNode {
  if (value === null) return <span class="tag bad">unreadable</span>;
  if (scale) return <span class="tag active">{`${value} of ${scale.max}`}</span>;
  return value === 1 ? <span class="tag active">yes</span> : <span class="tag">no</span>;
}

function speakerOf({ turn }: Verdict): string {
  return turn?.step ? `${turn.speaker}, ${turn.step}` : (turn?.speaker ?? '');
}

/** `about` says whose turn it was, where no speech stands above it. */
export function VerdictLine({ about, ...judged }: Judged & { about?: boolean }): VNode {
  const { score, verdict } = judged;
  const { sweep, episode } = score.judged;
  const asked = { call: verdict.call, scene: verdict.turn?.number };

  return (
    <p class="verdict">
      <strong>{words(score.name)}</strong> {about && `on ${speakerOf(verdict)} `}
      <Answer {...judged} /> <bdi>{verdict.reason}</bdi>{' '}
      <a class="call-link" href={sweepHref(sweep, ['episodes', episode], asked)}>
        What the judge read
      </a>
    </p>
  );
}

function ByTurn({ score, placed }: { score: ScoreView; placed: Placed[] }): VNode {
  const values = placed.flatMap(({ verdict }) => verdict.value ?? []);
  const read = counted(values.length, 'turn');
  const yeses = values.filter((value) => value === 1).length;

  return (
    <details>
      <summary class="verdict">
        <strong>{words(score.name)}</strong>{' '}
        {score.scale
          ? `${valueText(mean(values))} on average over ${read}`
          : `yes in ${yeses} of ${read}`}
        {values.length < placed.length && `, and ${placed.length - values.length} unreadable`}
      </summary>
      <Table<Placed>
        label={`${score.name} by turn`}
        rows={placed}
        columns={[
          {
            name: 'scene',
            cell: ({ scene }) =>
              scene && (
                <a class="call-link" href={hrefWith({ scene: scene.title })}>
                  {scene.title}
                </a>
              ),
          },
          { name: 'turn of', cell: ({ verdict }) => speakerOf(verdict) },
          {
            name: 'said',
            cell: ({ verdict: { turn } }) => (
              <>
                {turn?.forced && <span class="tag bad">forced reply</span>} <bdi>{turn?.text}</bdi>
              </>
            ),
          },
          { name: 'answer', cell: (judged) => <Answer {...judged} /> },
          { name: 'reason', cell: ({ verdict }) => <bdi>{verdict.reason}</bdi> },
        ]}
      />
    </details>
  );
}

/** What each score's judge made of an episode, and why. */
export function Scores({ scores, scenes }: Pick<EpisodeView, 'scores' | 'scenes'>): VNode | null {
  if (!scores) return null;

  return (
    <section class="scores" aria-label="Scores">
      {scores.map((score) => {
        const placed = placeVerdicts(scenes, score);
        return (
          <div key={score.name}>
            <p class="muted">
              Model-labelled by {score.judge}: <bdi>{excerpt(score.ask, 300)}</bdi>
            </p>
            {placed.length > 0 ? (
              <ByTurn score={score} placed={placed} />
            ) : (
              score.verdicts.map((verdict) => <VerdictLine score={score} verdict={verdict} />)
            )}
          </div>
        );
      })}
    </section>
  );
}
