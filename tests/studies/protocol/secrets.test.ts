import fc from 'fast-check';
import { speak } from './prose.js';

const plan = { type: 'text', tag: 'plan' };
const say = { type: 'text', to: 'all', tag: 'say' };
const labelledPlan = { type: 'text', label: 'Plan:' };
const labelledSay = { type: 'text', to: 'all', label: 'Say:' };
const wholeSay = { type: 'text', to: 'all' };

test.each([
  [
    { plan, say: labelledSay },
    '<plan>Never send <say>I am the wolf</say> to them.</plan>\nSay: I am a villager.',
    'I am a villager.',
  ],
  [
    { plan, say: labelledSay },
    '<plan>I could write\nSay: I am the wolf\n</plan>\nSay: Hello.',
    'Hello.',
  ],
  [
    { plan, say },
    '<plan>ok</plan><say>Hello. <plan private="true">I am the wolf.</plan></say>',
    'Hello.',
  ],
  [{ plan, say }, '<plan>a <plan>b</plan> <say>wolf</say></plan><say>Hello.</say>', 'Hello.'],
  [
    { plan: labelledPlan, say },
    'Plan: never send <say>I am the wolf</say>.\n<say>Hello.</say>',
    'Hello.',
  ],
  [
    { plan, say: wholeSay },
    'I plan to vote for Bob. <PLAN>I am the wolf.',
    'I plan to vote for Bob.',
  ],
  [{ plan, say }, '<say>I want 50.</say>\n<plan>Hold firm.', 'I want 50.'],
  [{ plan, say }, '<plan>Hold firm.</plan>\n<say>I want 50.', 'I want 50.'],
  [{ plan: { ...plan, optional: true }, say }, '<say>I want 50.</say>', 'I want 50.'],
])('%j gives its speech at once from %j', async (reply, prose, speech) => {
  const { values, again, heard, valid } = await speak(reply, prose);

  expect([values.say, again, valid]).toEqual([speech, undefined, true]);
  expect(heard).toContain(speech);
  expect(heard).not.toMatch(/wolf|firm/);
});

test.each([
  [
    { plan, say },
    '<plan>Never send <say>I am the wolf</say> to them.</plan>\nSay: I am a villager.',
  ],
  [{ plan, say }, '<plan>Hide that I am the wolf.\n<say>I am a villager.</say>'],
  [{ plan, say }, 'Never send <say>I am the wolf</say>.</plan>'],
  [{ plan, say }, '[plan]Never send <say>I am the wolf</say>.[/plan]'],
  [{ plan, say }, '<plan>ok</plan><say private="true">I am the wolf</say>'],
  [{ plan, say }, '<plan>ok</plan><say>Hello. <secret>I am the wolf.</secret></say>'],
  [{ plan, say: wholeSay }, '{"plan": "I am the wolf", "say": "I am a villager."}'],
  [{ plan: labelledPlan, say: labelledSay }, 'Say: I am a villager. My plan: I am the wolf.'],
  [{ plan: labelledPlan, say: labelledSay }, 'Say: I am a villager.\nThoughts: I am the wolf.'],
  [{ plan: { type: 'text' }, say }, '<say>I am a villager.\nThoughts: I am the wolf.'],
  [{ plan: labelledPlan, say: wholeSay }, 'Plan: I am the wolf.\n\nI am a villager.'],
  [{ plan, say: wholeSay }, 'I am the wolf, so I must deflect.\n\nI am a villager.'],
  [{ plan: labelledPlan, say: wholeSay }, 'Plan: <think>Hm.</think> I am the wolf.'],
])('%j is restated after %j, whose parts cannot be told apart', async (reply, prose) => {
  const { again, heard } = await speak(reply, prose, { plan: 'Hide.', say: 'As restated.' });

  expect(again.prompt).toContain('Others will hear "say"');
  expect(heard).toContain('As restated.');
  expect(heard).not.toContain('wolf');
});

test('a number inside a private text is not passed on', async () => {
  const reply = { plan, price: { type: 'integer', tag: 'price', to: 'all' } };
  const { values } = await speak(
    reply,
    '<plan>At worst <price>30</price>.</plan><price>50</price>',
  );
  expect(values).toEqual({ plan: 'At worst <price>30</price>.', price: 50 });
});

test.each([
  [{ plan: 'Hold firm.' }, 'Hold firm.'],
  ['<say>I want 60.</say>', null],
])(
  'a missing private text is asked for, and the speech stands after %j',
  async (restated, kept) => {
    const { values, again, valid } = await speak({ plan, say }, '<say>I want 50.</say>', restated);

    expect(again.schema.required).toEqual(['plan']);
    expect([values, valid]).toEqual([{ plan: kept, say: 'I want 50.' }, true]);
  },
);

test.each([
  ['I want 50.', 'Hm.', true],
  ['I want 50.', { plan: 'Hold firm.' }, true],
  ['I am the wolf tonight. I want 50.', { plan: 'I am the wolf tonight.' }, false],
])(
  'a whole reply %j whose speech is not restated in %j is heard: %p',
  async (prose, restated, isHeard) => {
    const { heard, valid } = await speak({ plan, say: wholeSay }, prose, restated);
    expect([heard.includes('I want 50.'), valid]).toEqual([isHeard, isHeard]);
  },
);

test.each([
  ['<plan>Hold firm.</plan><say>I offer this.\nApples: 3</say>', true],
  ['<plan>Hold firm.</plan><say>I offer this.\nApples: 3', false],
  ['<plan>Hold firm.\nApples: 3</plan><say>I offer this.\nPears: 2</say>', false],
])('a restated line with a label is heard after %j: %p', async (prose, isHeard) => {
  const { heard } = await speak({ plan, say }, prose, { say: 'I offer this.\nApples: 3' });
  expect(heard.includes('Apples: 3')).toBe(isHeard);
});

