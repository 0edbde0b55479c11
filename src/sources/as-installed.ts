import { dirname, join } from 'node:path/posix';
import { ancestors, statsOf } from '../system/paths.ts';
import { Failure, ifPossible } from '../system/problem.ts';
import { commandFor } from '../system/words.ts';
import { type Listed, blobOf as newBlob, type Recalled } from '../versions/listing.ts';
import type { Shelf } from '../versions/shelf.ts';
import type { Change } from './change.ts';
import { blobOf, type FileData, type Files, matches } from './content.ts';
import type { Pin } from './lock-format.ts';
import { recallOriginal } from './originals.ts';
import { choosePins, isUntrustedLocalSource, planPinned, untrustedLocalSource } from './pinned.ts';
import { findPresent, type Session } from './session.ts';

/** The pin's files, if all of them can be had without its source. */
async function keptFiles(session: Session, shelf: Shelf, pin: Pin, own: Files | undefined): Promise<Files | undefined> {
  const saved = ifPossible(() => shelf.objects.read([...pin.files.values()].map(blobOf)));
  const files = new Map<string, FileData>();
  for (const [path, fingerprint] of pin.files) {
    const blob = blobOf(fingerprint);
    const bytes = matches(own?.get(path), fingerprint)
      ? own?.get(path)?.bytes
      : (saved?.get(blob) ?? (await recallOriginal(session, session.scope.root, blob)));
    if (!bytes) return undefined;
    files.set(path, { kind: fingerprint.charAt(0), bytes });
  }
  return files;
}

async function fetchedFiles(session: Session, name: string, pin: Pin): Promise<Files> {
  if (isUntrustedLocalSource(session, { name, pin })) throw untrustedLocalSource(session, { name, pin });
  const [change] = await planPinned(session, [[name, pin]], {
    withoutSource: () => undefined,
    commits: () => (pin.commit === undefined ? [] : [pin.commit]),
    async fromSource(_skill, supplier): Promise<Change> {
      const snapshot = (await supplier.pinned(pin)) ?? (await supplier.latest(pin.ref)).snapshot;
      return { skill: name, state: 'current', problems: [], to: await supplier.version(snapshot, pin) };
    },
  });
  if (change?.to?.pin.digest === pin.digest) return change.to.content;
  throw new Failure(
    change?.problems[0] ?? {
      code: 'unknown-version',
      path: pin.source,
      message: `This source no longer has "${name}" as it was installed.`,
      fix: `Choose another version from ${commandFor('versions', name)}.`,
    },
  );
}

/** A pinned skill as it was installed. Files that are at `place` now keep their modes, so they stay as private. */
export async function asInstalled(session: Session, shelf: Shelf, name: string, place: string): Promise<Recalled> {
  const [[, locked]] = choosePins(session, [name]) as [[string, Pin]];
  const present = findPresent(session, name, locked);
  const pin = present?.base ?? locked;
  const files = (await keptFiles(session, shelf, pin, present?.content)) ?? (await fetchedFiles(session, name, pin));
  const modeOf = (path: string, isFolder: boolean): number => {
    const stats = statsOf(join(place, path));
    if (stats && (isFolder ? stats.isDirectory() : stats.isFile())) return stats.mode & 0o777;
    return isFolder ? 0o755 : 0o644;
  };
  const folders = new Set([...files.keys()].flatMap((path) => ancestors(dirname(path))).filter((path) => path !== '.'));
  const listing = ['', ...folders].map((path): Listed => [path, 'd', modeOf(path, true)]);
  const blobs = new Map<string, Buffer>();
  for (const [path, { kind, bytes }] of files) {
    const { id } = newBlob(bytes);
    const plain = modeOf(path, false) & 0o666;
    blobs.set(id, bytes);
    listing.push(
      kind === 'l' ? [path, 'l', 0, id] : [path, 'f', kind === 'x' ? plain | ((plain & 0o444) >> 2) : plain, id],
    );
  }
  return { listing: listing.sort(([a], [b]) => (a < b ? -1 : 1)), blobs };
}
