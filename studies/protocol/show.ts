import { groups, sort } from 'd3-array';
import type { Block, Scene } from '../../core/episode/scene.js';
import type { Episode } from '../../core/episode/episode.js';
import { withoutRepeats } from '../../core/episode/without-repeats.js';
import { excerpt } from '../../core/values/text.js';
import type { AgentActed, AgentLinked, ProtocolFact, VariableSet } from './facts.js';
import { textOf } from './language/print.js';
import { programOf, type Params } from './params.js';
import { stepsOf } from './protocol.js';
import { fromStored, plain } from './stored-value.js';
import { fieldText } from './tables.js';

type Speech = Extract<Block, { kind: 'speech' }>;

const LONGEST_VALUE = 300;
const LONGEST_TAG = 40;

function listeners(seats: number[], agents: number): string {
  if (seats.length === 0) return 'nobody';
  return seats.length === agents - 1 && agents > 2
    ? 'all'
    : `${seats.length === 1 ? 'agent' : 'agents'} ${seats.join(', ')}`;
}

/** The names of the fields that are free text wherever they are asked for. */
function talkIn(params: Params): Set<string> {
  const fields = stepsOf(programOf(params).protocol).flatMap((step) =>
    step.kind === 'ask' ? step.fields : [],
  );
  const talk = groups(fields, ({ name }) => name).filter(([, same]) =>
    same.every(({ type }) => type === 'text'),
  );
  return new Set(talk.map(([name]) => name));
}

function speechOf(fact: AgentActed, agents: number, talk: Set<string>): Speech {
  const { agent, role, step, fields, valid, kept, prompt, reply, call } = fact;
  const said = fields.map(({ name, value }) => `${name}: ${fieldText(value) ?? 'missing'}`);
  const audiences = groups(fields, ({ heard_by }) => listeners(heard_by, agents));
  const neutral = (text: string): Speech['tags'][number] => ({ text, tone: 'neutral' });

  // The timeline shows the first tag.
  const moves = fields.filter(({ name }) => !talk.has(name));
  const brief =
    moves.find(({ value }) => typeof value !== 'string') ?? moves.at(-1) ?? fields.at(-1);
  const outcome = `${fields.length > 1 ? brief?.name : step}: ${excerpt(fieldText(brief?.value ?? null) ?? 'missing', LONGEST_TAG)}`;
  const isPlain = fields.length === 1 && valid && typeof fields[0]?.value === 'string';

  return {
    kind: 'speech',
    speaker: `Agent ${agent} (${role})`,
    step,
    ...(moves.length === 0 && { talk: true }),
    text: [
      ...(isPlain ? [fieldText(fields[0]?.value)] : said),
      ...(valid ? [] : [`Its reply was: ${reply}`]),
    ].join('\n'),
    tags: [
      valid
        ? neutral(outcome.endsWith('…') ? step : outcome)
        : { text: `${step}: no readable reply`, tone: 'bad' },
      ...(valid && fields.length > 1 && step !== brief?.name && !outcome.endsWith('…')
        ? [neutral(step)]
        : []),
      ...audiences.map(([who, heard]) =>
        neutral(
          `${audiences.length > 1 ? `${heard.map(({ name }) => name).join(', ')} ` : ''}heard by ${who}`,
        ),
      ),
      ...(kept ? [] : [neutral('probe')]),
      ...(reply === null ? [neutral('rule-based')] : []),
    ],
    ...(prompt !== null && { asked: prompt }),
    call,
  };
}

function rounded(_key: string, value: unknown): unknown {
  return typeof value === 'number' && !Number.isInteger(value)
    ? Number(value.toPrecision(6))
    : value;
}

function changesOf({ name, changes }: VariableSet): string {
  const parts = sort(changes, ({ agent }) => agent).map(({ agent, value, appended }) => {
    const isText = value === null || typeof value === 'string';
    const shown = isText ? value : JSON.stringify(plain(fromStored(value)), rounded);
    const text = `${appended ? '… + ' : ''}${excerpt(shown ?? 'none', LONGEST_VALUE)}`;
    return agent === null ? text : `${text} for agent ${agent}`;
  });
  return `${name} = ${parts.join('; ')}`;
}

