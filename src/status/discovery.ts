import { lstatSync, type Stats, statSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import type { Survey } from '../plan/survey.ts';
import { SKILL_FILE, type Skill, scanSkills } from '../skills/scan.ts';
import type { Caches } from '../sync/caches.ts';
import { ConfigFiles } from '../sync/observe-files.ts';
import { realPath } from '../system/paths.ts';
import { errorCode, type Problem } from '../system/problem.ts';
import { readingIn } from '../tools/readings/names.ts';
import type { Reading } from '../tools/readings/reading.ts';
import { indexRules } from '../tools/rules.ts';
import type { SwitchFile, SwitchKeys, SwitchRule, Tool } from '../tools/tool.ts';

export type FileRule = SwitchRule & { file: SwitchFile };

/** A skill as one client finds it. */
export interface Listing extends Skill {
  root: string;
  keys: Required<SwitchKeys>;
  reading: Reading;
  /** The namesake, or other way to the same file, that the client takes instead. */
  shadowedBy?: Listing;
  /** The rule that switches it off. */
  off?: FileRule;
  /** A rule that would switch it off, in a file that the client passes over. */
  unheeded?: FileRule;
  loads: boolean;
}

/** What a client would find if started now at the scope's root. */
export interface ClientView {
  tool: Tool;
  listings: Listing[];
  /** Config files that the client refuses. */
  problems: Problem[];
  /** Set if one of them stops it from loading any skill. */
  fatal?: Problem;
  /** Why it passes over the project's skills. */
  whyNotProject?: string;
}

type Sighting = Skill & { root: string; file: SkillFile };
type SkillFile = { path: string; stats: Stats; isLink: boolean };

const refusal = (code: string, message: string): Reading => ({ descriptionLength: 0, rejected: { code, message } });

/** Searches roots for all clients, looking at each SKILL.md once. */
class Searcher {
  readonly files = new Map<string, SkillFile | undefined>();
  private readonly knownLinks = new Map<string, string>();

  constructor({ places }: Survey) {
    for (const { mirror, found } of places) {
      if (found.kind === 'link' && found.leads === 'source' && mirror.source)
        this.knownLinks.set(mirror.path, mirror.source.real);
    }
  }

  private skillFile(folder: string): SkillFile | undefined {
    if (this.files.has(folder)) return this.files.get(folder);
    let file: SkillFile | undefined;
    try {
      const path = folder + sep + SKILL_FILE;
      const stats = lstatSync(path);
      file = stats.isSymbolicLink()
        ? { path: realPath(path), stats: statSync(path), isLink: true }
        : { path, stats, isLink: false };
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
    }
    this.files.set(folder, file);
    return file;
  }

  search(tool: Tool, roots: string[]): Sighting[] {
    const resolveLink = (path: string): string => this.knownLinks.get(path) ?? realPath(path);
    return [...new Set(roots)].flatMap((root) => {
      const { skills } = scanSkills(root, tool.discovery.scan, resolveLink);
      const end = tool.discovery.namesakes === 'first-file' ? sep : '';
      skills.sort((a, b) => (a.relative + end < b.relative + end ? -1 : 1));
      return skills.flatMap((skill) => {
        const file = this.skillFile(skill.real);
        return file ? [{ ...skill, root, file }] : [];
      });
    });
  }
}

function readSwitches(
  tool: Tool,
  survey: Survey,
  files: ConfigFiles,
): Pick<ClientView, 'problems' | 'fatal'> & { rules: FileRule[] } {
  const rules: FileRule[] = [];
  const problems: Problem[] = [];
  for (const file of tool.switch?.consulted(survey.site) ?? []) {
    // The client follows links wherever they lead; the bounds are only on our writes.
    const observed = files.observe({ path: file.path, format: file.format }, tool.switch);
    if (observed.problem) problems.push({ ...observed.problem, tools: [tool.id] });
    for (const rule of observed.rules) rules.push({ ...rule, file });
  }
  return { rules, problems, fatal: tool.switch?.whenBroken === 'loads-nothing' ? problems[0] : undefined };
}

function list(
  tool: Tool,
  sightings: Sighting[],
  readingOf: (file: SkillFile, folder: string) => Reading | undefined,
  rules: FileRule[],
  fatal: boolean,
): Listing[] {
  const { identity, namesakes, skipsLinkedSkillFile } = tool.discovery;
  const matching = indexRules(rules);
  const byFile = new Map<string, Listing>();
  const byIdentity = new Map<string, Listing>();
  return sightings.flatMap(({ id, relative, path, real, root, file }) => {
    const reading =
      skipsLinkedSkillFile && file.isLink ? refusal('linked-skill-file', 'SKILL.md is a link') : readingOf(file, id);
    if (!reading) return [];
    const keys = { folder: id, path: file.path, name: reading.name ?? id };
    const listing: Listing = { id, relative, path, real, root, keys, reading, loads: false };
    if (reading.rejected) return [listing];
    listing.shadowedBy = byFile.get(file.path) ?? (namesakes === 'all' ? undefined : byIdentity.get(keys[identity]));
    if (!listing.shadowedBy) {
      byFile.set(file.path, listing);
      byIdentity.set(keys[identity], listing);
    }
    const matches = matching(keys);
    const heeded = matches.findLast((rule) => !rule.file.ignoredBecause);
    if (heeded && !heeded.on) listing.off = heeded;
    else listing.unheeded = matches.findLast((rule) => rule.file.ignoredBecause && !rule.on);
    const offered =
      !reading.dormant && !((reading.hiddenFromModel || heeded?.hidesFromModel) && reading.hiddenFromUser);
    listing.loads = offered && !fatal && !listing.shadowedBy && !listing.off;
    return [listing];
  });
}

/** Skips the YAML of files that cannot be namesakes of `only`: those that do not even mention one of its names. */
async function namesakeTest(only: readonly Skill[], caches: Caches): Promise<(path: string, bytes: Buffer) => boolean> {
  const files = only.map(({ real }) => realPath(real + sep + SKILL_FILE));
  const readings = await caches.readingsOf(files.map((path) => [path]));
  const names = new Set([
    ...only.map(({ id }) => id),
    ...[...readings.values()].flatMap((all) => Object.values(all).flatMap(({ name }) => name ?? [])),
  ]);
  const spellings = [...names].flatMap((name) => [name, name.replaceAll('-', ' ')]);
  return (path, bytes) =>
    files.includes(path) ||
    names.has(dirname(path).split(sep).at(-1) ?? '') ||
    spellings.some((name) => bytes.includes(name));
}

const FEW_SKILLS = 20;

/** Predicts what each enabled client loads, from every root that it reads. With `only`, unrelated skills may be left out. */
export async function discover(survey: Survey, caches: Caches, only?: readonly Skill[]): Promise<ClientView[]> {
  const searcher = new Searcher(survey);
  const searched = survey.tools
    .filter(({ enabled }) => enabled)
    .map(({ tool }) => ({ tool, sightings: searcher.search(tool, tool.discovery.roots(survey.site)) }));
  const test = only && only.length <= FEW_SKILLS ? await namesakeTest(only, caches) : undefined;
  const skipped = new Set<string>();
  const skillFiles = [...searcher.files.values()].flatMap((file): [string, Stats][] =>
    file ? [[file.path, file.stats]] : [],
  );
  const readings = await caches.readingsOf(
    skillFiles,
    test && ((path, bytes) => test(path, bytes) || !skipped.add(path)),
  );
  const files = new ConfigFiles(survey.site.host);

  return searched.map(({ tool, sightings }) => {
    const { rules, problems, fatal } = readSwitches(tool, survey, files);
    const readingOf = ({ path }: SkillFile, folder: string): Reading | undefined => {
      const all = readings.get(path);
      if (all) return readingIn(all, tool.reader, folder);
      return skipped.has(path) ? undefined : refusal('unreadable-skill', 'SKILL.md cannot be read');
    };
    return {
      tool,
      listings: list(tool, sightings, readingOf, rules, fatal !== undefined),
      problems,
      fatal,
      whyNotProject: tool.discovery.whyNotProject?.(survey.site),
    };
  });
}
