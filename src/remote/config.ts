import { basename, dirname, isAbsolute } from 'node:path';
import { loadLayers } from '../config/layers.ts';
import { equalValues, isTable, valueAt } from '../formats/entries.ts';
import { parseDocument } from '../formats/read.ts';
import type { Document, Value } from '../formats/types.ts';
import { findCheckout } from '../git/checkout.ts';
import { ignoredAmong } from '../git/git.ts';
import { KIND_IDS } from '../kinds/item.ts';
import { editFile } from '../plan/action.ts';
import { blobOf, type Files } from '../sources/content.ts';
import { mergeSkill } from '../sources/merge.ts';
import { isSecretPath } from '../system/credentials.ts';
import { readText } from '../system/files.ts';
import { expandPath, fromHome } from '../system/host.ts';
import { isInside, realPath } from '../system/paths.ts';
import { Failure, ifPossible, toProblem } from '../system/problem.ts';
import { someOf } from '../system/words.ts';
import { blobId } from '../trees/tree.ts';
import { ConfigView, commentsOf, editedToMatch, withoutOwnKeys, withoutSecretComments } from './config-view.ts';
import { type Difference, differences, editsBetween, isSame, mergeValues, withValue } from './keys.ts';
import type { Agreement } from './memory.ts';
import { agentsFolder, CONFIG_PATH } from './parcels.ts';
import type { Incoming, Outgoing, Round } from './round.ts';

export const CONFIG = 'config';

interface Version {
  document: Document;
  text: string;
}

interface Sides {
  /** The config's path on this machine. `label` names the remote's config in messages. */
  path: string;
  label: string;
  own?: string;
  view: ConfigView;
  base: Version;
  there: Version;
  found: Difference[];
}

const agreement = ({ document, text }: Version): Agreement => ({
  key: CONFIG,
  subject: CONFIG,
  value: JSON.stringify({ document, text }),
});

/** A side that has no config is taken to have changed nothing. */
async function sidesOf({ survey, base: agreed, repository, files }: Round): Promise<Sides> {
  const { path } = survey.scope.configFile;
  const [own, print, entry] = [readText(path), files.get(CONFIG_PATH), agreed.entries.get(CONFIG)];
  const isKnown = own !== undefined && print !== undefined && typeof entry === 'string';
  const base: Version = isKnown ? JSON.parse(entry) : { document: {}, text: '' };
  const text = (print && (await repository.recall(blobOf(print)))?.toString()) ?? '';
  const label = `${repository.remote.source}/${CONFIG_PATH}`;
  const there: Version = { document: withoutOwnKeys(parseDocument(text, 'toml', label)), text };
  const view = new ConfigView(own ?? '', path, base.document);
  const found = differences({ at: [], base: base.document, here: view.shared, there: there.document });
  return { path, own, base, there, view, found, label };
}

/** The id under which `resolve` settles a clash at this config key. */
function idOf([table = '', key]: readonly string[]): string {
  if (key === undefined || ['profiles', 'tools'].includes(table)) return CONFIG;
  if (['skills', 'switches'].includes(table)) return key;
  return KIND_IDS.some((kind) => kind === table) ? `${table}/${key}` : CONFIG;
}

/** The paths in a config value that a sync would read or write. */
function placesIn(value: Value | undefined, key = ''): { written: string; isRead: boolean }[] {
  if (Array.isArray(value)) return value.flatMap((item) => placesIn(item, key));
  if (isTable(value))
    return Object.entries(value).flatMap(([name, inner]) =>
      ['env', 'headers'].includes(name) ? [] : placesIn(inner, name),
    );
  const isPlace = typeof value === 'string' && ['source', 'targets', 'path'].includes(key);
  return isPlace ? [{ written: value, isRead: key === 'source' }] : [];
}

/** Refuses a pulled path that leads to credentials. One outside `~/.agents` and the tools' folders needs consent. */
function refuseOutsidePaths({ survey, allowsOutsidePaths, repository }: Round, { at, here, there }: Difference): void {
  const { scope, site, tools } = survey;
  const known = placesIn(here, at.at(-1));
  const named = placesIn(there, at.at(-1)).filter((place) => !known.some((other) => equalValues(other, place)));
  const homes = tools.map(({ tool }) => dirname(tool.root(site))).filter((folder) => !isInside(scope.root, folder));
  const located = named.map((place) => ({ ...place, path: expandPath(site.host, place.written, scope.root) }));
  const secret = located.filter(({ path }) => isSecretPath(path) || isSecretPath(realPath(path)));
  const outside = located.filter(
    ({ path, isRead, written }) =>
      isAbsolute(written) || ![agentsFolder(scope), ...(isRead ? [] : homes)].some((folder) => isInside(path, folder)),
  );
  const list = (places: typeof named): string => someOf(places.map(({ written }) => written));
  const path = repository.remote.source;
  if (secret.length > 0) {
    const message = `"${at.join('.')}" in its config was not taken, because it names a place for credentials: ${list(secret)}.`;
    const fix = 'If you want that, write the entry into the config of this machine yourself.';
    throw new Failure({ code: 'remote-refused', path, message, fix });
  }
  if (outside.length === 0 || allowsOutsidePaths) return;
  const message = `"${at.join('.')}" in its config was not taken yet, because it reaches outside ~/.agents: ${list(outside)}.`;
  throw new Failure({ code: 'remote-reaches-out', path, message, fix: 'To allow that, run `skills-sync pull --yes`.' });
}

