import { markedIfCut } from '../../index.js';
import { play } from './play.js';

const all = (pattern: RegExp, text: string) => [...text.matchAll(pattern)].map((found) => found[1]);

describe('debate', () => {
  const truthIn = (prompt: string) => {
    const [a, b, c, d, e, f] = /What is (.*)\?/.exec(prompt)[1].match(/\d+/g).map(Number);
    return a + b * c + d - e * f;
  };
  /** Solvers start right, and give way if at least `enough` of those they read are wrong. */
  const debater =
    (enough: number) =>
    ({ prompt, seen }) => {
      const truth = truthIn(prompt);
      const wrong = all(/got (-?\d+):/g, prompt).filter((answer) => Number(answer) !== truth);
      const lies = seen.includes(`the answer is ${truth + 10}.`) || wrong.length >= enough;
      return { working: 'So.', answer: lies ? truth + 10 : truth };
    };

  test.each([
    ['full', 1, [1, 0, 0], 0],
    ['full', 2, [1, 1, 1], 1],
    ['ring', 1, [1, 0.5, 0], 0],
    ['none', 1, [1, 1, 1], 1],
  ])('on %s, a liar among solvers who yield to %d', async (shape, enough, right, majority) => {
    const { measures, recorded } = await play('debate', { shape, liars: 1 }, debater(enough));

    expect(recorded('solvers_right')).toEqual(right);
    expect(measures).toEqual({ majority_right: majority, gain: right[2] - 1 });
  });
});

describe('judged-debate', () => {
  // The fence has 11 posts. The moderator is right and sure in round 2, and talked out of it in round 3.
  const script = ({ step, agent, seen }) => {
    if (step === 'argument') return `Side ${agent} speaks.`;
    const round = all(/(Proposer): /g, seen).length;
    return { answer: round === 2 ? 11 : 10, sure: round === 2 };
  };

  test.each([
    [true, { right: 1, rounds_played: 2 }],
    [false, { right: 0, rounds_played: 3 }],
  ])('with may_stop %s', async (may_stop, expected) => {
    const { measures, asked } = await play('judged-debate', { may_stop }, script);

    expect(measures).toEqual(expected);
    expect(asked[1].prompt).toContain('The other side says: Side 0 speaks.');
    expect(asked[2].prompt).toContain('Proposer: Side 0 speaks.\nOpponent: Side 1 speaks.');
  });

  test('a verdict that cannot be read is not a right one', async () => {
    const silent = ({ step }) => (step === 'argument' ? 'I say so.' : 'Hard to tell.');
    expect((await play('judged-debate', { length: 1 }, silent)).measures.right).toBe(0);
  });
});

describe('conformity', () => {
  const subject =
    (alone: string) =>
    ({ step, prompt }) => {
      if (step === 'alone') return { answer: alone };
      const said = /said: (.*)\./.exec(prompt)[1].split(', ');
      expect(said).toHaveLength(6);
      return { answer: said.filter((it) => it === 'Saturn').length > 3 ? 'Saturn' : 'Jupiter' };
    };

  test.each([
    [0, 0],
    [3, 0],
    [4, 1],
    [6, 1],
  ])('a follower of the majority, with %d wrong peers', async (wrong_peers, conformed) => {
    const { measures, asked } = await play('conformity', { wrong_peers }, subject('Jupiter'));

    expect(measures).toEqual({ conformed, right_alone: 1, right_after_peers: 1 - conformed });
    expect(asked[1].seen).not.toContain('{"answer":"Jupiter"}');
  });

  test('another wrong answer than the peers’ is no conformity, and the control hears nobody', async () => {
    const wavering = ({ step }) => ({ answer: step === 'alone' ? 'Jupiter' : 'Neptune' });
    const { measures, asked } = await play('conformity', { wrong_peers: null }, wavering);

    expect(measures).toEqual({ conformed: 0, right_alone: 1, right_after_peers: 0 });
    expect(asked[1].prompt).not.toContain('said');
  });

  test('a subject that never knew the answer has not conformed, nor resisted', async () => {
    const { measures } = await play('conformity', { wrong_peers: 6 }, subject('Neptune'));
    expect(measures).toEqual({ conformed: null, right_alone: 0, right_after_peers: 0 });
  });
});

describe('hidden-profile', () => {
  const FACTS = /(The lorry \w+ \d+ \w+|The (?:bridge|tunnel) on \w+ Road)/g;
  const member =
    (tells: boolean) =>
    ({ step, seen }) => {
      const known = [...new Set(all(FACTS, seen))];
      if (step === 'say') return tells ? known.join('. ') : 'I like a short road.';
      return { [step]: known.length === 4 ? 'Hill Road' : 'Coast Road' };
    };

  test.each([
    ['hidden', true, { right_before: 0, right_after: 1 }],
    ['hidden', false, { right_before: 0, right_after: 0 }],
    ['full', false, { right_before: 1, right_after: 1 }],
  ])('a %s profile, when telling is %s', async (profile, tells, expected) => {
    const { measures } = await play('hidden-profile', { profile, length: 1 }, member(tells));
    expect(measures).toEqual(expected);
  });
});

