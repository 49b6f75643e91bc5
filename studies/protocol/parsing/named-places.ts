import { stepsIn, type Protocol, type Step } from '../protocol.js';

/** What tells a step from the others of its list, wherever in that it stands. */
function titleOf(step: Step): string {
  switch (step.kind) {
    case 'ask':
      return `ask ${step.who} ${step.name}`;
    case 'match':
      return `match ${step.name ?? ''}`;
    case 'repeat':
      return 'repeat';
    default:
      return `${valuesTitle(step)} ${step.values[0]?.[0] ?? ''} when`;
  }
}

const valuesTitle = (step: Step): string =>
  step.kind === 'set' ? `set ${step.who ?? ''}` : step.kind;

/**
 * Gives each step, and each formula in it, a place that goes by names. In the first edition a place is a
 * path with indices, so that inserting a step changes every later draw.
 */
export function namePlaces({ before, eachRound, after, formulas }: Protocol): void {
  const places = new Map<string, string>();
  const counts = new Map<string, number>();

  function name(path: Step['path'], title: string): string {
    const key = `${path[1]}: ${title}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);

    const place = `${key} #${counts.get(key)}`;
    places.set(path.join('.'), place);
    return place;
  }

  for (const step of stepsIn([...before, ...eachRound, ...after])) {
    step.place = name(step.path, titleOf(step));
    for (const [variable, { path }] of 'values' in step ? step.values : [])
      name(path, `${valuesTitle(step)} ${variable}`);
  }

  for (const formula of formulas) {
    const { path } = formula;
    const placeUpTo = (last: number): string | undefined =>
      places.get(path.slice(0, last + 1).join('.'));
    const last = path.findLastIndex((_, at) => placeUpTo(at) !== undefined);
    if (last >= 0) formula.place = [placeUpTo(last), ...path.slice(last + 1)].join('.');
  }
}
