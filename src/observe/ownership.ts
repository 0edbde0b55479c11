import { dirname, join, sep } from 'node:path';
import { valueAt } from '../formats/entries.ts';
import { ungrouped } from '../formats/groups.ts';
import { withoutBom } from '../formats/read.ts';
import { needsPlacement } from '../kinds/item.ts';
import { type Claim, entryKey } from '../plan/action.ts';
import { entryDigest } from '../plan/record.ts';
import type { Mirror, ObservedRecord, Place, Placed, RecordLine, Setup, State } from '../plan/survey.ts';
import { isGone, readText } from '../system/files.ts';
import { isProjectPath, linkText, realPlace } from '../system/paths.ts';
import { Failure, ifPossible } from '../system/problem.ts';
import { isOmitted, manifestFiles } from '../trees/manifest.ts';
import { blobId, entryBytes, listTree } from '../trees/tree.ts';
import type { Caches } from './caches.ts';
import type { ConfigFiles } from './config-files.ts';
import { holdingOfText } from './holding.ts';
import { ignoredOnes, innerRepositories } from './ignored.ts';
import { RECORD_FILE, recordLines } from './record-file.ts';

const DIGITS = 16;

/** Git may check a file out with other line endings, so they do not count. */
const digestOf = (content: string | Buffer): string =>
  blobId(Buffer.from(Buffer.from(content).toString('latin1').replaceAll('\r\n', '\n'), 'latin1')).slice(0, DIGITS);

const fileLine = (path: string, content: string | Buffer): string => `${path}\0${digestOf(content)}\0`;

/**
 * Answers "did a sync write this?" for everything but links into the store. This machine's state lists its own writes,
 * and a project's committed record lists everybody's.
 */
export class Ownership {
  /** Where we put items other than skills, by path. */
  readonly placed: Map<string, Placed>;
  private readonly path?: string;
  private readonly text?: string;
  /** The record with its BOM and its line endings. */
  private readonly asRead?: string;
  private readonly lines: RecordLine[] = [];
  /** The record's lines for whole files, folders and links, by path. After a merge, a path may have several. */
  private readonly mirrors = new Map<string, RecordLine[]>();
  private believed?: Set<RecordLine>;

