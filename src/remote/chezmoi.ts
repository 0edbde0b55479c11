import { join } from 'node:path';
import { switchOf } from '../config/switches.ts';
import type { Survey } from '../plan/survey.ts';
import { shellWord } from '../platform/quoting.ts';
import { recentSteps } from '../state/recent-edits.ts';
import { scopeFolder } from '../state/state.ts';
import type { Skill } from '../store/scan.ts';
import { isGone } from '../system/files.ts';
import { fromHome } from '../system/host.ts';
import { isInside, portablePath } from '../system/paths.ts';
import type { Problem } from '../system/problem.ts';
import { plural, someOf } from '../system/words.ts';
import { ChezmoiSource } from './chezmoi-source.ts';

const command = (verb: string, paths: string[]): string => `\`chezmoi ${verb} ${paths.map(shellWord).join(' ')}\``;

/** The places in the store of the skills that lie in `skills-off` by this machine's own choice. */
function movedAsideHere({ store, layers, tools }: Survey): string[] {
  const isOwnChoice = ({ id }: Skill): boolean =>
    tools.some(({ tool }) => switchOf(layers, id, tool.id).on !== switchOf({ shared: layers.shared }, id, tool.id).on);
  return store.skills.flatMap((skill) => (skill.offIn && isOwnChoice(skill) ? join(store.path, skill.relative) : []));
}

/** At every `chezmoi apply`, chezmoi writes its own copy over what we have linked, edited or removed in what it manages. */
export function chezmoiProblems(survey: Survey): Problem[] {
  const { scope, site, places, claims, store } = survey;
  const { host } = site;
  const source = new ChezmoiSource(host);
  if (scope.kind !== 'user' || isGone(source.folder)) return [];
  const agents = join(host.home, '.agents');
  const kept = isInside(store.path, agents) ? [agents] : [agents, store.path];
  const steps = [...recentSteps(scopeFolder(host, scope))].map(({ step }) => step);

  const filled = places.flatMap(({ found, mirror }) =>
    found.kind !== 'source' && mirror.source && source.entryOf(mirror.path) ? mirror.path : [],
  );
  const isNotFilled = (path: string): boolean => !filled.includes(path);
  const vacated = steps.map((step) => (step.op === 'move' ? step.from : step.path)).filter(isGone);
  const missing = source.missing([...kept, ...vacated]).filter(isNotFilled);
  const aside = movedAsideHere(survey).filter((path) => missing.includes(path));
  const removed = missing.filter((path) => !aside.includes(path));
  const toIgnore = [...aside, store.offFolders[0]?.path ?? []].flat().map((path) => portablePath(host.home, path));
  const entries = steps.flatMap((step) =>
    step.op === 'edit' ? step.reversals.map(({ edit: { entry } }) => ({ file: step.file, entry })) : [],
  );
  const edited = source.outdated([...claims, ...entries]).filter(isNotFilled);

  const warning = (paths: string[], noun: string, which: string, fix: string): Problem[] => {
    if (paths.length === 0) return [];
    const names = someOf(paths.map((path) => fromHome(host, path)));
    const message = `Chezmoi manages ${plural(paths.length, noun)} that ${which}, so each \`chezmoi apply\` puts its own files there: ${names}.`;
    return [{ code: 'chezmoi-restores', severity: 'warning', path: source.folder, message, fix }];
  };
  return [
    ...warning(
      filled,
      'place',
      'skills-sync writes too',
      `Have it keep the store instead: ${command('add', kept)}, then ${command('forget', filled)}.`,
    ),
    ...warning(
      removed,
      'place',
      'this machine lacks',
      `Unless another machine has just added that, run ${command('forget', removed)}.`,
    ),
    ...warning(
      aside,
      'skill',
      'this machine alone has moved to skills-off',
      `List these in .chezmoiignore, under a condition for this machine: ${toIgnore.join(', ')}.`,
    ),
    ...warning(
      edited,
      'config file',
      'skills-sync has changed',
      `Look for secrets, and for switches meant for this machine alone, with ${command('diff', edited)}. If there are none, have it take each file whole with ${command('re-add', edited)}.`,
    ),
  ];
}
