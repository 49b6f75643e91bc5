import { strToU8, zipSync } from 'fflate';
import { parseDocument, visit } from 'yaml';
import type { Draft } from '../../draft-routes.js';

/** A relative path that stays inside its folder. */
const WITHIN = /^(?!\/|.*\.\.\/)/;

function textsIn(yaml: string): string[] {
  const texts: string[] = [];
  visit(parseDocument(yaml), { Scalar: (_key, { value }) => void texts.push(String(value)) });
  return texts;
}

/** A draft as one download: its file, or a ZIP of that and its data, each where the text looks for it. */
export function savedDraft({ name, text, files }: Draft): {
  name: string;
  content: Uint8Array<ArrayBuffer>;
} {
  if (files.length === 0) return { name, content: new TextEncoder().encode(text) };

  const paths = textsIn(text).filter((path) => WITHIN.test(path));
  const data = files.map((file) => [
    paths.find((path) => path.endsWith(`/${file.name}`))?.replace(/^\.\//, '') ?? file.name,
    strToU8(atob(file.base64), true),
  ]);
  const zip = zipSync({ ...Object.fromEntries(data), [name]: strToU8(text) });
  return { name: name.replace(/(\.[^.]*)?$/, '.zip'), content: new Uint8Array(zip) };
}