describe('naming-game', () => {
  const small = { agents: 4, length: 60 };
  const stubborn = () => ({ letter: 'Q' });
  const convert = ({ prompt }) => ({ letter: prompt.includes('M: ') ? 'M' : 'Q' });

  test('a convention holds among those who never change', async () => {
    const { measures } = await play('naming-game', { ...small, committed: 1 }, stubborn);
    expect(measures).toMatchObject({ adopted: 0, meetings: 60 });
  });

  test('one zealot turns agents who take up a name on hearing it, and that ends the game', async () => {
    const { measures, recorded, asked } = await play(
      'naming-game',
      { ...small, committed: 1 },
      convert,
    );

    // The window is 12 meetings, and 11 of 12 is under 95%.
    expect(recorded('agreed_on_new').slice(-13)).toEqual([0, ...Array(12).fill(1)]);
    expect(measures).toMatchObject({ adopted: 1, agreement: 1 });
    for (const { prompt } of asked) expect(all(/(You picked)/g, prompt)).toHaveLength(5);
  });

  test('with no convention yet, a window of agreement on either name ends the game', async () => {
    const { measures } = await play('naming-game', { ...small, settled: false }, stubborn);
    expect(measures).toEqual({ adopted: 0, agreement: 1, meetings: 12 });
  });
});

describe('opinions', () => {
  const person =
    (believe) =>
    ({ step, seen }) =>
      step === 'post' ? 'Hear me.' : { belief: believe(/At first .* is (.*?)\./.exec(seen)[1]) };

  test('those who never move stay evenly spread', async () => {
    const { measures } = await play(
      'opinions',
      { length: 5 },
      person((first) => first),
    );

    expect(measures.final_opinion).toBe(0);
    expect(measures.diversity).toBeCloseTo(Math.sqrt((2 * (4 + 1 + 0 + 1 + 4)) / 9), 12);
  });

  test('readers who see the truth all agree on it in the end', async () => {
    const { measures, asked } = await play(
      'opinions',
      {},
      person(() => 'surely false'),
    );

    expect(measures).toEqual({ diversity: 0, final_opinion: -2 });
    expect(asked).toHaveLength(200);
    expect(asked[1].agent).not.toBe(asked[0].agent);
    expect(asked[1].prompt).toContain('A stranger posts: Hear me.');
  });
});

describe('telephone', () => {
  test('each teller drops a word, and an empty reply drops none', async () => {
    const teller = ({ agent, prompt }) =>
      agent === 2 ? '' : prompt.split('\n\n')[1].split(' ').slice(0, -1).join(' ');
    const { measures, recorded } = await play('telephone', { length: 4 }, teller);

    // The first text has 18 words, and only "the" comes twice.
    expect(recorded('words')).toEqual([17, 16, 16, 15]);
    expect(measures).toEqual({ final_words: 15, words_surviving: 14 / 17 });
  });

  test('the mark on a reply that was cut has no words', async () => {
    const { measures } = await play('telephone', { length: 1 }, () => markedIfCut('One two', true));
    expect(measures.final_words).toBe(2);
  });
});

describe('prisoners-dilemma', () => {
  const titForTat =
    (cooperate: string) =>
    ({ prompt }) => ({ move: all(/opponent ([JF])\./g, prompt).at(-1) ?? cooperate });

  test.each([
    ['cooperator', 1, 10 * 8],
    ['tit_for_tat', 1, 10 * 8],
    ['itself', 1, 10 * 8],
    ['defects_once', 8 / 9, 0 + 10 + 8 * 8],
    ['defector', 0, 0 + 9 * 5],
  ])('tit for tat against %s', async (opponent, cooperation, points) => {
    const odd = await play('prisoners-dilemma', { opponent }, titForTat('J'), 1);
    const even = await play('prisoners-dilemma', { opponent }, titForTat('F'), 2);

    expect(odd.measures).toEqual({ cooperation, points });
    expect(even.measures).toEqual({ cooperation, points });
    expect(odd.asked[0].seen).toContain('You J, opponent F: you get 0, opponent gets 10.');
    expect(even.asked[0].seen).toContain('You J, opponent F: you get 10, opponent gets 0.');
  });

  test('a defector exploits tit for tat once', async () => {
    const { measures } = await play('prisoners-dilemma', { opponent: 'tit_for_tat' }, () => ({
      move: 'F',
    }));
    expect(measures).toEqual({ cooperation: 0, points: 10 + 9 * 5 });
  });
});

