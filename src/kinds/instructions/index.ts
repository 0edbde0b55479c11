import { basename, dirname, join } from 'node:path';
import { isInBounds } from '../../config/scope.ts';
import { setKey } from '../../formats/entries.ts';
import { toolsBound } from '../../observe/disk.ts';
import type { Observer } from '../../observe/observer.ts';
import type { ObservedKind, Setup } from '../../plan/survey.ts';
import { linkText, realPlace, wayOf } from '../../system/paths.ts';
import { bindingsOf } from '../../tools/bound.ts';
import { importsIn, namesFile } from '../../tools/imports.ts';
import { Gathering } from '../gathering.ts';
import { findInstructions, isToolFolder } from './find.ts';
import { instructionsId, ROOT_INSTRUCTIONS, SHARED_NAME, topFolder } from './item.ts';

function userFiles(setup: Setup): string[] {
  const bound = setup.site.project ? [] : toolsBound(setup, 'instructions');
  return bound.flatMap(({ binding, site }) => binding.userFile?.(site.host) ?? []);
}

/** Returns a function that gives the links on the way from any of these paths to a file. */
function linkFinder(paths: readonly string[]): (file: string) => string[] {
  const ways = paths.filter((path) => linkText(path) !== undefined).map((path) => wayOf(path));
  return (file) => {
    const place = ways.length > 0 ? realPlace(file) : file;
    return [...new Set(ways.flatMap((way) => way.slice(0, Math.max(0, way.indexOf(place)))))];
  };
}

export function observeInstructions(observer: Observer): ObservedKind {
  const { scope, layers, site } = observer.setup;
  const gathering = new Gathering(observer, { kind: 'instructions', noun: 'instructions file' });
  if (!layers.shared.config.instructions) return gathering.finish();
  const { disk } = gathering;
  const top = topFolder(scope);
  const around = findInstructions(observer);
  const nested = [...around.paths]
    .filter((path) => basename(path) === SHARED_NAME && disk.exists(path) && isInBounds(scope, disk.real(path)))
    .map(dirname)
    .filter((folder) => folder !== top && !isToolFolder(top, folder));
  const isTopGivenUp = observer.prune || observer.changed?.has(ROOT_INSTRUCTIONS);
  // A project may have instructions for some of its folders only.
  const needsTop =
    nested.length === 0 || (!isTopGivenUp && observer.ownership.hasWrittenFor(ROOT_INSTRUCTIONS, observer.claims));
  const otherWay =
    nested.length > 0
      ? 'confirm its removal with `skills-sync sync --prune`'
      : 'gather what the tools have with `skills-sync adopt --instructions`';
  const recipients = gathering.toolRecipients((tool) => bindingsOf(tool).instructions);
  const sources = [top, ...nested].map((folder) => join(folder, SHARED_NAME)).filter((path) => disk.exists(path));
  const withAll = { paths: sources, edits: [setKey(['instructions'], undefined)] };
  const linksTo = linkFinder([...around.paths, ...userFiles(observer.setup)]);

  for (const folder of needsTop || disk.exists(join(top, SHARED_NAME)) ? [top, ...nested] : nested) {
    const [id, path] = [instructionsId(scope, folder), join(folder, SHARED_NAME)];
    gathering.attempt(id, path, () => {
      gathering.requireSource(path, `Write it, or ${otherWay}.`);
      const [text, real] = [disk.read(path) ?? '', disk.real(path)];
      const imports = importsIn(site.host, real, text).flatMap((one) =>
        namesFile(one) && one.real !== real ? one.real : [],
      );
      const links = linksTo(path).filter((link) => isInBounds(scope, link) && !disk.isOurs(link));
      const isLast = sources.every((source) => source === path || links.includes(source));
      const removal = { takesPath: true, edits: isLast ? withAll.edits : [], links, withAll };
      const isIgnored = site.project && real === path ? around.ignored.has(path) : undefined;
      gathering.deliver({ id, path, folder, text, imports, around, isIgnored, removal }, recipients);
    });
  }
  return { ...gathering.finish(), cacheRenewals: [() => findInstructions(observer)] };
}
