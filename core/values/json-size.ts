/** Parsed, an object takes some 64 bytes however short its text, and any other value 8 to 24. */
const MOST = { structures: 6_000_000, values: 20_000_000 };

const [QUOTE, BACKSLASH, COMMA, COLON, BRACE, BRACKET] = Buffer.from('"\\,:{[');

export function jsonBytes(value: object): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** The limit that this JSON is past, if parsing it would take too much memory. It parses nothing. */
export function jsonExcess(text: string): string | undefined {
  if (text.length <= MOST.structures) return undefined;
  let [structures, values, isInString] = [0, 0, false];

  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) isInString = !isInString;
    else if (isInString) at += code === BACKSLASH ? 1 : 0;
    else if (code === COMMA) values++;
    else if (code === BRACE || code === BRACKET || code === COLON) structures++;

    if (structures > MOST.structures)
      return `more than ${MOST.structures / 1e6} million objects, lists and keys`;
    if (values > MOST.values) return `more than ${MOST.values / 1e6} million values`;
  }
  return undefined;
}
