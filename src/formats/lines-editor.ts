import type { Editor } from './editor.ts';

/** Only items can be added and dropped; any other edit changes nothing, and so fails the final comparison. */
export function linesEditor(text: string, eol: string): Editor {
  const lines: string[] = text.match(/[^\n]*\n/g) ?? [];
  return {
    set: () => {},
    remove: () => {},
    append: (_, item) => lines.push((item as string) + eol),
    removeItem: (_, index) => lines.splice(index, 1),
    // The list of lines is the file itself, and is never pruned.
    remains: () => 'comment',
    print: () => lines.join(''),
  };
}
