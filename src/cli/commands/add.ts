import { isValidName } from '../../doctor/validate/specification.ts';
import { nameOf } from '../../kinds/item.ts';
import { planAdd } from '../../sources/add.ts';
import { type Catalogue, openCatalogue } from '../../sources/catalogue.ts';
import { type Choice, checkExcluded, choose, needsChoice } from '../../sources/choose.ts';
import { byName, noSkills, REASONS } from '../../sources/find.ts';
import { portableSource } from '../../sources/lock-file.ts';
import type { Wish } from '../../sources/lock-format.ts';
import { rememberSeen, seenKey } from '../../sources/newcomers.ts';
import { isSkillName } from '../../sources/refusals.ts';
import { skillPaths } from '../../sources/snapshot.ts';
import { checkRef, parseSource } from '../../sources/spec.ts';
import { Failure, type Problem, UsageFailure } from '../../system/problem.ts';
import { plural, someOf } from '../../system/words.ts';
import type { Invocation, Report } from '../command.ts';
import { scopeOf } from '../invocation.ts';
import { type Conclusion, conclude, inSession } from '../source-session.ts';

type Options = Conclusion & Wish & { ref?: string; as?: string; follow?: boolean };

function badOption(message: string, fix: string): UsageFailure {
  return new UsageFailure({ code: 'bad-option', message, fix });
}

async function decide(
  { options, interactive }: Invocation<Options>,
  catalogue: Catalogue,
  wish: Wish,
): Promise<Choice> {
  const { snapshot, offers, below } = catalogue;
  if (offers.length === 0 && !wish.plugin) throw noSkills(snapshot.source, below);
  const choice = await choose(snapshot, offers, wish);
  const rivals = offers.filter(({ path }) =>
    choice.passedOver.some((one) => one.path === path && one.reason === 'same-name'),
  );
  const all = [...choice.chosen, ...rivals];
  const isDecided = wish.skill || wish.plugin || wish.exclude || all.length <= 1 || options.yes || options.dryRun;
  if (!isDecided && interactive) {
    const { askWhich } = await import('../source-picker.ts');
    return choose(snapshot, offers, { skill: (await askWhich(all)).map(({ path }) => `./${path}`) });
  }
  if (choice.chosen.length === 0 && rivals.length > 0) throw needsChoice(snapshot.source, byName(rivals)[0] ?? []);
  if (isDecided) return choice;
  const names = someOf([...new Set(all.map(({ name }) => name))].sort(), 50);
  throw new UsageFailure({
    code: 'no-choice',
    path: snapshot.source,
    message: `It offers ${all.length} skills, and there is no terminal to choose on: ${names}.`,
    fix: 'Name some with --skill, or take them all with --yes.',
  });
}

function nothingToTake(source: string, { passedOver }: Choice): Failure {
  const reasons = someOf(passedOver.map(({ path, reason }) => `${path} (${REASONS[reason]})`));
  const message = reasons
    ? `Every skill was passed over: ${reasons}.`
    : 'The plugin has no skill, command or subagent.';
  return new Failure({ code: 'no-skills', path: source, message, fix: 'To have a skill, name it with --skill.' });
}

function pluginNotes(source: string, { plugins }: Choice): Problem[] {
  return plugins
    .filter(({ left }) => left.length > 0)
    .map(({ name, left }) => ({
      code: 'source-incomplete',
      severity: 'warning',
      path: source,
      message: `These parts of the plugin "${name}" are not installed: ${left.join(', ')}.`,
      fix: "If you need them, use your tool's own plugin command instead.",
    }));
}

export async function run(invocation: Invocation<Options>): Promise<Report> {
  const { host, args, options } = invocation;
  const { as, exclude, plugin } = options;
  const spec = parseSource(host, args[0] ?? '');
  checkRef(options.ref);
  if (as !== undefined && !(isSkillName(as) && isValidName(as)))
    throw badOption(
      `"${as}" cannot be the name of a skill.`,
      'Use up to 64 lower-case letters and digits, with single hyphens between them.',
    );
  const wish = { skill: spec.skill ? [spec.skill, ...(options.skill ?? [])] : options.skill, exclude, plugin };
  return inSession(invocation, scopeOf(invocation), async (session) => {
    const catalogue = await openCatalogue(session, spec, options.ref ?? spec.ref);
    const { snapshot, ref, below } = catalogue;
    const choice = await decide(invocation, catalogue, wish);
    if (as !== undefined && choice.chosen.length !== 1)
      throw badOption(
        `--as names one skill, and ${plural(choice.chosen.length, 'skill')} were chosen.`,
        'Choose one with --skill.',
      );
    const follow = options.follow ? { ...wish, below: below === '.' ? undefined : below } : undefined;
    const additions = [await planAdd(session, catalogue, choice, { as, follow })];
    if (plugin && !wish.skill) {
      const { planSubagents } = await import('../../sources/subagents.ts');
      additions.push(await planSubagents(session, snapshot, choice.plugins, exclude));
    }
    const changes = additions.flatMap((one) => one.changes);
    const passedOver = additions.flatMap((one) => one.passedOver);
    const left = passedOver.map(({ name, path }) => ({ name: nameOf(name), path, declaredName: name }));
    await checkExcluded(snapshot.source, [...catalogue.offers, ...choice.chosen, ...left], exclude);
    if (changes.length + choice.chosen.length === 0) throw nothingToTake(snapshot.source, { ...choice, passedOver });
    const report = await conclude(invocation, session, changes, { ...options, passedOver });
    const source = portableSource(host, session.scope, snapshot.source);
    const key = seenKey({ source, ref });
    // Naming one of a source's new skills does not decline the others.
    const addsToEarlier = (wish.skill || plugin) && [...session.lock.pins.values()].some((pin) => seenKey(pin) === key);
    if (!options.dryRun && !report.unsettled)
      rememberSeen(session, addsToEarlier ? {} : { [key]: skillPaths(snapshot) });
    return { ...report, problems: [...report.problems, ...pluginNotes(snapshot.source, choice)] };
  });
}
