import { parse } from 'yaml';
import { rehearse } from '../../../core/episode/rehearse.js';
import { project } from '../../../core/events/projection.js';
import { protocolStudy } from '../../../studies/protocol/study.js';
import { validReply } from '../../support/model-server.js';

export const MODEL = 'script/model';

/** A call as a test's script sees it. */
function viewOf({ request, speaker, seed, hash }) {
  const [step, agent] = speaker.split('/');
  const { messages, schema, model } = request;
  return {
    step,
    agent: Number(agent),
    prompt: messages.at(-1).content,
    messages,
    schema,
    model,
    seed,
    hash,
  };
}
export type Asked = ReturnType<typeof viewOf>;

const anyReply = (asked: Asked) => validReply(asked, asked.hash);

/** Plays one episode of a protocol in YAML. A reply that is no text is sent as JSON. */
export async function play(
  yaml: string | object,
  reply: (asked: Asked) => unknown = anyReply,
  { params = {}, seed = 1, columns = undefined } = {},
) {
  const protocol = typeof yaml === 'string' ? parse(yaml) : yaml;
  const [played] = await rehearse(protocolStudy, {
    cells: [{ model: MODEL, ...params, protocol }],
    items: columns && [{ id: 'row', columns }],
    seeds: [seed],
    script(call) {
      const given = reply(viewOf(call));
      return typeof given === 'string' ? given : JSON.stringify(given);
    },
  });
  const { rows } = project(protocolStudy, played.episode, played.facts);
  const table = (name: string) => [...rows.get(name).values()];

  return {
    ...played,
    asked: played.calls.map(viewOf),
    of: (type: string) => played.facts.filter((fact) => fact.type === type),
    turns: table('turns'),
    records: table('records'),
    measures: Object.fromEntries(table('measures').map(({ measure, value }) => [measure, value])),
  };
}