  constructor(
    private readonly setup: Setup,
    private readonly state: State,
    private readonly caches: Caches,
  ) {
    const { kind, root } = setup.scope;
    this.placed = new Map(Object.entries(state.placed ?? {}));
    const path = kind === 'project' ? realPlace(join(root, RECORD_FILE)) : '';
    // Through a link, a cloned repository could have us write the record over any file in it.
    if (!isProjectPath(path, root) || linkText(path) !== undefined) return;
    this.path = path;
    const text = readText(path);
    this.asRead = text;
    this.text = text && withoutBom(text).replaceAll('\r\n', '\n');
    if (Number(/^# skills-sync record (\d+)/.exec(this.text ?? '')?.[1]) > 1) {
      const message = 'A newer skills-sync wrote this file.';
      throw new Failure({ code: 'state-too-new', path, message, fix: 'Upgrade skills-sync.' });
    }
    // A cloned repository's record may come from anyone.
    for (const line of recordLines(this.text)) {
      const place = join(root, line.path);
      if (!isProjectPath(place, root)) continue;
      this.lines.push(line);
      if (!line.at) this.mirrors.set(place, this.mirrors.get(place)?.concat(line) ?? [line]);
    }
    for (const [place, about] of this.mirrors)
      for (const line of about) {
        const { item: subject, tool = '', link } = line;
        if (needsPlacement(subject) && !this.placed.has(place) && this.isBelieved(line))
          this.placed.set(place, { subject, tool, link: link?.replaceAll('/', sep) });
      }
  }

  /** Undefined if git fails, and if a path lies in another repository, whose rules this one does not know. */
  private ignoredAmong(paths: string[]): string[] | undefined {
    const { checkout } = this.setup.scope;
    if (!checkout) return [];
    if (innerRepositories(checkout.root, paths.map(dirname)).length > 0) return undefined;
    return ignoredOnes(this.setup.site.host, checkout, paths, this.caches);
  }

  /** A teammate's sync cannot have written an ignored file, as it is in no commit. If git fails, no line is trusted. */
  private isBelieved(line: RecordLine): boolean {
    const { scope } = this.setup;
    if (!this.believed) {
      const places = new Map(this.lines.map((one) => [one, realPlace(join(scope.root, one.path))]));
      const inside = [...places].filter(([, place]) => isProjectPath(place, scope.root));
      const paths = [...new Set(inside.map(([, place]) => place))];
      const ignored = new Set(this.ignoredAmong(paths) ?? paths);
      this.believed = new Set(inside.flatMap(([one, place]) => (ignored.has(place) ? [] : one)));
    }
    return this.believed.has(line);
  }

  private fileLines(top: string, omit: readonly string[]): string[] {
    // A source that was just copied need not be read again: without CRLF, a file's digest is the start of its blob id.
    const manifest = this.caches.trees.manifestWithoutCrlf(top);
    if (manifest !== undefined)
      return manifestFiles(manifest).flatMap(({ path, blob }) =>
        isOmitted(path, omit) ? [] : `${path}\0${blob.slice(0, DIGITS)}\0`,
      );
    const files = listTree(top).entries.filter(({ path, stats }) => !stats.isDirectory() && !isOmitted(path, omit));
    return files.map((file) => fileLine(file.path, entryBytes(top, file)));
  }

  private treeDigest(top: string, omit: readonly string[] = []): string {
    const stamp = this.caches.trees.stampOf(top);
    const inputs = `${stamp}\0${omit.join('\0')}`;
    const [known, kept] = this.caches.digests.get(top) ?? [];
    if (kept && known === inputs) return kept;
    const digest = digestOf(this.fileLines(top, omit).join(''));
    if (stamp !== undefined) this.caches.digests.set(top, [inputs, digest]);
    return digest;
  }

  get hasRecord(): boolean {
    return Boolean(this.text);
  }

  /** Whether anything is left that a sync wrote for an item. A pull may have taken committed things away. */
  hasWrittenFor(subject: string, claims: readonly Claim[]): boolean {
    return (
      this.lines.some(({ item }) => item === subject) ||
      claims.some((claim) => claim.subject === subject && (claim.personal || !this.hasRecord)) ||
      [...this.placed].some(([path, placed]) => placed.subject === subject && !isGone(path))
    );
  }

  mayHaveWritten(path: string): boolean {
    return this.state.copies[path] !== undefined || this.mirrors.has(path);
  }

  /** Whether a file or folder is as the record says that some sync left it. */
  isAsRecorded(path: string): boolean {
    const lines = this.mirrors.get(path) ?? [];
    return lines.some((line) => line.digest && line.digest === this.treeDigest(path) && this.isBelieved(line));
  }

  /** The record's entries that are still in their files, and for which this machine has no claim of its own. */
  inheritedClaims(own: readonly Claim[], files: ConfigFiles): Claim[] {
    const { root } = this.setup.scope;
    const known = new Map(own.map(({ file, entry }) => [entryKey(file, entry), JSON.stringify(entry.value)]));
    const lists = new Map<unknown, Map<string, Claim['entry']['value']>>();
    return this.lines.flatMap((line): Claim[] => {
      const { at, format, inList, digest = '', item: subject, tool } = line;
      if (!at || !format) return [];
      const { file, document } = files.observe({ path: join(root, line.path), format, within: root });
      const found = valueAt(document, at);
      const items = found === undefined ? [] : inList && Array.isArray(found) ? found : [found];
      const values = line.keepsPositions ? items.flatMap(ungrouped) : items;
      const byDigest = lists.get(found) ?? new Map(values.map((value) => [entryDigest(value, digestOf), value]));
      lists.set(found, byDigest);
      const value = byDigest.get(digest);
      if (value === undefined) return [];
      const entry = { at, value, item: inList, keepsPositions: line.keepsPositions };
      if (known.get(entryKey(file, entry)) === JSON.stringify(value) || !this.isBelieved(line)) return [];
      return [{ owner: root, file, entry, keepDepth: at.length > 2 ? 1 : 0, subject, tool }];
    });
  }

  private wantedDigest({ text, textFile = '', source }: Mirror): string | undefined {
    if (text !== undefined) return digestOf(fileLine(textFile, text));
    return source && ifPossible(() => this.treeDigest(source.real, source.omit));
  }

  /** The record as the planner needs it. */
  observeRecord(places: readonly Place[]): ObservedRecord | undefined {
    const { path, text, lines, mirrors } = this;
    if (path === undefined) return undefined;
    const unplaced = new Map(mirrors);
    if (unplaced.size > 0) for (const { mirror } of places) unplaced.delete(mirror.path);
    return {
      path,
      text,
      holding: () => holdingOfText(path, this.asRead),
      lines,
      unplaced: [...unplaced].flatMap(([place, about]) => (isGone(place) ? [] : about)),
      digestOf,
      addDigests: () => {
        for (const { mirror } of places)
          if (mirror.want === 'copy' && !mirror.personal) mirror.digest = this.wantedDigest(mirror);
      },
    };
  }
}
