import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { decide } from '../config/decide.ts';
import type { Edit } from '../formats/types.ts';
import type { Survey } from '../plan/survey.ts';
import { implicitUseOf } from '../skills/policy.ts';
import { SKILL_FILE } from '../skills/scan.ts';
import { listTree, pathIn } from '../skills/tree.ts';
import type { Caches } from '../sync/caches.ts';
import { ConfigFiles } from '../sync/observe-files.ts';
import { isInside } from '../system/paths.ts';
import { Failure, type Problem } from '../system/problem.ts';
import { commandFor } from '../system/words.ts';
import type { Weighed } from './candidates.ts';

const MAX_SEARCHED_BYTES = 1 << 20;

/** What our config must say so that moving a skill breaks nothing and shows it to no one unasked. */
export interface Effects {
  offIn: string[];
  edits: Edit[];
  notes: Problem[];
}

function namesOwnPath({ real, relative: below, setup }: Weighed, survey: Survey): boolean {
  const root = setup.tool.root(survey.site);
  const spelled = `${basename(dirname(root))}/${basename(root)}/${below.replaceAll(sep, '/')}`;
  const pattern = new RegExp(`${spelled.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replaceAll('/', '[/\\\\]+')}(?![\\w-])`);
  return listTree(real).entries.some(({ path, stats }) => {
    if (stats.isSymbolicLink()) return pattern.test(readlinkSync(pathIn(real, path)));
    return stats.isFile() && stats.size <= MAX_SEARCHED_BYTES && pattern.test(readFileSync(pathIn(real, path), 'utf8'));
  });
}

/** Throws if a relative link in the skill works now, but would not from the store. */
export function refuseBreakingMove(
  { id, path, real }: Weighed,
  destination: string,
  moving: ReadonlySet<string>,
): void {
  if (path !== real) return;
  for (const entry of listTree(real).entries.filter(({ stats }) => stats.isSymbolicLink())) {
    const link = join(real, entry.path);
    const text = readlinkSync(link);
    const [before, after] = [resolve(dirname(link), text), resolve(destination, dirname(entry.path), text)];
    const sibling = relative(dirname(real), before).split(/[/\\]/)[0] ?? '';
    if (isAbsolute(text) || isInside(before, real) || before === after || moving.has(sibling) || !existsSync(link))
      continue;
    const fix = `Make the link absolute, or put its target inside the skill, then run ${commandFor('adopt', id)}.`;
    throw new Failure({
      code: 'would-break',
      path: link,
      message: 'This link would break if the skill moved, so the skill stays.',
      fix,
    });
  }
}

/** A switch by path would miss the skill at its new place. */
function isOffByPath({ setup: { tool }, real }: Weighed, survey: Survey, files: ConfigFiles): boolean {
  if (tool.switch?.by !== 'path') return false;
  const rules = tool.switch.consulted(survey.site).flatMap((file) => files.observe(file, tool.switch).rules);
  return rules.findLast(({ by, key }) => by === 'path' && key === join(real, SKILL_FILE))?.on === false;
}

export class EffectFinder {
  private readonly files: ConfigFiles;

  constructor(
    private readonly survey: Survey,
    private readonly caches: Caches,
  ) {
    this.files = new ConfigFiles(survey.site.host);
  }

  /** `group` is every place that the skill leaves; `entering` is its content if the store does not have it yet. */
  async find(group: readonly Weighed[], entering: Weighed | undefined): Promise<Effects> {
    const { survey } = this;
    const effects: Effects = { offIn: [], edits: [], notes: [] };
    const note = ({ id, path }: Weighed, code: string, message: string, fix: string): number =>
      effects.notes.push({ code, severity: 'note', path, skill: id, message, fix });

    for (const candidate of group) {
      const { id, setup } = candidate;
      const { tool } = setup;
      const setting = (key: string, value: string, item?: true): number =>
        effects.edits.push({ op: 'add', entry: { at: ['tools', tool.id, key], value, item } });
      if (namesOwnPath(candidate, survey)) {
        if (candidate.relative !== id)
          throw new Failure({
            code: 'would-break',
            path: candidate.path,
            message: 'Its files name this path inside a category folder, where no link can be kept, so it stays.',
            fix: 'Make those paths relative to the skill.',
          });
        setting('keep_links', id, true);
        note(
          candidate,
          'path-kept',
          `The files of "${id}" name this path, so it will go on working.`,
          `Once they do not, take it out of keep_links under [tools.${tool.id}].`,
        );
      }
      if (survey.site.project && tool.whyProjectCopies && setup.chosen === 'auto') {
        setting('mode', 'copy');
        effects.notes.push({
          code: 'copies-kept',
          severity: 'note',
          path: setup.root,
          message: `${tool.whyProjectCopies}, so its mode becomes "copy".`,
          fix: `Change it under [tools.${tool.id}] if you do not need that.`,
        });
      }
      if (isOffByPath(candidate, survey, this.files)) {
        effects.offIn.push(tool.id);
        note(
          candidate,
          'kept-off',
          `"${id}" was switched off in ${tool.label}, and stays off there.`,
          `Switch it on with ${commandFor('enable', id, '--tool', tool.id)}.`,
        );
      }
    }

    if (entering && (await this.wouldStartUnasked(entering, group))) {
      effects.offIn.push('codex');
      const fix = `Run ${commandFor('manual', entering.id)}, then ${commandFor('enable', entering.id, '--tool', 'codex')}.`;
      note(
        entering,
        'manual-only',
        `"${entering.id}" is manual-only, but Codex would start it unasked without agents/openai.yaml, so it is off for Codex.`,
        fix,
      );
    }
    return effects;
  }

  private async wouldStartUnasked({ id, real }: Weighed, group: readonly Weighed[]): Promise<boolean> {
    if (group.some(({ setup }) => setup.tool.id === 'codex') || decide(this.survey.layers, id, 'codex').by)
      return false;
    const file = join(real, SKILL_FILE);
    const readings = (await this.caches.readingsOf([[file]])).get(file);
    return (
      Object.values(readings ?? {}).some(({ hiddenFromModel }) => hiddenFromModel) && implicitUseOf(real) !== false
    );
  }
}