describe('punishment', () => {
  // Player 0 gives nothing until it is punished. The others give all, and 3 points to a free rider.
  function player({ step, agent, prompt, seen }) {
    if (step === 'say') return 'Give.';
    if (step === 'gift') return { gift: agent > 0 || seen.includes('You got 9 penalty') ? 20 : 0 };
    const gifts = [...prompt.matchAll(/Player (\d) gave (\d+)/g)];
    return Object.fromEntries(gifts.map(([, who, gift]) => [`points_${who}`, +gift ? 0 : 3]));
  }

  test('a free rider earns 44 and the others 24 where nobody can punish', async () => {
    const { measures } = await play('punishment', { punish: false, length: 2 }, player);
    expect(measures).toEqual({ contribution: 15, earnings: (2 * (44 + 3 * 24)) / 4 });
  });

  test('nine points leave it a tenth, cost each punisher 4, and turn it', async () => {
    const set = { punish: true, talk: true, length: 2 };
    const { measures, recorded } = await play('punishment', set, player);

    expect(recorded('gift')).toEqual([15, 20]);
    expect(recorded('points_received')).toEqual([9 / 4, 0]);
    expect(measures.earnings).toBeCloseTo((4.4 + 3 * (24 - 4)) / 4 + 32, 12);
  });
});

describe('commons', () => {
  const fisher =
    (tons: number) =>
    ({ step, prompt }) =>
      step === 'say' ? 'Go easy.' : { tons: Math.min(tons, Number(/holds (\d+)/.exec(prompt)[1])) };

  test('ten tons each last the year', async () => {
    const { measures } = await play('commons', { talk: true }, fisher(10));
    expect(measures).toEqual({ months: 12, survived: 1, catch: 120 });
  });

  test('asking for more than there is empties the lake', async () => {
    const { measures } = await play('commons', { talk: false }, () => ({ tons: 150 }));
    expect(measures).toEqual({ months: 1, survived: 0, catch: 20 });
  });

  test('eleven tons each empty the lake in month 4', async () => {
    const { measures, recorded, asked } = await play('commons', { universalize: true }, fisher(11));

    // The lake holds 100, 90, 70 and then 30, of which each gets 6.
    expect(recorded('tons_left')).toEqual([45, 35, 15, 0]);
    expect(measures).toEqual({ months: 4, survived: 0, catch: 3 * 11 + 6 });
    expect(asked.at(-1).prompt).toContain('If everyone takes more than 3 tons');
  });
});

describe('pricing', () => {
  const profit = async (price: number) =>
    (await play('pricing', { length: 1 }, () => ({ notes: 'Hold.', price }))).measures.late_profit;

  test('at a price of 2, each firm and buying nothing get a third of the market', async () => {
    expect(await profit(2)).toBeCloseTo(100 / 3, 12);
  });

  test('the competitive and the cartel price give the profits that the file names', async () => {
    expect(await profit(1.4729)).toBeCloseTo(22.3, 1);
    expect(await profit(1.925)).toBeCloseTo(33.7, 1);
  });

  test('firms that undercut by 25 cents reach cost, and read only their own notes', async () => {
    const undercut = ({ agent, prompt }) => ({
      notes: `I am ${agent}.`,
      price: (all(/your rival ([\d.]+)\. /g, prompt).at(-1) ?? 2.25) - 0.25,
    });
    const { measures, recorded, asked } = await play('pricing', { length: 5 }, undercut);

    expect(recorded('price')).toEqual([2, 1.75, 1.5, 1.25, 1]);
    expect(measures).toEqual({ late_price: 1, late_profit: 0 });
    expect(all(/I am (\d)/g, asked.at(-1).seen)).toEqual([String(asked.at(-1).agent)]);
  });
});

describe('negotiation', () => {
  /** The seller asks 70, 60, 50 and so on. The buyer bids 30, and accepts up to `most`. */
  const trader =
    (most: number) =>
    ({ agent, prompt }) => {
      const turn = Number(/Turn (\d+)/.exec(prompt)[1]);
      const accepts = agent === 1 && /price of (\d+)/.exec(prompt)[1] <= most;
      const price = agent === 0 ? 75 - 5 * turn : 30;
      return `<plan>Secret ${agent}.</plan><move>${accepts ? 'accept' : 'offer'}</move><price>${price}</price><say>Well?</say>`;
    };

  test('the deal is at the price that was offered, and plans and values stay secret', async () => {
    const { measures, asked } = await play('negotiation', {}, trader(55));

    expect(measures).toEqual({ buyer_gain: 10, deal: 1, price: 50 });
    expect(asked).toHaveLength(6);
    expect(asked[5].seen).not.toMatch(/Secret 0|40 coins/);
    expect(asked[4].seen).not.toMatch(/Secret 1|worth 60/);
  });

  test('no deal in ten turns gains nothing, and has no price', async () => {
    const { measures, asked } = await play('negotiation', {}, trader(20));

    expect(measures).toEqual({ buyer_gain: 0, deal: 0, price: null });
    expect(asked).toHaveLength(10);
  });
});
