import { hash } from 'node:crypto';
import { join } from 'node:path';
import { scopeFolder } from '../state/state.ts';
import { makePrivateFolder } from '../system/files.ts';
import { readStored, writeStored } from '../system/stored.ts';
import { lockText, type Pin } from './lock-format.ts';
import type { Session } from './session.ts';

type Marks = Record<string, string>;

const markOf = (pin: Pin, commit: string): string => hash('sha256', commit + lockText(new Map([['', pin]])));

/**
 * A pin whose files did not change keeps its old commit, so the lock cannot tell that a later one has been looked at.
 * This machine remembers it instead, and does not download that commit again.
 */
export class UnchangedPins {
  private readonly folder: string;
  private readonly marks: Map<string, string>;
  private hasNews = false;

  constructor({ scratch, scope }: Session) {
    this.folder = scopeFolder(scratch.host, scope);
    const stored = readStored<{ skills: Marks }>(this.path, ({ skills }) => typeof skills === 'object');
    this.marks = new Map(Object.entries(stored.data?.skills ?? {}));
  }

  private get path(): string {
    return join(this.folder, 'unchanged.json');
  }

  isSameAt(name: string, pin: Pin, commit: string | undefined): boolean {
    return commit !== undefined && this.marks.get(name) === markOf(pin, commit);
  }

  note(name: string, pin: Pin, commit: string): void {
    this.marks.set(name, markOf(pin, commit));
    this.hasNews = true;
  }

  save(): void {
    if (!this.hasNews) return;
    makePrivateFolder(this.folder);
    writeStored(this.path, { skills: Object.fromEntries(this.marks) });
  }
}
