import { posix } from 'node:path';
import { compileGlobs, isGlob } from '../config/globs.ts';
import { shellWord } from '../platform/quoting.ts';
import { type Problem, UsageFailure } from '../system/problem.ts';
import { didYouMean } from '../system/suggest.ts';
import { someOf } from '../system/words.ts';
import { commandOffers } from './commands.ts';
import { byName, distinctOffers, type Offer, type Reason } from './find.ts';
import type { Wish } from './lock-format.ts';
import { findPlugins, type Plugin } from './plugins.ts';
import type { Snapshot } from './snapshot.ts';
import { isWithin, SourceTree } from './source-tree.ts';

export interface PassedOver {
  name: string;
  path: string;
  reason: Reason;
}

export interface Choice {
  chosen: Offer[];
  /** Those of them that were asked for one by one. */
  named: Set<Offer>;
  passedOver: PassedOver[];
  plugins: Plugin[];
}

export function passed({ name, path }: Pick<Offer, 'name' | 'path'>, reason: Reason): PassedOver {
  return { name, path, reason };
}

function unknown(source: string, what: string, wanted: string, names: string[]): UsageFailure {
  const known = [...new Set(names)].sort();
  return new UsageFailure({
    code: 'unknown-skill',
    path: source,
    message: `It has no ${what} "${wanted}".`,
    fix: `${didYouMean(wanted, known)}It offers: ${someOf(known, 20) || 'none'}.`,
  });
}

export function needsChoice(source: string, rivals: readonly Pick<Offer, 'name' | 'path'>[]): UsageFailure {
  const [{ name, path } = { name: '', path: '' }] = rivals;
  return new UsageFailure({
    code: 'no-choice',
    path: source,
    message: `Different skills are called "${name}": ${someOf(rivals.map((rival) => rival.path))}.`,
    fix: `Choose one with --skill ${shellWord(path)}. To have another too, add that with --as and a new name.`,
  });
}

/** By name, by path in the source, or by the name in the frontmatter. Only names and paths match a glob. */
export async function matching<T extends Pick<Offer, 'name' | 'path' | 'declaredName'>>(
  offers: readonly T[],
  wanted: string,
): Promise<T[]> {
  const path = posix.normalize(wanted).replace(/\/(SKILL\.md)?$/, '');
  const tests: ((offer: T) => boolean)[] = [
    (offer) => offer.name === wanted || offer.path === path,
    (offer) => offer.declaredName === wanted,
  ];
  // The leading dot keeps a path such as "rules/x" from being read as the id of another kind.
  for (const [, matches] of await compileGlobs([`.${path}`]))
    tests.push((offer) => matches(`.${wanted.includes('/') ? offer.path : offer.name}`));
  return tests.map((test) => offers.filter(test)).find((found) => found.length > 0) ?? [];
}

async function pluginsNamed(snapshot: Snapshot, names: readonly string[]): Promise<Plugin[]> {
  const all = names.length > 0 ? await findPlugins(await SourceTree.of(snapshot)) : [];
  return [...new Set(names)].map((name) => {
    const plugin = all.find((one) => one.name === name) ?? all.find(({ root }) => posix.basename(root) === name);
    if (!plugin)
      throw unknown(
        snapshot.source,
        'plugin',
        name,
        all.map((one) => one.name),
      );
    if (!plugin.elsewhere) return plugin;
    const message = `It only lists the plugin "${name}", which is kept in another repository.`;
    const fix = `Run \`skills-sync add ${shellWord(plugin.elsewhere)}\`.`;
    throw new UsageFailure({ code: 'no-skills', path: snapshot.source, message, fix });
  });
}

/** The skills that the user's choice selects, and why each other skill that it matches is passed over. */
export async function choose(snapshot: Snapshot, all: readonly Offer[], wish: Wish): Promise<Choice> {
  const { source } = snapshot;
  const plugins = await pluginsNamed(snapshot, wish.plugin ?? []);
  const inPlugins = all.filter(({ path }) => plugins.some(({ skills }) => skills.some((one) => isWithin(path, one))));
  const offers = plugins.length > 0 ? [...inPlugins, ...(await commandOffers(snapshot, plugins, inPlugins))] : all;
  const named = new Set<Offer>();
  const covered = new Set(wish.skill ? [] : offers);
  for (const wanted of wish.skill ?? []) {
    const found = await matching(offers, wanted);
    if (found.length === 0)
      throw unknown(
        source,
        'skill',
        wanted,
        offers.map(({ name }) => name),
      );
    for (const offer of found) covered.add(offer);
    if (isGlob(wanted) && !found.some(({ name }) => name === wanted)) continue;
    const exact = found.filter(({ path }) => wanted.includes('/') && path === posix.normalize(wanted));
    const rivals = distinctOffers(
      [exact, found.filter(({ hidden }) => !hidden), found].find((one) => one.length > 0) ?? [],
    );
    if (rivals.length > 1) throw needsChoice(source, rivals);
    for (const offer of rivals) named.add(offer);
  }
  const excluded = new Set((await Promise.all((wish.exclude ?? []).map((one) => matching(offers, one)))).flat());
  const reasons = new Map<Offer, Reason>();
  for (const offer of covered) {
    const reason = excluded.has(offer) ? 'excluded' : named.has(offer) ? undefined : offer.hidden;
    if (reason) reasons.set(offer, reason);
  }
  for (const namesakes of byName(offers.filter((offer) => covered.has(offer) && !reasons.has(offer)))) {
    const asked = namesakes.filter((offer) => named.has(offer));
    if (asked.length > 1) throw needsChoice(source, asked);
    const rivals = distinctOffers(namesakes);
    const winner = asked[0] ?? (rivals.length === 1 ? rivals[0] : undefined);
    for (const offer of namesakes)
      if (offer !== winner) reasons.set(offer, rivals.length > 1 && rivals.includes(offer) ? 'same-name' : 'build');
  }
  const chosen = offers.filter((offer) => covered.has(offer) && !reasons.has(offer));
  return { chosen, named, plugins, passedOver: [...reasons].map(([offer, reason]) => passed(offer, reason)) };
}

/** A mistyped exclusion would install the very skill that was not wanted. */
export async function checkExcluded(
  source: string,
  known: readonly Pick<Offer, 'name' | 'path' | 'declaredName'>[],
  exclude: readonly string[] = [],
): Promise<void> {
  for (const wanted of exclude) {
    if (isGlob(wanted) || (await matching(known, wanted)).length > 0) continue;
    throw unknown(
      source,
      'skill',
      wanted,
      known.map(({ name }) => name),
    );
  }
}

/** Says so if the source has a build of the chosen skill with another text. */
export function buildNotes(source: string, chosen: Offer, offers: readonly Offer[]): Problem[] {
  const namesakes = offers.filter(({ name, hidden }) => name === chosen.name && !hidden);
  const others = namesakes.filter(({ text }) => text !== chosen.text).map(({ path }) => path);
  if (others.length === 0 || distinctOffers(namesakes).length > 1) return [];
  const message = `"${chosen.name}" is taken from ${chosen.path}. It differs from the one at ${someOf(others, 2)}.`;
  const fix = 'To have another, give its path to --skill.';
  return [{ code: 'source-namesake', severity: 'note', path: source, skill: chosen.name, message, fix }];
}
