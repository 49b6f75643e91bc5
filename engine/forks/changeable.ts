import { groups, sort } from 'd3-array';
import { z } from 'zod';
import type { EpisodeRow } from '../../adapters/postgres/episodes.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { isFirstAsked } from '../../core/calls/kinds.js';
import { modelName } from '../../core/calls/model.js';
import { isModelReplied } from '../../core/events/episode-facts.js';
import type { Fact } from '../../core/events/fact.js';
import { paramsAt } from '../../core/fork/lineage.js';
import { precedentIn } from '../../core/fork/precedent.js';
import type { Study } from '../../core/study/study.js';
import { asWritten } from '../../core/sweep/defaults.js';
import { canonical } from '../../core/values/hash.js';
import { isRecord } from '../../core/values/is-record.js';
import { valueAt } from '../../core/values/value-at.js';
import type { ChangeableSetting, ChangeableView } from '../../core/views/changeable.js';
import { settingOf, studyOf, type Context } from '../context.js';
import { roundsOf } from './parent-log.js';

type Described = Pick<ChangeableSetting, 'kind' | 'present' | 'choices'>;

const typed = (value: unknown): string =>
  typeof value === 'string' ? value : canonical(value ?? null);

/** `declared` is the value's JSON schema, where the study has one. */
function described(value: unknown, declared: unknown): Described {
  const present = typed(value);
  const allowed = typeof value === 'boolean' ? [false, true] : valueAt(declared, ['enum']);
  if (Array.isArray(allowed)) return { kind: 'choice', present, choices: allowed.map(typed) };

  const model = modelName.safeParse(isRecord(value) ? value.name : value).data;
  if (model) return { kind: 'model', present: model, choices: [] };

  const kinds = {
    number: typeof value === 'number',
    text: typeof value === 'string',
    list: Array.isArray(value),
    mapping: isRecord(value),
  };
  const kind = (['number', 'text', 'list', 'mapping'] as const).find((it) => kinds[it]) ?? 'any';
  return { kind, present, choices: [] };
}

function agentsFrom(study: Study, facts: Fact[], round: number): ChangeableView['agents'] {
  const seated = study.agentsIn?.(facts) ?? [];
  const asks = facts.filter(isModelReplied).filter((it) => it.round >= round && isFirstAsked(it));

  const agents = groups(asks, ({ agent }) => agent).flatMap(([seat, own]) => {
    const [agent, ask] = [seated[seat ?? -1], own.find(({ forced }) => !forced) ?? own[0]];
    return agent && ask && seat !== null
      ? { seat, model: ask.model, canForget: agent.joined < round }
      : [];
  });
  return sort(agents, ({ seat }) => seat);
}

export async function viewChangeable(
  context: Context,
  sweep: SweepRow,
  head: EpisodeRow,
  round: number,
): Promise<ChangeableView> {
  const study = studyOf(context, sweep);
  const { edition, cells } = await context.definitionOf(sweep);
  const { cell } = await settingOf(context, sweep, head);
  const rounds = await roundsOf(context, head);

  const inForce = paramsAt(cell.params, cell.fork?.treatments ?? [], round);
  const changeable = study.changeable?.(inForce, round, rounds.flat()) ?? { params: [] };
  const { params, variables = [], present = {}, anyKind = [] } = changeable;
  // Only its log tells which parameters a user's code still reads.
  const read = study.code?.paramsRead(rounds.slice(round - 1).flat());
  const written = asWritten(study, inForce, edition);
  const schema = z.toJSONSchema(study.params, { io: 'input', unrepresentable: 'any' });

  function settingNamed(name: string): ChangeableSetting {
    const isVariable = variables.includes(name);
    const value = valueAt(isVariable ? present : written, [name]);
    const own = described(value, valueAt(schema, ['properties', name]));
    const { names } = precedentIn(study, { edition, cells: [...cells.values()] }, changeable, name);

    if (names.size > 0) {
      const [named] = [...names].find(([, it]) => canonical(it) === canonical(value)) ?? [];
      return {
        name,
        key: name,
        isVariable,
        kind: 'any',
        present: named ?? typed(value),
        choices: [...names.keys()],
      };
    }
    const key = own.kind === 'model' && isRecord(value) ? `${name}.name` : name;
    return {
      name,
      key,
      isVariable,
      ...own,
      ...(anyKind.includes(name) && own.kind !== 'model' && { kind: 'any' }),
    };
  }

  return {
    settings: [...params.filter((name) => read?.includes(name) ?? true), ...variables].map(
      settingNamed,
    ),
    agents: agentsFrom(study, rounds.flat(), round),
  };
}
