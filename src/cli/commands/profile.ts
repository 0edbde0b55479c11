import { profileSkills } from '../../config/profiles.ts';
import { type Scope } from '../../config/scope.ts';
import { loadSetup } from '../../observe/setup.ts';
import { refuseEjected } from '../../operations/ejected.ts';
import { matchSkills, unknownSkill } from '../../operations/owner.ts';
import {
  choosingProfile,
  definingProfile,
  listProfiles,
  overruledProblems,
  type ProfileWish,
} from '../../operations/profile.ts';
import { measureBudgets } from '../../status/budget.ts';
import { readTable, tableProblems } from '../../status/table.ts';
import { look, reconcile } from '../../sync/reconcile.ts';
import { type Reusable } from '../../sync/request.ts';
import { Failure, type Problem, UsageFailure } from '../../system/problem.ts';
import { commandFor, plural, someOf } from '../../system/words.ts';
import { checkTools, daysOf, withLocal } from '../arguments.ts';
import { budgetsJson, meterLines } from '../budget.ts';
import { heading, outcomeReport } from '../changes.ts';
import type { Invocation, Report } from '../command.ts';
import { requestOf, scopeOf } from '../invocation.ts';
import { fit, styled, widthOf, wrap } from '../text.ts';

type ProfileInvocation = Invocation<{ tool?: string[]; local?: boolean; usedIn?: string; onlyUsed?: boolean }>;

const LONGEST_NAME = 24;

async function list(invocation: ProfileInvocation): Promise<Report> {
  const scope = scopeOf(invocation);
  const setup = await loadSetup(invocation.host, scope);
  const profiles = await listProfiles(setup);
  const width = Math.min(LONGEST_NAME, Math.max(...profiles.map(({ name }) => widthOf(name))));
  const lines = profiles.map(({ name, skills, tools }) => [
    `  ${fit(name, width)}  ${skills.length} of ${plural(setup.store.skills.length, 'skill')}`,
    ...(tools.length > 0 ? [styled('green', `, in use for ${tools.join(', ')}`)] : []),
  ]);
  const howTo = wrap('Make one from the skills that you use with `skills-sync profile create lean --used-in 30`.', '');
  return {
    scope,
    json: { profiles },
    lines: [heading(scope, `${plural(profiles.length, 'profile')}.`), ...(lines.length > 0 ? lines : howTo)],
    problems: [],
  };
}

/** Keeps only what the report needs, so that a large store's survey is gone before the next is taken. */
async function apply(invocation: Invocation, scope: Scope, wish: ProfileWish): Promise<[Report, Reusable]> {
  const outcome = await reconcile(invocation.host, scope, { ...requestOf(invocation), steps: [choosingProfile(wish)] });
  const problems = [...outcome.problems, ...overruledProblems(outcome.survey, wish)];
  return [{ ...outcomeReport(outcome, invocation.options.dryRun), problems }, outcome.reusable];
}

async function choose(invocation: ProfileInvocation, name: string | false): Promise<Report> {
  const { host, options } = invocation;
  const { tool: tools, local, dryRun } = options;
  const scope = scopeOf(invocation);
  await checkTools(host, scope, tools);
  if (name === false) await refuseEjected(host, scope);
  const [report, known] = await apply(invocation, scope, { name, tools, local });
  const planned = dryRun ? undefined : await look(host, scope, known);
  const table = planned ? await readTable(planned) : { rows: [], views: [] };
  const budgets = planned ? await measureBudgets(planned, table) : [];
  known.caches.save();
  const loading = table.views.map(({ tool }) => ({
    tool,
    count: table.rows.filter(({ cells }) => cells.get(tool)?.loads).length,
  }));
  const wasAsked = (problem: Problem): boolean =>
    problem.code === 'cannot-switch' && (!tools || tools.some((tool) => problem.tools?.includes(tool)));
  const ofSwitches = tableProblems(table).filter(({ code }) => code !== 'rejected' && code !== 'shadowed');
  return {
    ...report,
    json: {
      ...report.json,
      profile: name,
      listings: budgetsJson(budgets),
      loads: Object.fromEntries(loading.map(({ tool, count }) => [tool.id, count])),
    },
    lines: [
      ...report.lines,
      ...loading.map(({ tool, count }) => `${tool.label} now loads ${count} of them.`),
      ...(budgets.length > 0 ? ['How full each listing is:', ...meterLines(budgets)] : []),
    ],
    problems: [...report.problems, ...ofSwitches].map((problem) =>
      wasAsked(problem) ? { ...problem, severity: 'error' } : problem,
    ),
  };
}

