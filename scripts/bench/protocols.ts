import { resolve } from 'node:path';

const model = 'gpu/bench';

/** The common workload's game, with the same network, payoffs and news. */
export function publicGoods(seeds: number): object {
  const prompt = `{% if round > 1 %}
Round {{ round - 1 }}: you gave {{ me.action }} and earned {{ me.payoff | round(2) }}. The mean gift was {{ average }}.
{% for m in heard %}Agent {{ m.agent }} gave {{ m.action }}. {% endfor %}

{% endif %}
Round {{ round }}. How much do you give?`;

  const protocol = {
    network: { topology: 'regular', links: 40 },
    rounds: 20,
    roles: {
      player: {
        count: 10,
        vars: { total: 0 },
        system:
          'You are agent {{ me.agent }}, one of 10 who play 20 rounds. Each round you get 20 tokens, and give ' +
          'any number of them to a pot. The pot is multiplied by 1.6 and shared equally among all. You keep ' +
          'what you do not give. After a round you learn the mean gift, and what some of the others gave.',
      },
    },
    each_round: [
      {
        ask: 'all',
        prompt,
        reply: { action: { type: 'integer', min: 0, max: 20, to: 'neighbours', otherwise: 0 } },
      },
      { set: { average: 'mean(all.action)' } },
      {
        for: 'all',
        set: { payoff: '20 - me.action + 1.6 * average', total: 'me.total + me.payoff' },
      },
      { record: { welfare: 'sum(all.payoff)' } },
    ],
    measures: { welfare: 'sum(all.total)' },
  };
  return { name: 'bench', seeds, params: { model }, protocol };
}

/** One episode of a naming game: 24 agents, of whom two meet in a round and recall their last five meetings. */
export function longGame(rounds: number): object {
  const prompt = `{% for m in history[-5:] %}In round {{ m.round }} your partner chose {{ m.action }}.
{% endfor %}You have {{ me.score }} points. Choose a name.`;

  const steps = [
    {
      ask: 'group',
      prompt,
      reply: { action: { type: 'choice', choices: "shuffle(['F', 'J', 'Q'])", to: 'group' } },
    },
    {
      for: 'group',
      set: { score: "me.score + (me.action | default('') == partner.action | default('?'))" },
    },
    { record: { agreed: 'count(group.action, mode(group.action)) == 2' } },
  ];
  const protocol = {
    rounds,
    until: 'round > 72 and mean(records.agreed[-72:]) | default(0) == 1',
    roles: { player: { count: 24, memory: 'none', vars: { score: 0 } } },
    each_round: [{ match: 'one_pair', steps }],
    measures: { agreed: 'mean(records.agreed)' },
  };
  return { name: 'bench', params: { model }, protocol };
}

export function inPython(seeds: number, agents = 10, rounds = 20): object {
  const python = resolve('scripts/bench/public_goods.py');
  return { name: 'bench', seeds, params: { model, agents, rounds }, python };
}
