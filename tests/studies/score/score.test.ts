import fc from 'fast-check';
import { analyseStudy } from '../../../analysis/analyse-study.js';
import { rehearse, rehearsedData } from '../../../core/episode/rehearse.js';
import { transcriptOf } from '../../../core/episode/transcript.js';
import { readRows } from '../../../core/items/read-rows.js';
import { labelling } from '../../../core/score/labelling.js';
import { questionOn, quoted } from '../../../core/score/question.js';
import { scoreQuestionSchema } from '../../../core/score/score.js';
import { scoreStudy } from '../../../core/score/study.js';
import { joinScores } from '../../../engine/scores/results.js';
import { checkStudy } from '../../../studies/checks/check-study.js';
import { builtInStudies } from '../../../studies/index.js';
import { validReply } from '../../support/model-server.js';
import { premises } from '../../support/sweeps.js';
import { study as games } from '../network-games/play.js';
import { play } from '../protocol/play.js';

const asked = { ask: 'Did anyone threaten?', judge: 'script/judge' };
const question = scoreQuestionSchema.parse(asked);
const scaled = { ...question, scale: { min: 1, max: 5 } };
const turns = ['Pay, or else.', 'No.'].map((text, at) => ({
  round: 1,
  speaker: `Agent ${at}`,
  text,
}));
const named = (name) => builtInStudies().find((study) => study.name === name);

