import { isBaseline } from '../../core/calls/model.js';
import { withModelDefaults } from '../../core/sweep/defaults.js';
import { canonical } from '../../core/values/hash.js';
import type { Params } from './params.js';
import type { RulebookOf } from './rulebook.js';

/** They are on in every cell, also where they change nothing, or they would become axes. */
const SWITCHES = { shuffle_seats: true, rotate_options: true, conversation: true };

export function withDefaults(params: Params, edition: number): Params {
  return withModelDefaults(edition < 2 ? params : { ...SWITCHES, ...params }, edition);
}

export function hasLlmPlayer({ model }: Params): boolean {
  return [model].flat().some(({ name }) => !isBaseline(name));
}

export function isMixed({ model }: Params): boolean {
  return new Set([model].flat().map((it) => canonical(it))).size > 1;
}

/** The parameters that have no effect under these. */
export function inert(params: Params, rulebookOf: RulebookOf): string[] {
  const isRead = hasLlmPlayer(params) || typeof params.manager === 'object';
  return [
    ...(params.links === 0 ? ['topology', 'schedule'] : []),
    ...(isMixed(params) ? [] : ['shuffle_seats']),
    ...(isRead && !rulebookOf(params).range ? [] : ['rotate_options']),
    ...(isRead ? [] : ['conversation']),
  ];
}
