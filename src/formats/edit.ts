import { ParseError } from 'toml-eslint-parser';
import { Failure } from '../system/problem.ts';
import type { Editor } from './editor.ts';
import { equalTo, equalValues, hasEntry, isTable, valueAt } from './entries.ts';
import { jsonEditor } from './json-editor.ts';
import { linesEditor } from './lines-editor.ts';
import { parseDocument, withoutBom } from './read.ts';
import { TomlEditor } from './toml-editor.ts';
import type { Document, Edit, Entry, Format, Value } from './types.ts';

/**
 * Applies the edits in order and changes no other byte. Each is made twice, in the text and in the parsed value,
 * and the result is returned only if the two agree.
 */
export function editText(text: string, format: Format, edits: Edit[], path: string): string {
  const intended = parseDocument(text, format, path);
  const body = withoutBom(text);
  const eol = /\r?\n/.exec(body)?.[0] ?? '\n';
  const lacksFinalEol = body !== '' && !body.endsWith('\n');
  // A stray CR at the end must not become part of the ending that is lent here and taken back below.
  const lent = body.endsWith('\r') ? '\r\n' : eol;
  const editor = openEditor(lacksFinalEol ? body + lent : body, format, eol, path);
  let changed = false;
  for (const edit of edits) {
    const made =
      edit.op === 'add' ? add(editor, intended, edit.entry, path) : drop(editor, intended, edit.entry, edit.keepDepth);
    changed ||= made;
  }
  if (!changed) return text;
  const printed = editor.print();
  const result = text.slice(0, text.length - body.length) + (lacksFinalEol ? printed.replace(/\r?\n$/, '') : printed);
  if (!readsAs(result, format, intended)) throw cannotEdit(path, 'the result would not read back as intended');
  return result;
}

function openEditor(text: string, format: Format, eol: string, path: string): Editor {
  try {
    if (format === 'toml') return new TomlEditor(text, eol);
    if (format === 'json' || format === 'jsonc') return jsonEditor(text, eol);
    return linesEditor(text, eol, format === 'markdown');
  } catch (error) {
    if (error instanceof ParseError) throw cannotEdit(path, `line ${error.lineNumber} is not standard TOML`);
    if (error instanceof RangeError) throw cannotEdit(path, 'its values are nested too deeply');
    throw error;
  }
}

function readsAs(text: string, format: Format, intended: Document): boolean {
  try {
    return equalValues(parseDocument(text, format, ''), intended);
  } catch (error) {
    if (error instanceof Failure) return false;
    throw error;
  }
}

function cannotEdit(path: string, cause: string): Failure {
  return new Failure({
    code: 'config-edit',
    path,
    message: `Left unchanged, because ${cause}.`,
    fix: 'Correct that, or make the change by hand, then run the command again.',
  });
}

function add(editor: Editor, document: Document, entry: Entry, path: string): boolean {
  if (hasEntry(document, entry)) return false;
  const { at, item } = entry;
  const value = structuredClone(entry.value);
  const parent = makeTables(document, at.slice(0, -1), path);
  const key = at.at(-1) as string;
  const found = valueAt(parent, [key]);
  if (!item) {
    replace(editor, at, found, value);
    put(parent, key, value);
    return true;
  }
  if (found !== undefined && !Array.isArray(found)) throw cannotEdit(path, `"${at.join('.')}" is not a list`);
  editor.append(at, value);
  if (found) found.push(value);
  else put(parent, key, [value]);
  return true;
}

/** A table is replaced key by key, so that its spelling and comments survive. */
function replace(editor: Editor, at: string[], old: Value | undefined, value: Value): void {
  if (equalValues(old, value)) return;
  if (!isTable(old) || !isTable(value) || isEmpty(value)) return editor.set(at, value);
  for (const [key, inner] of Object.entries(value)) replace(editor, [...at, key], valueAt(old, [key]), inner);
  for (const key of Object.keys(old)) if (!Object.hasOwn(value, key)) editor.remove([...at, key]);
}

function makeTables(document: Document, at: string[], path: string): Document {
  let table = document;
  for (const [index, key] of at.entries()) {
    if (!Object.hasOwn(table, key)) put(table, key, {});
    const next = table[key];
    if (!isTable(next)) throw cannotEdit(path, `"${at.slice(0, index + 1).join('.')}" is not a table of keys`);
    table = next;
  }
  return table;
}

/** Plain assignment would not store `__proto__`. */
function put(table: Document, key: string, value: Value): void {
  Object.defineProperty(table, key, { value, enumerable: true, writable: true, configurable: true });
}

function drop(editor: Editor, document: Document, { at, value, item }: Entry, keepDepth = Infinity): boolean {
  const found = valueAt(document, at);
  if (item) {
    if (!Array.isArray(found)) return false;
    const before = found.length;
    const matches = equalTo(value);
    for (let index = before - 1; index >= 0; index--) {
      if (!matches(found[index] ?? null)) continue;
      editor.removeItem(at, index);
      found.splice(index, 1);
    }
    if (found.length === before) return false;
  } else {
    if (found === undefined) return false;
    editor.remove(at);
    forget(document, at);
  }
  pruneEmpty(editor, document, item ? at : at.slice(0, -1), keepDepth);
  return true;
}

function pruneEmpty(editor: Editor, document: Document, at: string[], keepDepth: number): void {
  if (!isEmpty(valueAt(document, at) as Document)) return;
  const remains = editor.remains(at);
  if (remains === 'comment' || (remains === 'empty' && at.length <= keepDepth)) return;
  if (remains === 'empty') editor.remove(at);
  if (at.length === 0) return;
  forget(document, at);
  pruneEmpty(editor, document, at.slice(0, -1), keepDepth);
}

function forget(document: Document, at: string[]): void {
  delete (valueAt(document, at.slice(0, -1)) as Document)[at.at(-1) as string];
}

function isEmpty(container: Document | Value[]): boolean {
  return (Array.isArray(container) ? container : Object.keys(container)).length === 0;
}
