import type { Kept } from '../calls/served.js';
import type { Cell } from '../cells/cell.js';
import { parentKey, type ForkDesign } from '../fork/parent.js';
import type { Item } from '../items/item.js';
import { addPart, type AddedMeasure } from './added-measure.js';
import { codeNoteSchema, type CodeNote } from './code-note.js';
import { FIRST_EDITION } from './defaults.js';
import type { Design } from './design.js';
import type { SweepFact } from './facts.js';
import type { Ratings } from './ratings.js';
import type { Stopping } from './stop.js';

/** What a sweep is made of: a fold of its own events. */
export interface Definition {
  cells: Map<string, Cell>;
  items: Map<string, Item>;
  seeds: number[];
  /** The version of Murmur that defined it. */
  murmur: string;
  /** That of the defaults which it was made under. */
  edition: number;
  /** A fork's episodes are its parents' branches, not every item and seed. */
  fork?: ForkDesign & { kept?: Kept | undefined };
  stop?: Stopping | undefined;
  ratings?: Ratings | undefined;
  notes: CodeNote[];
  /** The measures that were added after the run, by name. */
  added: Map<string, AddedMeasure>;
}

export function definitionFrom(facts: Iterable<SweepFact>): Definition {
  const definition: Definition = {
    cells: new Map(),
    items: new Map(),
    seeds: [],
    murmur: '',
    edition: FIRST_EDITION,
    notes: [],
    added: new Map(),
  };

  for (const fact of facts) {
    if (fact.type === 'sweep.defined') {
      definition.murmur = fact.murmur;
      definition.edition = fact.edition ?? FIRST_EDITION;
      if (fact.stop) definition.stop = { ...fact.stop, looks: [] };
    }
    if (fact.type === 'sweep.rated') definition.ratings = fact.ratings ?? undefined;
    if (fact.type === 'sweep.looked') {
      const { type, ...look } = fact;
      definition.stop?.looks.push(look);
    }
    if (fact.type === 'sweep.forked') {
      const { parent: sweep, order, branches, kept } = fact;
      definition.fork = { sweep, order, branches, kept, parents: new Map() };
    }
    if (fact.type === 'parent.added') definition.fork?.parents.set(parentKey(fact), fact);
    if (fact.type === 'cell.added') {
      const { id, params, fork } = fact;
      definition.cells.set(id, { id, params, ...(fork && { fork }) });
    }
    if (fact.type === 'cell.named') {
      const cell = definition.cells.get(fact.id);
      if (cell) definition.cells.set(fact.id, { ...cell, names: fact.names });
    }
    if (fact.type === 'code.noted') definition.notes.push(codeNoteSchema.parse(fact));
    if (fact.type === 'measure.added') addPart(definition.added, fact);
    if (fact.type === 'item.added') definition.items.set(fact.item.id, fact.item);
    if (fact.type === 'sweep.extended') definition.seeds = definition.seeds.concat(fact.seeds);
  }
  return definition;
}

export function designOf({ cells, items, seeds }: Definition): Design {
  return { cells: [...cells.values()], items: [...items.values()], seeds };
}
