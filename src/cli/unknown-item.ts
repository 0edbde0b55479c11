import type { Command } from 'commander';
import { findScope } from '../config/scope.ts';
import { nameOf } from '../kinds/item.ts';
import { loadSetup } from '../observe/setup.ts';
import { matchSkills } from '../operations/owner.ts';
import { packagesOf } from '../operations/packages.ts';
import { shellWord } from '../platform/quoting.ts';
import { look } from '../sync/reconcile.ts';
import type { Host } from '../system/host.ts';
import { portablePath } from '../system/paths.ts';
import type { Problem, UnknownItem } from '../system/problem.ts';
import { didYouMean } from '../system/suggest.ts';
import { someOf } from '../system/words.ts';

/** For a name that a monorepo's root does not know: the packages that have it, and the command to run there. */
async function pointToPackage(
  host: Host,
  { problem, typed: name }: UnknownItem,
  { args: names, registeredArguments }: Command,
  argv: readonly string[],
): Promise<Problem | undefined> {
  // In a command such as `profile create`, not every argument is an item.
  if (!names.includes(name) || registeredArguments.length > 1 || argv.includes('--global') || argv.includes('-g'))
    return undefined;
  const scope = findScope(host, 'nearest');
  const owners: string[] = [];
  for (const one of await packagesOf(host, scope, { dryRun: true, lazily: true })) {
    const ids = [...(await loadSetup(host, one)).store.byId.keys()];
    if ((await matchSkills(name, ids)).length > 0) owners.push(one.root);
  }
  const [first] = owners;
  if (first === undefined) return undefined;
  const isLeftOut = (word: string, index: number): boolean =>
    word === '-C' || argv[index - 1] === '-C' || (word !== name && names.includes(word));
  const words = ['-C', portablePath(process.cwd(), first), ...argv.filter((word, index) => !isLeftOut(word, index))];
  const folders = owners.map((root) => portablePath(scope.root, root));
  return {
    ...problem,
    message: `"${name}" belongs to ${someOf(folders)}, and not to the project as a whole. Nothing was changed.`,
    fix: `Run \`skills-sync ${words.map((word) => shellWord(word)).join(' ')}\`.`,
  };
}

/** For a name such as "critic", where there is a "subagents/critic". */
async function pointToKind(
  host: Host,
  { problem, typed }: UnknownItem,
  command: Command,
): Promise<Problem | undefined> {
  const { survey } = await look(host, findScope(host, command.optsWithGlobals().global ? 'user' : 'nearest'));
  const item = survey.items.find(({ id }) => id !== typed && nameOf(id) === typed);
  return item && { ...problem, fix: didYouMean(typed, [item.id]).trim() };
}

/** Looks further than the command did for what an unknown name may mean. */
export async function explainUnknown(
  host: Host,
  error: UnknownItem,
  command: Command,
  argv: readonly string[],
): Promise<Problem> {
  return (
    (await pointToPackage(host, error, command, argv)) ?? (await pointToKind(host, error, command)) ?? error.problem
  );
}
