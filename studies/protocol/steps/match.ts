import { openLedger, type Ledger } from '../playing/ledger.js';
import type { RunSteps, Stage } from '../playing/stage.js';
import { stepsIn, type MatchStep, type Step } from '../protocol.js';
import type { State } from '../state.js';
import { groupsOf } from './grouping.js';

/** The names whose values a step of one group may change for another. */
function changedBy(step: Step, roles: string[]): string[] {
  const agents = ['all', 'neighbours', ...roles];

  if (step.kind === 'record') return ['records'];
  if (step.kind === 'set') return step.who ? agents : step.values.map(([name]) => name);
  if (step.kind !== 'ask') return [];

  const staysInGroup = step.fields.every(({ to }) =>
    ['nobody', 'group', 'partner'].includes(to.source),
  );
  return staysInGroup ? agents : [...agents, 'heard', 'history'];
}

/** Waits for all of the work, so that none is left running, and throws the first error in order. */
export async function allInOrder<T>(work: Promise<T>[]): Promise<T[]> {
  return (await Promise.allSettled(work)).map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}

export async function match(step: MatchStep, stage: Stage, runSteps: RunSteps): Promise<void> {
  const { ledger, program, round } = stage;
  const groups = groupsOf(step, stage);
  ledger.add({ type: 'groups.matched', round, groups });

  const contested = [
    ...stage.contested,
    ...stepsIn(step.steps).flatMap((inner) => changedBy(inner, program.roles)),
  ];
  const names = new Set(contested);
  let earlier = (): Promise<State> => ledger.settled();

  const playing = groups.map((seats, number): Promise<Ledger> => {
    const own = openLedger(ledger.state, { contested: names, state: earlier });
    const group = { seats, numbers: [...(stage.group?.numbers ?? []), number] };
    const played = runSteps(step.steps, { ...stage, ledger: own, group, contested }).then(
      () => own,
    );
    earlier = async () => (await played).settled();
    return played;
  });

  for (const { facts } of await allInOrder(playing)) {
    for (const fact of facts) ledger.add(fact);
  }
}
