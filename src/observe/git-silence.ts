import { dirname } from 'node:path';
import { type Checkout } from '../git/checkout.ts';
import { askGit } from '../git/git.ts';
import { type Place, type Setup } from '../plan/survey.ts';
import { readText } from '../system/files.ts';
import { ifPossible } from '../system/problem.ts';
import { ownRuleFiles } from './ignored.ts';
import { blocked } from './inspect.ts';

/** Only the repository's own rules can ignore a source and not its mirror. */
function hasOwnRules({ scope, store }: Setup, checkout: Checkout): boolean {
  const folders = new Set(store.skills.map(({ real }) => dirname(real)));
  const files = ownRuleFiles(checkout, [scope.root, ...folders]);
  return files.some((file) => /^[^#\s]/m.test(ifPossible(() => readText(file)) ?? ''));
}

/** Whether a copy could carry an ignored file into a commit, because git is missing or refuses the repository. */
export function isGitSilent(setup: Setup): boolean {
  const { checkout } = setup.scope;
  if (!checkout || !hasOwnRules(setup, checkout)) return false;
  return askGit(setup.site.host, checkout.root, ['ls-files', '-z', '--', '.gitignore']) === undefined;
}

function needsCopying({ mirror: { want, personal, text }, found }: Place): boolean {
  if (want !== 'copy' || personal || text !== undefined) return false;
  return found.kind === 'content'
    ? found.manifest !== found.fresh
    : found.kind !== 'source' && found.kind !== 'blocked';
}

/** Copies that equal their source need no answer from git, so a check of a fresh clone passes without it. */
export function blockBlindCopies(setup: Setup, places: readonly Place[]): void {
  const due = setup.scope.checkout ? places.filter(needsCopying) : [];
  if (due.length === 0 || !isGitSilent(setup)) return;
  for (const place of due) {
    place.found = blocked(place.mirror, {
      code: 'git-silent',
      severity: 'error',
      path: place.mirror.path,
      message: 'Git does not say what it ignores here, so a copy could carry a private file into a commit.',
      fix: 'Install git, or mend what `git status` complains of, then run `skills-sync sync`.',
    });
  }
}