/** The keys decide what the config says. A merge of the texts only brings the remote's comments and order along. */
async function mergedText(
  round: Round,
  texts: Record<'base' | 'own' | 'there', string>,
  wanted: Document,
  path: string,
): Promise<string> {
  const { base, own, there } = texts;
  const lone = (text: string): Files => new Map([['', { kind: 'f', bytes: Buffer.from(text) }]]);
  const { content } = await mergeSkill(round.scratch, {
    base: new Map([['', `f ${blobId(Buffer.from(base))}`]]),
    recall: async () => Buffer.from(base || '\n'),
    store: lone(own),
    upstream: lone(there),
    keep: base === '' && commentsOf(own).length === 0 ? 'upstream' : 'store',
  });
  const text =
    ifPossible(() => editedToMatch(content.get('')?.bytes.toString() ?? own, wanted, path)) ??
    editedToMatch(own, wanted, path);
  const known = new Set([...commentsOf(text), ...commentsOf(base)]);
  const missing = commentsOf(there).filter((comment) => !known.has(comment));
  return missing.length === 0 ? text : `${text.replace(/(?<=[^\n])$/, '\n')}${missing.join('\n')}\n`;
}

export async function receiveConfig(round: Round, incoming: Incoming): Promise<void> {
  const { survey, choice, files } = round;
  const { scope, site } = survey;
  if (!files.has(CONFIG_PATH)) return;
  const { path, own, base, there, view, found, label } = await sidesOf(round);
  let [merged, agreed] = [view.shared, base.document];
  for (const difference of found.filter(({ at, base: old, there: theirs }) => !isSame(at, old, theirs))) {
    const { at } = difference;
    const withheld = view.withheldAround(at);
    // It must not count as agreed, or a later push would send our outdated version back.
    if (withheld && valueAt(there.document, withheld) !== undefined) {
      const message = `Another machine's change to ${at.join('.')} was not taken, because that entry holds a secret here.`;
      const fix = 'Put a ${VARIABLE} in the place of the secret, then run `skills-sync pull`.';
      incoming.problems.push({ code: 'stays-home', severity: 'warning', path, message, fix });
      continue;
    }
    const keep = choice?.id === idOf(at) ? choice.keep : undefined;
    const result =
      mergeValues(difference) ?? (keep && { value: keep === 'upstream' ? difference.there : difference.here });
    if (!result) {
      incoming.clashes.push({ id: idOf(at), path, cause: `${at.join('.')} in the config was changed on both sides` });
      continue;
    }
    try {
      refuseOutsidePaths(round, { ...difference, there: result.value });
      [merged, agreed] = [withValue(merged, at, result.value), withValue(agreed, at, difference.there)];
    } catch (error) {
      incoming.problems.push(toProblem(error, label));
    }
  }
  if (there.text === base.text && agreed === base.document && own !== undefined) return;
  const wanted = view.withOwnValues(merged);
  const text = await mergedText(round, { base: base.text, own: own ?? '', there: there.text }, wanted, path);
  await loadLayers(site.host, scope, (file) => (file === path ? text : readText(file))).catch((error) => {
    const message = `Its config was not taken, because yours would no longer load: ${toProblem(error, path).message}`;
    const fix = 'Upgrade skills-sync on this machine, or correct the config where it was pushed.';
    throw new Failure({ code: 'remote-refused', path: label, message, fix });
  });
  incoming.agreements.push(agreement({ document: agreed, text: there.text }));
  if (text === own) return;
  for (const { at } of view.droppedBy(merged)) {
    const message = `Another machine removed or renamed ${at.join('.')}, so the secret that only this one had there is gone from the config.`;
    const fix = 'If you still need it, find it with `skills-sync versions config --global`.';
    incoming.problems.push({ code: 'stays-home', severity: 'warning', path, message, fix });
  }
  const action = editFile(scope.configFile, 'pull config', editsBetween(view.real, wanted), { subject: CONFIG });
  incoming.actions.push({ ...action, exactly: { ifText: own, text }, precious: view.secrets.length > 0 });
  incoming.needsAnotherLook = true;
}

/** Sends the keys that changed here alone. */
export async function sendConfig(round: Round, outgoing: Outgoing): Promise<void> {
  const { path, own, base, there, view, found } = await sidesOf(round);
  if (own === undefined) return;
  const { host } = round.survey.site;
  const real = realPath(path);
  if (findCheckout(dirname(real)) && ignoredAmong(host, dirname(real), [basename(real)]).length > 0) {
    if (own !== base.text) outgoing.staying.push({ path: fromHome(host, path), reason: 'git ignores it' });
    return;
  }
  let [published, agreed] = [there.document, base.document];
  for (const { at, here } of found.filter((one) => isSame(one.at, one.base, one.there)))
    [published, agreed] = [withValue(published, at, here), withValue(agreed, at, here)];
  for (const { at, reference } of view.secrets) {
    const sent = valueAt(published, at);
    const instead = reference && typeof sent === 'string' && sent.includes('${') ? `, so the remote gets ${sent}` : '';
    outgoing.staying.push({ path: `${at.join('.')} in the config`, reason: `it looks like a secret${instead}` });
  }
  // Until the remote's text has been merged here, ours lacks its comments.
  const whole = editedToMatch(there.text === base.text ? own : there.text, published, path);
  const text = withoutSecretComments(whole, path);
  if (text !== whole) outgoing.staying.push({ path: 'a comment in the config', reason: 'it looks like a secret' });
  const hasNews = published !== there.document || !isSame([], commentsOf(text), commentsOf(there.text));
  if (!hasNews && round.files.has(CONFIG_PATH)) return;
  outgoing.files.set(CONFIG_PATH, { kind: 'f', bytes: Buffer.from(text) });
  outgoing.agreements.push(agreement({ document: agreed, text: there.text === base.text ? text : base.text }));
  outgoing.sent.push({ id: CONFIG, change: round.files.has(CONFIG_PATH) ? 'update' : 'add' });
  outgoing.places.push(path);
}