/** Those who share a value, such as a role, on one line each. */
function noteOn<F extends { agent: number }>(
  label: string,
  facts: F[],
  describe: (fact: F) => string,
): Block[] {
  const lines = groups(facts, describe).map(
    ([text, same]) =>
      `${same.length === 1 ? 'Agent' : 'Agents'} ${same.map(({ agent }) => agent).join(', ')}: ${text}`,
  );
  return lines.length > 0 ? [{ kind: 'note', label, text: lines.join('\n') }] : [];
}

function linksFrom(facts: ProtocolFact[], round: number | undefined): AgentLinked[] {
  return facts.filter((fact) => fact.type === 'agent.linked').filter((it) => it.round === round);
}

function neighboursText({ neighbours }: AgentLinked): string {
  return neighbours.join(', ') || 'nobody';
}

function opening(facts: ProtocolFact[]): Block[] {
  const seats = facts.filter((fact) => fact.type === 'agent.seated');
  const links = linksFrom(facts, undefined);
  const briefings = facts
    .filter((fact) => fact.type === 'agent.briefed')
    .filter(({ system }) => system !== '');
  const isFull =
    links.length === seats.length &&
    links.every(({ neighbours }) => neighbours.length === seats.length - 1);

  return [
    ...noteOn('Seats', seats, ({ role, model }) => `${role}, ${model?.name ?? 'rule-based'}`),
    ...noteOn('Neighbours', isFull ? [] : links, neighboursText),
    ...noteOn('System prompts', briefings, ({ system }) => system),
  ];
}

/** A scene for the start, one per round, and one for the end. */
export function show(facts: ProtocolFact[], { params }: Episode<Params>): Scene[] {
  const talk = talkIn(params);
  const agents = facts.filter(({ type }) => type === 'agent.seated').length;
  const relinked = facts.filter(({ type }) => type === 'agent.linked');
  const scenes: Scene[] = [];
  let [blocks, records]: [Block[], Record<string, number | null>] = [opening(facts), {}];
  let hasStarted = false;
  let variables: { kind: 'note'; text: string } | undefined;

  function close(title: string, round: number): void {
    const figures: Block[] =
      Object.keys(records).length > 0 ? [{ kind: 'figures', values: records }] : [];
    // The engine plays the start in its first round.
    scenes.push({ title, round: Math.max(1, round), blocks: [...blocks, ...figures] });
    [blocks, records] = [[], {}];
  }

  for (const fact of facts) {
    if (
      !hasStarted &&
      'round' in fact &&
      (Number(fact.round) > 0 || fact.type === 'protocol.ended')
    ) {
      close('Start', 1);
      hasStarted = true;
    }

    if (fact.type === 'agent.acted') blocks.push(speechOf(fact, agents, talk));
    if (fact.type === 'variable.set') {
      // Variables that are set one after another share a note.
      if (!variables || blocks.at(-1) !== variables)
        blocks.push((variables = { kind: 'note', text: changesOf(fact) }));
      else variables.text += `\n${changesOf(fact)}`;
    }
    if (fact.type === 'value.recorded') records = { ...records, [fact.name]: fact.value };
    if (fact.type === 'round.ended') {
      blocks.unshift(...noteOn('New neighbours', linksFrom(relinked, fact.round), neighboursText));
      close(`Round ${fact.round}`, fact.round);
    }
    if (fact.type === 'groups.matched') {
      blocks.push({
        kind: 'note',
        text: `Matched: ${fact.groups.map((group) => `${group.length === 1 ? 'agent' : 'agents'} ${group.join(' + ')}`).join('; ') || 'nobody'}`,
      });
    }
    if (fact.type === 'protocol.ended') {
      const lines = Object.entries(fact.measures).map(
        ([name, value]) =>
          `${name}: ${value === null ? 'missing' : textOf(Number(value.toPrecision(6)))}`,
      );
      if (lines.length > 0)
        blocks.push({ kind: 'note', label: 'Measures', text: lines.join('\n') });
      close('End', fact.round);
    }
  }
  return withoutRepeats(scenes);
}
