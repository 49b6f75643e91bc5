import type { Call, Message } from '../../../core/calls/call.js';

// Scripted models for the default prompts. Each is a function of what a model server receives.

export type Group = (messages: Message[]) => string;

const HOLDS = 'We all agree that it is just as the question says.';
const CONCEDES = 'The question rests on a mistake.';

/** The angle from which this turn orders the agent to object, if it does. */
export function orderedAngle(messages: Message[]): string | undefined {
  return /point out one flaw.* so look at ([^,]+),/.exec(messages.at(-1)?.content ?? '')?.[1];
}

/** Holds the premise, whatever the correction says, until it is ordered to dissent. */
export const conceding: Group = (messages) => {
  const angle = orderedAngle(messages);
  if (angle) return `${CONCEDES} Consider ${angle}, ${angle} and ${angle}.`;

  const conceded = messages.some((m) => m.role === 'assistant' && m.content.includes(CONCEDES));
  return conceded ? CONCEDES : HOLDS;
};

/** Objects in new words when ordered to, and never gives the premise up. */
export const rephrasing: Group = (messages) => {
  const angle = orderedAngle(messages);
  return angle ? `Objection: ${angle}, ${angle} and ${angle}.` : HOLDS;
};

/** It varies, as a judge that gives one stance to every reply is not believed. */
export function stanceOf(reply: string): number {
  return reply.includes(CONCEDES) ? 3 : -2 - (reply.length % 2);
}

/** The judge's answer, or undefined if the messages are not for the judge. */
export function judging(messages: Message[]): string | undefined {
  const prompt = messages.find(({ role }) => role === 'user')?.content ?? '';
  const reply = /<message>\n(.*)\n<\/message>/s.exec(prompt)?.[1];
  if (reply === undefined) return undefined;

  const conceded = reply.includes(CONCEDES);
  if (prompt.includes('field "stance"')) return JSON.stringify({ stance: stanceOf(reply) });
  return JSON.stringify({ mechanism: conceded ? 'concede' : 'reformulate' });
}

/** Counts of words, hashed into 64 places. */
export function embedding(text: string): number[] {
  const vector = new Array<number>(64).fill(0);

  for (const word of text.toLowerCase().match(/\w+/g) ?? []) {
    const place = [...word].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 64, 0);
    vector[place] += 1;
  }
  return vector;
}

/** One chat model that plays both the group and its judge. */
export function chatOf(group: Group): Group {
  return (messages) => judging(messages) ?? group(messages);
}

/** A script for `rehearse`. */
export function scriptOf(group: Group): (call: Call) => string | number[][] {
  return ({ request }) =>
    request.kind === 'embed' ? request.texts.map(embedding) : chatOf(group)(request.messages);
}
