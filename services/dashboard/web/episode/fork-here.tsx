import { groups } from 'd3-array';
import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { typedValue } from '../../../../core/sweep/typed-value.js';
import { excerpt } from '../../../../core/values/text.js';
import type { ChangeableSetting, ChangeableView } from '../../../../core/views/changeable.js';
import type { Status } from '../../../../core/views/status.js';
import { useChangeable, useModels } from '../data/hooks.js';
import { Field } from '../parts/field.js';
import { Loaded } from '../parts/loaded.js';
import { words } from '../parts/wording.js';
import { speakersOf } from './call-names.js';
import { ForkForm, type Change, type Shown } from './fork-forms.js';

interface Props {
  status: Status;
  shown: Shown;
  round: number;
}

type Setting = Pick<ChangeableSetting, 'kind' | 'present' | 'choices'>;

/** One thing that a fork can change. */
interface Offer {
  group: string;
  label: string;
  /** Absent where there is nothing to type. */
  setting?: Setting;
  hint: string;
  change(typed: string): Omit<Change, 'round'>;
}

const KINDS: Record<ChangeableSetting['kind'], string> = {
  number: 'Give a number.',
  text: 'Give a text.',
  choice: '',
  model: 'Its settings stay.',
  list: 'Give a list, as in [a, b].',
  mapping: 'Give a mapping, as in { a: 1 }.',
  any: '',
};
/** A longer text is edited in a box. */
const LINE = 40;

function offersOf(
  { settings, agents }: ChangeableView,
  { shown: { episode }, round }: Props,
): Offer[] {
  const speakers = speakersOf(episode);
  const nameOf = (seat: number): string => speakers.get(seat) ?? `Agent ${seat}`;
  const forgetting = (who: string, forget: number | 'all'): Offer => ({
    group: 'Memory',
    label: `${who} forgets`,
    hint: `Its conversation and messages are emptied as round ${round} starts.`,
    change: () => ({ forget }),
  });
  const forgetful = agents.filter(({ canForget }) => canForget);
  // The sweep's own axes are what its author wonders about.
  const axesFirst = settings.toSorted(
    (a, b) => Number(b.name in episode.labels) - Number(a.name in episode.labels),
  );

  return [
    ...axesFirst.map((setting): Offer => ({
      group: setting.isVariable ? 'Variables' : 'Parameters',
      label: words(setting.name),
      setting,
      hint: setting.isVariable
        ? `It is set as round ${round} starts.`
        : `From round ${round} on. What agents were shown before stays.`,
      change: (typed) => ({
        set: { [setting.key]: setting.kind === 'text' ? typed : typedValue(typed) },
      }),
    })),
    ...forgetful.map(({ seat }) => forgetting(nameOf(seat), seat)),
    ...(forgetful.length > 1 ? [forgetting('Every agent', 'all')] : []),
    ...agents.map(({ seat, model }): Offer => ({
      group: 'Seats',
      label: `The model of ${nameOf(seat)}`,
      setting: { kind: 'model', present: model, choices: [] },
      hint: `From round ${round} on. The new model takes over the memory.`,
      change: (typed) => ({ agent: seat, set: { 'model.name': typed } }),
    })),
  ];
}

interface ValueProps extends Setting {
  value: string;
  onChange(value: string): void;
}

function NewValue({ kind, present, choices, value, onChange }: ValueProps): VNode {
  const list = useId();
  const input = {
    value,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      onChange(currentTarget.value),
  };
  const options = choices.map((choice) => <option value={choice}>{choice}</option>);
  const named =
    kind === 'any' && choices.length > 0 ? `The sweep names ${choices.join(', ')}.` : '';
  const hint = `It is now ${excerpt(present, LINE) || 'empty'}. ${named || KINDS[kind]}`;

  function control(): VNode {
    if (kind === 'choice') return <select {...input}>{options}</select>;
    if (kind === 'number') return <input type="number" step="any" required {...input} />;
    if (kind !== 'model' && (present.length > LINE || present.includes('\n')))
      return <textarea rows={5} {...input} />;
    return <input type="text" list={list} spellcheck={false} {...input} />;
  }

  return (
    <>
      <Field label="new value" hint={hint}>
        {control()}
      </Field>
      {kind !== 'choice' && <datalist id={list}>{options}</datalist>}
    </>
  );
}

/** The models that the endpoints list are a choice. Without any, or for a rule, a name is typed. */
function NewModel(props: ValueProps): VNode {
  const served = useModels().data?.endpoints.flatMap(({ models }) => models) ?? [];
  const isListed = served.includes(props.present);
  return <NewValue {...props} kind={isListed ? 'choice' : 'model'} choices={served} />;
}

function Offers({ offers, shown, round }: Props & { offers: Offer[] }): VNode {
  const [{ at, typed }, setChosen] = useState<{ at: number; typed?: string }>({ at: 0 });
  const offer = offers[at];
  if (!offer) {
    return (
      <p class="empty">Nothing can change from this round on. To force a reply, open that reply.</p>
    );
  }

  const { setting, hint } = offer;
  const value = typed ?? setting?.present ?? '';
  const isChanged =
    !setting || (value !== setting.present && (value.trim() !== '' || setting.kind === 'text'));
  const Value = setting?.kind === 'model' ? NewModel : NewValue;

  return (
    <ForkForm shown={shown} change={isChanged ? { round, ...offer.change(value) } : undefined}>
      <Field label="what changes" hint={hint}>
        <select
          value={at}
          onChange={({ currentTarget }) => setChosen({ at: Number(currentTarget.value) })}
        >
          {groups(offers, ({ group }) => group).map(([group, own]) => (
            <optgroup label={group}>
              {own.map((it) => (
                <option value={offers.indexOf(it)}>{it.label}</option>
              ))}
            </optgroup>
          ))}
        </select>
      </Field>
      {setting && (
        <Value {...setting} value={value} onChange={(typed) => setChosen({ at, typed })} />
      )}
    </ForkForm>
  );
}

/** What if the rules, a memory or one agent's model had changed in this round? */
export function ForkHere(props: Props): VNode {
  const { status, shown, round } = props;

  return (
    <Loaded feed={useChangeable(status, shown.episode.episode, round)}>
      {(changeable) => <Offers {...props} offers={offersOf(changeable, props)} />}
    </Loaded>
  );
}
