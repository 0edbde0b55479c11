import type { TextChange } from '../doctor/diagnosis.ts';
import { diffLines } from '../status/differences.ts';
import { patchLines } from './patch.ts';
import type { Line } from './text.ts';

/** Edits to a skill's files as a unified diff, with a byte order mark made visible. */
export function textChangeLines(texts: readonly TextChange[]): Line[] {
  const visible = (text = ''): string => text.replace(/^\uFEFF/, '<BOM>');
  return texts.flatMap(({ path, before, after }) => {
    const change = before === undefined ? 'added' : after === undefined ? 'removed' : 'changed';
    return patchLines(path, path, [{ path: '', change, lines: diffLines(visible(before), visible(after)) }]);
  });
}
