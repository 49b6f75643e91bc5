import { SaxesParser } from 'saxes';

export interface XmlElement {
  /** Without its namespace prefix. */
  name: string;
  attributes: Record<string, string | undefined>;
  children: XmlElement[];
  text: string;
}

/** An element takes some 400 bytes of memory, however short it is. Excel's styles stop far below this. */
const MOST_HELD = 1_000_000;
const MOST_DEPTH = 64;

/**
 * Returns a document's root. An element that `take` says it has dealt with is left out of its parent,
 * so that the rows of a sheet are never all held at once.
 */
export function parseXml(
  text: string,
  take: (element: XmlElement, parent: XmlElement) => boolean = () => false,
): XmlElement | undefined {
  const parser = new SaxesParser({ xmlns: false, position: false });
  const document: XmlElement = { name: '', attributes: {}, children: [], text: '' };
  const open = [{ element: document, heldBefore: 0 }];
  let held = 0;

  function addText(content: string): void {
    const current = open.at(-1);
    if (current) current.element.text += content;
  }
  parser.on('text', addText);
  parser.on('cdata', addText);

  parser.on('opentag', ({ name, attributes }) => {
    if (held === MOST_HELD || open.length > MOST_DEPTH)
      throw new Error('its XML is larger or deeper than any that a spreadsheet writes');

    const local = name.slice(name.indexOf(':') + 1);
    open.push({ element: { name: local, attributes, children: [], text: '' }, heldBefore: held++ });
  });

  parser.on('closetag', () => {
    const [closed, parent] = [open.pop(), open.at(-1)?.element];
    if (!closed || !parent) return;

    if (take(closed.element, parent)) held = closed.heldBefore;
    else parent.children.push(closed.element);
  });

  parser.write(text).close();
  return document.children[0];
}

/** The elements at a path of names. */
export function children(
  parent: XmlElement | undefined,
  ...[name, ...rest]: string[]
): XmlElement[] {
  if (!parent) return [];
  if (name === undefined) return [parent];

  const named = parent.children.filter((child) => child.name === name);
  return rest.length === 0 ? named : named.flatMap((child) => children(child, ...rest));
}