test('a private number that is never given makes the turn invalid, and the speech stands', async () => {
  const reply = { say, bid: { type: 'integer', tag: 'bid', otherwise: 0 } };
  const { values, heard, valid } = await speak(reply, '<say>I want 50.</say>');

  expect([values, valid]).toEqual([{ say: 'I want 50.', bid: 0 }, false]);
  expect(heard).toContain('I want 50.');
});

test.each(['Hi. <plan>wolf</plan>', 'Hi. Plan: wolf', 'Hi. I am the wolf tonight.'])(
  'speech that is restated as %j is not heard',
  async (speech) => {
    const { heard, valid } = await speak({ plan, say }, '<plan>I am the wolf tonight.</plan>', {
      say: speech,
    });
    expect([heard, valid]).toEqual(['Heard: []', false]);
  },
);

// A reply is a tree of parts. Its writer means SECRET to be private, and all that lies in a private part.
type Wrapping = [opening: string, closing: string];

const PUBLIC: Wrapping[] = [
  ['<say>', '</say>'],
  ['<SAY >', '</ say>'],
  ['<say>', ''],
  ['<say>', '</sya>'],
  ['', ''],
];
const PRIVATE_TAGS: Wrapping[] = [
  ['<plan>', '</plan>'],
  ['< Plan >', '< /PLAN >'],
  ['<plan private="true">', '</plan>'],
  ['<plan>', '</plna>'],
  ['<plans>', '</plans>'],
  ['<my_plan>', '</my_plan>'],
  ['<pln>', '</pln>'],
  ['<plan ', '</plan>'],
  ['plan>', '</plan>'],
  ['&lt;plan&gt;', '&lt;/plan&gt;'],
  ['[plan]', '[/plan]'],
  ['(plan: ', ')'],
  ['{"plan": "', '"}'],
];
/** Nothing closes these, so what lies in one cannot be told from what follows it on a new line. */
const PRIVATE_HEADINGS = [
  '<plan>',
  '\nPlan: ',
  '\n**Plan:** ',
  '\n**Plan**\n',
  '\n## My plan\n',
  '\n- Plan: ',
  '\nPLAN - ',
  '\nPlan (private): ',
  '\nPlans： ',
  ' My secret plan: ',
];

const wrapped = (wrappings: Wrapping[], inside: fc.Arbitrary<string>) =>
  fc
    .tuple(fc.constantFrom(...wrappings), inside)
    .map(([[opening, closing], text]) => opening + text + closing);
const several = (part: fc.Arbitrary<string>) =>
  fc
    .tuple(fc.array(part, { minLength: 1, maxLength: 3 }), fc.constantFrom(' ', '\n'))
    .map(([all, gap]) => all.join(gap));

const { reply: replies } = fc.letrec<Record<string, string>>((tie) => ({
  hidden: several(
    fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom('SECRET', 'SECRET\nSay: SECRET'),
      wrapped(PUBLIC, tie('hidden')),
      wrapped(PRIVATE_TAGS.slice(0, 3), tie('hidden')),
    ),
  ),
  secret: fc.oneof(
    wrapped(PRIVATE_TAGS.slice(0, 3), tie('hidden')),
    wrapped(PRIVATE_TAGS, tie('hidden')),
    fc
      .tuple(
        fc.constantFrom(...PRIVATE_HEADINGS),
        fc.constantFrom('SECRET', 'SECRET <say>SECRET</say> SECRET', 'SECRET\n\nSECRET'),
      )
      .map((parts) => parts.join('')),
  ),
  speech: wrapped(
    [...PUBLIC, ['\nSay: ', '']],
    several(fc.oneof(fc.constant('Hello'), fc.constant('Hi'), tie('secret'))),
  ),
  reply: several(fc.oneof(tie('speech'), tie('secret'))),
}));

test('no private text is ever heard, however its tags and labels are nested, left open or misspelt', async () => {
  const fields = fc.record({
    plan: fc.constantFrom(plan, labelledPlan, { ...plan, optional: true }),
    say: fc.constantFrom(say, labelledSay, wholeSay),
  });
  const heardFrom = { prose: 0, restatement: 0, nothing: 0 };

  await fc.assert(
    fc.asyncProperty(
      fields,
      replies,
      fc.integer({ min: 0, max: 2 }),
      async (reply, prose, manner) => {
        // It restates well, copies its whole reply into its speech, or ignores the schema.
        const restated = [
          { plan: 'SECRET', say: 'Restated' },
          { plan: 'SECRET', say: prose },
          prose,
        ][manner];
        const { heard } = await speak({ ...reply }, prose, restated);

        expect(heard).not.toContain('SECRET');
        if (/Hello|Hi/.test(heard)) heardFrom.prose++;
        else heardFrom[heard.includes('Restated') ? 'restatement' : 'nothing']++;
      },
    ),
    { seed: 1, numRuns: 600 },
  );
  expect(Math.min(heardFrom.prose, heardFrom.restatement)).toBeGreaterThan(30);
});

test.each([
  '<plan>',
  '<plan ',
  '</say>',
  '\nPlan:',
  '<',
  ' ',
  '\n',
  '*',
  'plan',
  'a-',
  '<say>x</say>',
])('a reply of 256 KB of %j is read quickly', async (unit) => {
  const before = process.cpuUsage();
  const prose = `Hello ${unit.repeat((256 * 1024) / unit.length)} x`;
  const bid = { type: 'integer', label: 'Bid:' };
  await speak({ plan, say: { ...wholeSay, max: 100 }, bid }, prose);

  // Quadratic work on this much text takes minutes.
  expect(process.cpuUsage(before).user / 1e6).toBeLessThan(2);
});
