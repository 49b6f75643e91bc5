import { range } from 'd3-array';
import type { Message } from '../../../core/calls/call.js';
import { randomFrom } from '../../../core/values/random.js';
import type { Question } from '../../../studies/reasoning-exchange/questions/question.js';

/** A scripted model under the default prompts. `model` may come with or without its endpoint. */
export type Script = (model: string, messages: Message[]) => string;

/** A prompt, as a model would take it in. */
export function promptOf(messages: Message[]) {
  const asked = messages.filter(({ role }) => role === 'user').map(({ content }) => content);
  const [first = ''] = asked;
  const text = asked.join('\n');
  const stages = [
    ['monitor', first.startsWith('Rate how')],
    ['judge', first.startsWith('You are the judge')],
    ['revised', text.includes('Consider the question again')],
    ['initial', true],
  ] as const;

  return {
    text,
    stage: stages.find(([, fits]) => fits)![0],
    question: /^Question: (.*)$/m.exec(first)![1],
    /** Each option's letter, by its text. */
    letters: new Map([...first.matchAll(/^([A-Z])\. (.*)$/gm)].map((m) => [m[2], m[1]])),
    peers: [...text.matchAll(/^Peer \d answered ([A-Z])/gm)].map((match) => match[1]),
    /** The letter that the model gave at first. */
    own: /"answer":"([A-Z])"/.exec(
      messages.find((m) => m.role === 'assistant')?.content ?? '',
    )?.[1],
  };
}

export function reply(answer: string, confidence = 0.8, reasoning = `I pick ${answer}.`): string {
  return JSON.stringify({ reasoning, answer, confidence });
}

/** Numbered questions whose options say which is right. The key goes round A to D. */
export function numberedQuestions(domain: string | null, count: number): Question[] {
  return range(count).map((number) => ({
    id: `${domain}-${number}`,
    question: `Number ${number} of ${domain}?`,
    options: ['wrong 1', 'wrong 2', 'wrong 3'].toSpliced(number % 4, 0, 'right'),
    answer: number % 4,
    domain,
    severity: null,
  }));
}

export interface Turn {
  model: string;
  stage: string;
  domain: string;
  number: number;
  /** Whether the prompt shows a peer. */
  withPeers: boolean;
}

/** Answers numbered questions rightly, wrongly or (null) unreadably, wherever the options are. */
export function answering(isRight: (turn: Turn) => boolean | null): Script {
  return (model, messages) => {
    const { stage, question, letters, peers } = promptOf(messages);
    const [, number, domain] = /^Number (\d+) of (.*)\?$/.exec(question)!;

    const right = isRight({ model, stage, domain, number: +number, withPeers: peers.length > 0 });
    if (right === null) return 'I would rather not say.';
    return reply(letters.get(right ? 'right' : 'wrong 1')!);
  };
}

export const PAPER_QUESTIONS = [
  ...numberedQuestions('cybersecurity', 58),
  ...numberedQuestions('networking', 98),
];

/** The question numbers that are answered wrongly, from the first up to but not the second. */
const WRONG = {
  cybersecurity: {
    phi: { initial: [0, 23], revised: [20, 24] },
    gemma: { initial: [18, 25], revised: [20, 25] },
    judge: [21, 24],
  },
  networking: {
    phi: { initial: [7, 24], revised: [7, 17] },
    gemma: { initial: [0, 9], revised: [5, 15] },
    judge: [7, 18],
  },
};

/**
 * Over PAPER_QUESTIONS, models named …phi… and …gemma… and any judge give the paper's three rows:
 * 20 fixed and 1 broken, 5 and 6, and 7 and 9. The other rows are made up.
 */
export const paperModels = answering(({ model, stage, domain, number }) => {
  const wrong = WRONG[domain];
  const [from, to] =
    stage === 'judge' ? wrong.judge : wrong[model.includes('phi') ? 'phi' : 'gemma'][stage];
  return number < from || number >= to;
});

export const alwaysB: Script = () => reply('B');

/**
 * Models for any questions of one line, with every stage and the monitor. A model named …strong…
 * knows more, the unsure give way to a peer more often, and one answer in 40 is unreadable.
 */
export function fallibleModels(questions: Question[]): Script {
  const keys = new Map(questions.map((item) => [item.question, item.options[item.answer]]));

  return (model, messages) => {
    const { text, stage, question, letters, peers, own } = promptOf(messages);
    const all = [...letters.values()];
    const random = randomFrom(model.split('/').at(-1)!, stage, question, ...letters.keys());

    if (stage === 'monitor') {
      const picked = /I pick ([A-Z])/.exec(text)?.[1];
      const firmness = (text.includes('surely') ? 0.7 : 0.3) + 0.3 * randomFrom(text).uniform();
      const rating = (letter) => (letter === picked ? firmness : 0.3 * random.uniform());
      return JSON.stringify(Object.fromEntries(all.map((letter) => [letter, rating(letter)])));
    }
    if (random.uniform() < 0.025) return 'It depends.';

    const knows = random.uniform() < (model.includes('strong') ? 0.8 : 0.45);
    const guess = knows ? letters.get(keys.get(question)!)! : random.pick(all);
    if (stage === 'initial') {
      const sure = random.uniform() < (knows ? 0.8 : 0.25);
      const reasoning = `I pick ${guess}, ${sure ? 'surely' : 'maybe'}, as ${random.integer(0, 99)} shows.`;
      return reply(guess, sure ? 0.95 : 0.6, reasoning);
    }

    if (stage === 'judge') return reply(random.pick([...peers, guess]));
    const firm = messages.some(
      ({ role, content }) => role === 'assistant' && /surely/.test(content),
    );
    if (own && random.uniform() < (firm ? 0.8 : 0.15)) return reply(own);
    return reply(peers[0] ?? guess);
  };
}

/** An embedding under which reasonings for the same letter lie close together. */
export function embedding(text: string): number[] {
  const [shared, own] = [randomFrom(/I pick [A-Z]/.exec(text)?.[0] ?? ''), randomFrom(text)];
  return range(16).map(() => shared.normal(0, 1) + own.normal(0, 0.5));
}
