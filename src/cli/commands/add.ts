import { type Catalogue, openCatalogue, planAdd } from '../../sources/add.ts';
import { distinct, type Offer, pickOffer } from '../../sources/find.ts';
import { checkRef, parseSource } from '../../sources/spec.ts';
import { Failure, UsageFailure } from '../../system/problem.ts';
import { someOf } from '../../system/words.ts';
import type { Invocation, Report } from '../command.ts';
import { scopeOf } from '../invocation.ts';
import { type Conclusion, conclude, inSession } from '../source-session.ts';
import { clearProgress } from '../terminal.ts';
import { fit, neutralise } from '../text.ts';

type Options = Conclusion & { skill?: string[]; ref?: string };

async function ask(offers: Offer[]): Promise<Offer[]> {
  clearProgress();
  const prompts = await import('@clack/prompts');
  const options = offers.map((value) => ({
    value,
    label: neutralise(value.name),
    hint: fit(value.description.replace(/\s+/g, ' '), 50).trim() || undefined,
  }));
  const chosen = await prompts.multiselect({
    message: 'Which skills? Space picks one, "a" all.',
    options,
    maxItems: 15,
  });
  if (Array.isArray(chosen)) return chosen;
  throw new Failure({ code: 'no-choice', message: 'Nothing was chosen.', fix: 'Run the command again to choose.' });
}

async function choose(
  { options, interactive }: Invocation<Options>,
  { snapshot, offers }: Catalogue,
): Promise<Offer[]> {
  if (options.skill) return [...new Set(options.skill.map((wanted) => pickOffer(snapshot.source, offers, wanted)))];
  const all = distinct(offers);
  if (all.length === 1 || options.yes || options.dryRun) return all;
  if (interactive) return ask(all);
  throw new UsageFailure({
    code: 'no-choice',
    path: snapshot.source,
    message: `It offers ${all.length} skills, and there is no terminal to choose on: ${someOf(
      all.map(({ name }) => name),
      50,
    )}.`,
    fix: 'Name some with --skill, or take them all with --yes.',
  });
}

export async function run(invocation: Invocation<Options>): Promise<Report> {
  const { host, args, options } = invocation;
  const spec = parseSource(host, args[0] ?? '');
  checkRef(options.ref);
  return inSession(invocation, scopeOf(invocation), async (session) => {
    const catalogue = await openCatalogue(session, spec, options.ref);
    return conclude(
      invocation,
      session,
      await planAdd(session, catalogue, await choose(invocation, catalogue)),
      options,
    );
  });
}
