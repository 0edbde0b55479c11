import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, makePrivateFolder } from './files.ts';
import { errorCode } from './problem.ts';

/** Tells a process from a later one with the same id, where the system says when it started. */
function startTime(pid: number): string {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'latin1')
      .replace(/^.*\) /s, '')
      .split(' ');
    return fields[0] === 'Z' ? 'ended' : (fields[19] ?? '');
  } catch {
    return '';
  }
}

/** Names this process, in a form that `isRunning` takes, also with a dash and more after it. */
export function processMark(): string {
  return `${process.pid}-${startTime(process.pid)}`;
}

export function isRunning(ticket: string): boolean {
  const pid = Number.parseInt(ticket, 10);
  if (!(pid > 0)) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) !== 'EPERM') return false;
  }
  return ticket.split('-')[1] === startTime(pid);
}

/** The id of a live process that holds or is taking the lock. */
export function lockHolder(folder: string): number | undefined {
  const ticket = listFolder(folder).find(({ name }) => isRunning(name));
  return ticket && Number.parseInt(ticket.name, 10);
}

let ticketsTaken = 0;

/**
 * Takes the lock and returns its release, or undefined after `patience` milliseconds.
 * Each contender leaves a ticket and wins if it then sees no other live one. Tickets are never reused, so removing
 * a dead process's ticket cannot race with a new holder.
 */
export async function acquireLock(folder: string, patience: number): Promise<(() => void) | undefined> {
  makePrivateFolder(folder);
  const own = `${processMark()}-${++ticketsTaken}`;
  const remove = (ticket: string): void => rmSync(join(folder, ticket), { force: true });
  const deadline = Date.now() + patience;
  for (let round = 1; ; round++) {
    writeFileSync(join(folder, own), '');
    const others = listFolder(folder).filter(({ name }) => name !== own);
    const dead = others.filter(({ name }) => !isRunning(name));
    for (const { name } of dead) remove(name);
    if (dead.length === others.length) return () => remove(own);
    remove(own);
    if (Date.now() > deadline) return undefined;
    await new Promise((resolve) => setTimeout(resolve, Math.random() * Math.min(5 * round, 100)));
  }
}
