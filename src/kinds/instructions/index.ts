import { basename, dirname, join } from 'node:path';
import { isInBounds } from '../../config/scope.ts';
import { setKey } from '../../formats/entries.ts';
import type { Observer } from '../../observe/observer.ts';
import type { ObservedKind } from '../../plan/survey.ts';
import { bindingsOf } from '../../tools/bound.ts';
import { importsIn, namesFile } from '../../tools/imports.ts';
import { Gathering } from '../gathering.ts';
import { findInstructions, isToolFolder } from './find.ts';
import { instructionsId, ROOT_INSTRUCTIONS, SHARED_NAME, topFolder } from './item.ts';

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
  const written = [...observer.claims, ...observer.ownership.placed.values()];
  // A project may have instructions for some of its folders only.
  const needsTop = nested.length === 0 || written.some(({ subject }) => subject === ROOT_INSTRUCTIONS);
  const recipients = gathering.toolRecipients((tool) => bindingsOf(tool).instructions);

  for (const folder of needsTop || disk.exists(join(top, SHARED_NAME)) ? [top, ...nested] : nested) {
    const [id, path] = [instructionsId(scope, folder), join(folder, SHARED_NAME)];
    gathering.attempt(id, path, () => {
      gathering.requireSource(path, 'Write it, or gather what the tools have with `skills-sync adopt --instructions`.');
      const [text, real] = [disk.read(path) ?? '', disk.real(path)];
      const imports = importsIn(site.host, real, text).flatMap((one) =>
        namesFile(one) && one.real !== real ? one.real : [],
      );
      const isLast = nested.length === 0;
      const edits = isLast ? [setKey(['instructions'], undefined)] : [];
      const removal = { takesPath: true, edits, otherNames: around.paths };
      const isIgnored = site.project && real === path ? around.ignored.has(path) : undefined;
      gathering.deliver({ id, path, folder, text, imports, around, isIgnored, removal }, recipients);
    });
  }
  return { ...gathering.finish(), cacheRenewals: [() => findInstructions(observer)] };
}
