import { EDGE_LIST_CURE } from '../../../core/networks/edge-list.js';
import { TOPOLOGY_NAMES } from '../../../core/networks/topologies.js';
import { isRecord } from '../../../core/values/is-record.js';
import { namesIn } from '../checks/references.js';
import { MOST_ROLES } from '../limits.js';
import type { Protocol, Role } from '../protocol.js';
import { WORDS, type Written, type WrittenProtocol, type WrittenRole } from './file.js';
import { checkName, readerAt, type Reader } from './formulas.js';
import { parseSteps } from './steps.js';

function roleOf(name: string, written: WrittenRole, reader: Reader): Role {
  checkName(name, reader.path);
  if (written.script && written.model !== undefined) {
    reader.refuse(['model'], 'a role with a script has no model; remove one of the two');
  }
  const each = reader.inside([], { hasAgent: true });
  const seating = each.inside([], { isSeating: true });
  // Whether a script has a group depends on the ask that it answers.
  const script =
    written.script &&
    new Map(each.inside([], { inMatch: true }).assignments('script', written.script));

  return {
    name,
    path: reader.path,
    count: reader.inside([], { isSeating: true }).value('count', written.count ?? 1),
    model: written.script ? undefined : seating.value('model', written.model ?? 'model'),
    vars: each.assignments('vars', written.vars),
    system: each.template('system', written.system),
    memory: each.value('memory', written.memory ?? 'chat', WORDS.memory),
    script,
    reads: namesIn([...(script?.values() ?? [])], reader.roles),
  };
}

function networkOf(written: Written, reader: Reader): Protocol['network'] {
  if (typeof written === 'string' && /^\d+[\s,;]+\d/m.test(written))
    reader.refuse(['network'], `is a text, and no shape; ${EDGE_LIST_CURE}`);
  if (!isRecord(written)) return { shape: reader.value('network', written, WORDS.network) };

  const { topology = 'random', links, ...rest } = written;
  const [stray] = Object.keys(rest);
  if (stray || links === undefined) {
    reader.refuse(
      ['network', ...(stray ? [stray] : [])],
      'write it as { topology: random, links: 10 }',
    );
  }
  const inner = reader.inside(['network']);
  return {
    topology: inner.value('topology', topology, TOPOLOGY_NAMES),
    links: inner.value('links', links),
  };
}

/** Throws a Refusal at the first thing that cannot be parsed. */
export function parseProtocol(written: WrittenProtocol): Protocol {
  const reader = readerAt(['protocol'], {}, Object.keys(written.roles), []);
  if (reader.roles.length === 0)
    reader.refuse(['roles'], 'needs a role, as in player: { count: 2 }');
  if (reader.roles.length > MOST_ROLES) {
    reader.refuse(
      ['roles'],
      `has more than ${MOST_ROLES} roles; tell agents of one role apart by their vars`,
    );
  }

  return {
    roles: Object.entries(written.roles).map(([name, role]) =>
      roleOf(name, role ?? {}, reader.inside(['roles', name])),
    ),
    seating: reader
      .inside([], { isSeating: true })
      .value('seating', written.seating ?? 'shuffled', WORDS.seating),
    network: networkOf(written.network ?? 'full', reader),
    world: reader.assignments('world', written.world),
    rounds: reader.value('rounds', written.rounds ?? 1),
    until: reader.optional('until', written.until),
    before: parseSteps('before', written.before, reader),
    eachRound: parseSteps('each_round', written.each_round, reader),
    after: parseSteps('after', written.after, reader),
    measures: reader.assignments('measures', written.measures),
    formulas: reader.made,
  };
}