async function create(invocation: ProfileInvocation, name: string, patterns: string[]): Promise<Report> {
  const { host, options } = invocation;
  const scope = scopeOf(invocation);
  const days = daysOf('--used-in', options.usedIn);
  if (options.onlyUsed && days === undefined)
    throw new UsageFailure({ code: 'bad-option', message: '--only-used needs --used-in.', fix: 'Add --used-in 30.' });
  const planned = await look(host, scope);
  const ids = [...planned.survey.store.byId.keys()];
  for (const pattern of patterns) if ((await matchSkills(pattern, ids)).length === 0) throw unknownSkill(pattern, ids);
  const inUse =
    days === undefined ? undefined : await (await import('../../usage/profile.ts')).skillsInUse(planned, days);
  const { used = [], undecided = [], unknownIn = [] } = inUse ?? {};
  const chosen = [...new Set([...patterns, ...used, ...(options.onlyUsed ? [] : undecided)])];
  if (chosen.length === 0) {
    const message = `The records show no use of any skill in the last ${plural(days ?? 0, 'day')}, so this profile would switch them all off.`;
    throw new Failure({ code: 'usage-unknown', message, fix: 'Give --used-in more days, or name the skills.' });
  }
  const { skillsNeededBy } = await import('../../sources/mentions.ts');
  const needed = skillsNeededBy(planned.survey.store, await profileSkills(chosen, ids));
  const skills = [...chosen, ...needed].sort();
  const steps = [definingProfile(name, skills, options.local)];
  const report = outcomeReport(await reconcile(host, scope, { ...requestOf(invocation), steps }), options.dryRun);
  const kept = await profileSkills(skills, ids);
  const sentences = [
    `"${name}" has ${kept.length} of ${plural(ids.length, 'skill')}.`,
    inUse && `You used ${used.length} in the last ${plural(days ?? 0, 'day')}.`,
    undecided.length > 0 &&
      !options.onlyUsed &&
      `It also keeps ${undecided.length} that were added or changed in that time, or whose use is unknown; --only-used leaves those out.`,
    needed.length > 0 && `It includes ${someOf(needed, 3)}, because skills in the profile use files from there.`,
    unknownIn.length > 0 && `There are no records of ${unknownIn.join(', ')}.`,
    `Use it with ${commandFor('profile use', name, ...(options.local ? ['--local'] : []), ...(options.global ? ['--global'] : []))}.`,
  ];
  return {
    ...report,
    json: { ...report.json, profile: name, skills: kept },
    closing: wrap(sentences.filter(Boolean).join(' '), ''),
  };
}

export async function run(invocation: ProfileInvocation): Promise<Report> {
  const [action = 'list', name, ...skills] = invocation.args;
  if (action === 'list' && name === undefined) return list(invocation);
  if (action === 'use' && name !== undefined && skills.length === 0) return choose(withLocal(invocation), name);
  if (action === 'create' && name && (skills.length > 0 || invocation.options.usedIn !== undefined))
    return create(withLocal(invocation), name, skills);
  if (action === 'off' && name === undefined) return choose(withLocal(invocation), false);
  throw new UsageFailure({
    code: 'bad-option',
    message: `"profile ${invocation.args.join(' ')}" is not a command.`,
    fix: 'Run `skills-sync profile list`, `skills-sync profile create <name> <skill>...`, `skills-sync profile use <name>` or `skills-sync profile off`.',
  });
}
