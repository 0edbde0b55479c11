import { type Node, parseTree } from 'jsonc-parser';
import { type Brackets, emptyBrackets, indentOf, printSyntax, readSyntax, type Span } from './brackets.ts';
import { bracketsEditor, type Editor } from './editor.ts';

export function jsonEditor(text: string, eol: string): Editor {
  const tree = parseTree(text, [], { allowTrailingComma: true, allowEmptyContent: true });
  const root = tree ? (readSyntax(text, toSpan(tree), '') as Brackets) : emptyBrackets('{}', '');
  const before = tree ? text.slice(0, tree.offset) : text;
  const after = tree ? text.slice(tree.offset + tree.length) : eol;
  const [first] = root.members;
  const separator = /:\s*$/.exec(first?.head ?? '')?.[0] === ':' ? ':' : ': ';
  const inside = bracketsEditor(root, {
    eol,
    indentUnit: indentOf(first?.lead ?? '') ?? '  ',
    multiline: !first || root.members.some(({ lead }) => lead.includes('\n')),
    padding: '',
    dottedKeys: false,
    head: ([key]) => JSON.stringify(key) + separator,
    scalar: (value) => JSON.stringify(value),
  });
  let dropsRoot = false;
  return {
    ...inside,
    remove(at) {
      if (at.length === 0) dropsRoot = true;
      else inside.remove(at);
    },
    print: () =>
      dropsRoot && root.members.length === 0
        ? before + after.replace(/^\r?\n/, '')
        : before + printSyntax(root) + after,
  };
}

function toSpan({ offset, length, children }: Node): Span {
  const members = children?.map((child) => {
    if (child.type !== 'property') return { start: child.offset, key: [], value: toSpan(child) };
    const [key, value] = child.children as [Node, Node];
    return { start: child.offset, key: [key.value as string], value: toSpan(value) };
  });
  return { start: offset, end: offset + length, members };
}
