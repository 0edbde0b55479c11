import { readFileSync } from 'node:fs';
import { basename, dirname, join, parse, resolve } from 'node:path';
import type { Scope } from '../../config/scope.ts';
import { siteFor } from '../../observe/disk.ts';
import type { Setup } from '../../plan/survey.ts';
import { refuseBreakingMove } from '../../store/references.ts';
import { holdsToken, isSecretPath } from '../../system/credentials.ts';
import { listFolder, readText } from '../../system/files.ts';
import { isInside, portablePath, realPath, statsOf } from '../../system/paths.ts';
import { Failure, ifPossible } from '../../system/problem.ts';
import { commandFor } from '../../system/words.ts';
import { credentialPaths } from '../../tools/credentials.ts';
import { listTree, pathIn } from '../../trees/tree.ts';
import { isGitsOwn } from './index.ts';

/** The fields of a stored sign-in, whatever their values look like. */
const SIGN_IN = /"(?:access|refresh|oauth|id)_?token"\s*:\s*"[^"$]/i;
const RELATIVE_IMPORT = /\b(?:require\(|import\(?|from) ?["'](\.{1,2}\/[^"']+)["']/g;
const OWN_FOLDER = /__dirname|__file__|import\.meta|\b(?:realpath|readlink)\b/;

/** Throws if the file, or anything in the folder, is or holds a credential. It would get versions, and be pushed. */
export function refuseCredentials(setup: Setup, path: string, real: string): void {
  const hosts = [setup.site.host, ...setup.tools.map(({ tool }) => siteFor(setup, tool).host)];
  const known = [...new Set(hosts)].flatMap(credentialPaths).map((one) => realPath(one));
  const refusal = (file: string, cause: string): Failure =>
    new Failure({
      code: 'holds-credentials',
      path: file,
      message: `${cause}, so ${file === path ? 'it' : path} is not adopted.`,
      fix: 'Keep secrets in a file of their own or in variables, and adopt the rest.',
    });
  for (const { path: below, stats } of listTree(real).entries) {
    const [file, target] = [pathIn(path, below), realPath(pathIn(real, below))];
    if (known.some((one) => isInside(target, one))) throw refusal(file, 'A tool keeps its sign-in here');
    if ([file, target].some((one) => isSecretPath(portablePath(setup.scope.root, one))))
      throw refusal(file, 'Its name is that of a secret');
    const text = stats.isFile() ? readFileSync(target, 'latin1') : '';
    if (holdsToken(text) || SIGN_IN.test(text)) throw refusal(file, 'It holds what looks like a key');
  }
}

export function refuseGitsOwn(scope: Scope, path: string): void {
  if (!isGitsOwn(scope, path)) return;
  const message = 'This file was not adopted, because git would not read it through a link.';
  throw new Failure({ code: 'would-break', path, message, fix: 'Leave it where it is.' });
}

/** A script finds its neighbours from where it really is, and not from its link. */
function neighbourOf(real: string): string | undefined {
  const text = ifPossible(() => readText(real)) ?? '';
  const imported = [...text.matchAll(RELATIVE_IMPORT)].map(([, name = '']) => resolve(dirname(real), name));
  const modules = real.endsWith('.py')
    ? [...text.matchAll(/^\s*(?:from|import) \.?(\w+)/gm)].map(([, name]) => name)
    : [];
  const named = listFolder(dirname(real))
    .map(({ name }) => name)
    .filter(
      (name) => modules.includes(parse(name).name) || (OWN_FOLDER.test(text) && /\./.test(name) && text.includes(name)),
    )
    .map((name) => join(dirname(real), name));
  return [...imported, ...named].find((one) => one !== real);
}

/** Throws if it works only where it is. */
export function refuseBreaking(real: string, destination: string): void {
  const refusal = (path: string, what: string): Failure =>
    new Failure({
      code: 'would-break',
      path,
      message: `This file was not adopted, because it refers to ${what}, which it would not find from the store.`,
      fix: `Adopt the folder that holds both, as with ${commandFor('adopt', dirname(real))}.`,
    });
  if (statsOf(real)?.isFile()) {
    const neighbour = neighbourOf(real);
    if (neighbour) throw refusal(real, neighbour);
    return;
  }
  try {
    refuseBreakingMove(real, destination, new Set());
  } catch (error) {
    throw error instanceof Failure ? refusal(error.problem.path, `a path outside ${basename(real)}`) : error;
  }
}
