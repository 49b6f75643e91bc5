// Those of one expression and of a round's work are in language/meter.ts.

export const MOST_AGENTS = 1000;
export const MOST_ROLES = 200;
export const MOST_PASSES = 1000;
/** The values that one reply is asked for. */
export const MOST_ENTRIES = 1000;
/** Of a value's lists and mappings, and of the file's own. */
export const DEEPEST_VALUE = 40;
/** Of one stored value, as JSON. An event must fit in a Kafka message. */
export const LONGEST_STORED = 2_000_000;
/** What each agent adds to a round's steps: enough to hear the most agents, and to read each in a loop. */
export const STEPS_PER_AGENT = 50_000;
/** The characters of a round's prompts together. Its events hold them, and are read whole. */
export const MOST_PROMPTED = 60_000_000;
/** Of one prompt as JSON. Its event also holds the reply, twice, and must fit in a Kafka message. */
export const LARGEST_PROMPT_BYTES = 7_000_000;
/** An episode's size. Each answer, value and message heard counts 1, as do 32 characters that are kept. */
export const LARGEST_EPISODE = 5_000_000;
