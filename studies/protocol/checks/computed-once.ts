import type { Problem } from '../../../core/input/errors.js';
import type { Program } from '../params.js';
import { stepsIn, stepsOf, type Formula, type Step } from '../protocol.js';
import { referencesIn } from './references.js';

/** In the set-up these are always 0 or empty. */
const STILL_EMPTY = ['round', 'heard', 'history', 'records'];

/** Whether a step may change an agent of this role, or of any if none is given. */
function reaches(who: string, role: string | undefined): boolean {
  return role === undefined || ['all', 'group', role].includes(who);
}

/** The first thing that a formula reads, and that these steps change after it is computed. */
function staleIn(
  formula: Formula,
  steps: Step[],
  roles: string[],
  role?: string,
): string | undefined {
  const world = steps.flatMap((step) => (step.kind === 'set' && !step.who ? step.values : []));
  const names = [...STILL_EMPTY, ...world.map(([name]) => name)];
  const keys = steps.flatMap((step) => {
    if (!('who' in step) || !step.who || !reaches(step.who, role)) return [];
    return step.kind === 'ask'
      ? step.fields.map(({ name }) => name)
      : step.values.map(([name]) => name);
  });

  return referencesIn(formula, roles).flatMap((it) => {
    if ('name' in it) return !it.isLocal && names.includes(it.name) ? [it.name] : [];
    return it.owner === 'agent' && keys.includes(it.key) ? [it.key] : [];
  })[0];
}

/** The keys that are computed in the set-up, and read something as if they followed it. */
export function computedOnce({ protocol, roles }: Program): Problem[] {
  const steps = stepsOf(protocol);
  // A system prompt may well tell of a first value that the rounds then change.
  const preparing = stepsIn(protocol.before).filter(({ kind }) => kind === 'set');

  function check(
    formula: Formula | undefined,
    later: Step[],
    cure: string,
    role?: string,
  ): Problem[] {
    const stale = formula && staleIn(formula, later, roles, role);
    const message = `is computed once, before any step, so it cannot follow "${stale}"; ${cure}`;
    return stale ? [{ path: formula.path, message }] : [];
  }

  const toUpdate = 'give a first value here, and update it in a set step';
  return [
    ...check(protocol.rounds, steps, 'give the most rounds, and end early with "until"'),
    ...protocol.world.flatMap(([, formula]) => check(formula, [], toUpdate)),
    ...protocol.roles.flatMap(({ name, memory, system, vars }) => [
      ...check(memory, steps, 'give it memory: none, and show what it recalls in the prompt', name),
      ...check(system, preparing, 'move that into a prompt, or into "world" or "vars"', name),
      ...vars.flatMap(([, formula]) => check(formula, [], toUpdate)),
    ]),
  ];
}
