import type { Editor } from './editor.ts';

/** Only items can be added and dropped; any other edit changes nothing, and so fails the final comparison. */
export function linesEditor(text: string, eol: string, paragraphs: boolean): Editor {
  const lines: string[] = text.match(/[^\n]*\n/g) ?? [];
  const isGap = (line?: string): boolean => paragraphs && (line === '\n' || line === '\r\n');
  return {
    set: () => {},
    remove: () => {},
    append(_, items) {
      for (const item of items) lines.push(...(paragraphs && lines.length > 0 ? [eol] : []), (item as string) + eol);
    },
    removeItems(_, indices) {
      const positions = [...lines.keys()].filter((at) => !isGap(lines[at])).filter((_at, index) => indices.has(index));
      for (const position of positions.reverse()) {
        // The gap stays where it now keeps two paragraphs apart.
        const takesGap = isGap(lines[position - 1]) && (position === lines.length - 1 || isGap(lines[position + 1]));
        lines.splice(takesGap ? position - 1 : position, takesGap ? 2 : 1);
      }
    },
    // The list of lines is the file itself, and is never pruned.
    remains: () => 'comment',
    print: () => lines.join(''),
  };
}