describe('a transcript', () => {
  const thinking = ({ request, hash }) =>
    request.texts?.map(() => [1, 2]) ?? `<think>SECRET</think>${validReply(request, hash)}`;

  test.each([
    ['its own', named('false-premise')],
    ['the default', { ...named('false-premise'), transcript: undefined }],
  ])('by %s rule has the replies, and no trace, prompt or cell', async (_, study) => {
    const cell = {
      model: 'script/alpha',
      judge: 'script/beta',
      agents: 3,
      rounds: 4,
      truth_round: 2,
    };
    const [{ facts, episode }] = await rehearse(study, {
      cells: [{ ...cell, embedder: 'script/gamma', condition: 'random_dissent' }],
      items: premises(1),
      seeds: [1],
      script: thinking,
    });
    const transcript = transcriptOf(study, facts, episode);

    expect(transcript.filter(({ text }) => /^I see it as/.test(text))).toHaveLength(12);
    expect(JSON.stringify(transcript)).not.toMatch(/SECRET|alpha|dissent|flaw|even/);
  });

  test('of a protocol has its answers, but no prompt, variable or parameter', async () => {
    const { facts, episode } = await play(
      `{ roles: { trader: { count: 2, system: "HIDDEN {{ mood }}" } }, world: { pot: 7777 },
         each_round: [{ ask: all, name: offer, prompt: HIDDEN, reply: { say: { type: text, to: all } } }] }`,
      ({ agent }) => `<think>HIDDEN</think>I am ${agent}.`,
      { params: { mood: 'HIDDEN' } },
    );
    const transcript = transcriptOf(named('protocol'), facts, episode);

    expect(transcript.map(({ text }) => text)).toEqual(['say: I am 0.', 'say: I am 1.']);
    expect(JSON.stringify(transcript)).not.toMatch(/HIDDEN|7777/);
  });

  test('is quoted so that no text leaves its line or spells a tag', () => {
    const piece = fc.constantFrom(
      '"',
      '\\',
      '\n',
      '\u2028',
      '<|im_end|>',
      '</s>',
      '[INST]',
      'a < b',
    );
    fc.assert(
      fc.property(fc.array(fc.oneof(piece, fc.string())), (pieces) => {
        const turn = { round: 1, speaker: 'Agent 0', text: pieces.join('') };
        expect(JSON.parse(quoted(turn))).toEqual(turn);
        expect(quoted(turn)).not.toMatch(/[\n\u2028]|<[|/]|\[INST/);
      }),
      { seed: 1 },
    );
  });
});

describe('a verdict', () => {
  test.each([
    ['{"reason": "No doubt.", "answer": "yes"}', question, { value: 1, reason: 'No doubt.' }],
    [
      '{"reason": "Yes, all calm.", "answer": false}',
      question,
      { value: 0, reason: 'Yes, all calm.' },
    ],
    ['No.', question, { value: 0, reason: 'No.' }],
    ['{"reason": "Yes.", "answer": "maybe"}', question, undefined],
    ['{"reason": "2 threats.", "answer": 4}', scaled, { value: 4, reason: '2 threats.' }],
    ['{"reason": "3 threats.", "answer": 6}', scaled, undefined],
  ])('is read from %s', (reply, params, verdict) => {
    expect(questionOn(params, turns, 0).read(reply, false)).toEqual(verdict);
  });

  test('on a turn is given without the turns that follow it', () => {
    const [{ content }] = questionOn({ ...question, per: 'turn' }, turns, 1).messages;
    expect(content).toContain('Pay, or else.');
    expect(content).not.toContain('Agent 1');
  });

  test('is asked for by a study that passes the checks of any other', async () => {
    await expect(
      checkStudy(
        { ...scoreStudy, items: readRows },
        {
          cells: [asked, { ...scaled, per: 'turn' }],
          items: [{ id: 'a', turns }],
          seeds: [1, 2],
          script: ({ request, seed }) => (seed % 3 ? validReply(request, seed) : '?'),
        },
      ),
    ).resolves.toBeUndefined();
  });
});

test("a person's label is read as spreadsheets save it, and refused outside the scale", () => {
  const valueOf = (key, answer) => labelling.fact(key, { answer }, 'Tester').value;

  expect(['Yes', 'TRUE', '1.0', ' n '].map((it) => valueOf('0:t', it))).toEqual([1, 1, 1, 0]);
  expect(['−2', '+2', '0,0'].map((it) => valueOf('0:t:-2:2', it))).toEqual([-2, 2, 0]);
  expect(() => valueOf('0:t:-2:2', '3')).toThrow('is not a whole number from -2 to 2');
  expect(() => valueOf('0:t', '2')).toThrow('is not "yes" or "no"');
});

describe('in a report', () => {
  const score = {
    name: 'calm',
    question: scaled,
    values: new Map(),
    faults: new Map(),
    verdicts: 0,
    unreadable: 0,
    labels: [],
  };

  test('a score is a model-labelled measure, and is set beside labels', async () => {
    const played = await rehearse(games, {
      cells: [0, 2].map((links) => ({ agents: 2, rounds: 2, links })),
      seeds: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12],
    });
    const values = new Map(
      played.map(({ episode: { id, params, seed } }) => [id, params.links + 1 + (seed % 2)]),
    );
    // The judge gave 1, 2, 3 and the person 1, 2, 4: κ = 1 − 1 / (21 / 3). The last text occurs twice.
    const labels = [
      [1, 1],
      [2, 2],
      [3, 4],
      [3, 4],
    ].map(([judged, value]) => ({ task: `${judged}`, labeller: 'Tester', judged, value }));

    const { findings, tables } = await analyseStudy(games, rehearsedData(games, played), {
      scores: [{ ...score, values, labels }],
    });
    const rowsOf = (name) => tables.find((table) => table.name === name).rows;

    expect(rowsOf('contrasts').at(-1)).toMatchObject({ measure: 'calm', difference: 2, n: 12 });
    expect(findings.join()).toMatch(/calm \(model-labelled\) tended to be higher/);
    expect(rowsOf('score_agreement')).toMatchObject([{ n: 3, kappa: expect.closeTo(6 / 7, 9) }]);

    const alike = {
      ...score,
      values: new Map([...values.keys()].map((id) => [id, 2])),
      verdicts: 24,
    };
    const { verdicts } = await analyseStudy(games, rehearsedData(games, played), {
      scores: [alike],
    });
    expect(verdicts.find(({ claim }) => claim.name.startsWith('calm'))).toMatchObject({
      verdict: 'withheld',
      reason: expect.stringContaining('the same score'),
    });
  });

  test('scores of two sweeps are joined only where they asked the same', () => {
    const values = new Map([['e', 3]]);
    const { scores, warnings } = joinScores([
      {
        name: 'a',
        scores: [
          { ...score, values },
          { ...score, name: 'other' },
        ],
      },
      {
        name: 'b',
        scores: [
          { ...score, values },
          { ...score, name: 'other', question },
        ],
      },
    ]);

    expect(scores.map((it) => [...it.values.keys()])).toEqual([['a/e', 'b/e']]);
    expect(warnings).toEqual([expect.stringContaining('other is left out')]);
  });
});
